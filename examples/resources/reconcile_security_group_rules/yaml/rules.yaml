redis:
  direction: ingress
  protocol: tcp
  port_range_min: 6379
  remote_ip_prefix: 10.1.0.0/16
out:
  direction: egress
  remote_ip_prefix: 10.0.0.0/8
  description: Internal traffic only

resource "reconcile_security_group" "k8s" {
  for_each = toset(["balancer", "control-plane", "workers"])
  name     = "k8s-${each.key}"
}

locals {
  admins        = "192.0.2.0/24,198.51.100.7"
  balancer      = "group ${reconcile_security_group.k8s["balancer"].id}"
  control_plane = "group ${reconcile_security_group.k8s["control-plane"].id}"
  workers       = "group ${reconcile_security_group.k8s["workers"].id}"

  every_node = {
    ssh   = "ingress tcp 22 from ${local.admins}"
    vxlan = "ingress udp 8472 from ${local.control_plane},${local.workers}"
    ping  = "ingress icmp 8 from ${local.control_plane},${local.workers}"
    out   = "egress any to 0.0.0.0/0,::/0"
  }

  allow = {
    balancer = {
      api       = "ingress tcp 6443 from ${local.admins},${local.control_plane},${local.workers}"
      web       = "ingress tcp 80,443 from 0.0.0.0/0,::/0"
      to_api    = "egress tcp 6443 to ${local.control_plane}"
      to_worker = "egress tcp 30000-32767 to ${local.workers}"
    }
    control-plane = merge(local.every_node, {
      api     = "ingress tcp 6443 from ${local.balancer},${local.workers},self"
      etcd    = "ingress tcp 2379-2380 from self"
      kubelet = "ingress tcp 10250 from ${local.workers},self"
    })
    workers = merge(local.every_node, {
      kubelet    = "ingress tcp 10250 from ${local.control_plane},self"
      node_ports = "ingress tcp 30000-32767 from ${local.balancer}"
    })
  }
}

resource "reconcile_security_group_rules" "k8s" {
  for_each          = reconcile_security_group.k8s
  security_group_id = each.value.id
  allow             = local.allow[each.key]
}

apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reconcile-dns-name-resolver
  namespace: default
rules:
  - apiGroups: [network.openshift.io]
    resources: [dnsnameresolvers]
    verbs: [get, list, create, patch, delete]

apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reconcile-dr-placement-control
rules:
  - apiGroups: [ramendr.openshift.io]
    resources: [drpolicies, drclusters]
    verbs: [get]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get]
  # To find what a failed replacement has left.
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements]
    verbs: [list]
---
# One in each application's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reconcile-dr-placement-control
  namespace: shop
rules:
  - apiGroups: [ramendr.openshift.io]
    resources: [drplacementcontrols]
    verbs: [get, list, watch, create, patch, delete]
  # With placement set, get is enough until a replacement saves fields.
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements]
    verbs: [get, create, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placementdecisions]
    verbs: [list]

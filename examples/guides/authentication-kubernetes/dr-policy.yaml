apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reconcile-dr-policy
rules:
  - apiGroups: [ramendr.openshift.io]
    resources: [drpolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ramendr.openshift.io]
    resources: [drplacementcontrols]
    verbs: [list]
  # Without this, a destroy cannot tell that a cluster is fenced.
  - apiGroups: [ramendr.openshift.io]
    resources: [drclusters]
    verbs: [list, watch]
---
# One in each cluster's namespace. With cluster_roles = "operator" none is needed.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reconcile-dr-policy
  namespace: east
rules:
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    verbs: [create]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    resourceNames: [ramendr-roles]
    verbs: [get, patch, delete]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    resourceNames: [ramen-dr-cluster]
    verbs: [get]

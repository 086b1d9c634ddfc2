apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reconcile-dr-cluster
rules:
  - apiGroups: [ramendr.openshift.io]
    resources: [drclusters]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ramendr.openshift.io]
    resources: [drpolicies]
    verbs: [list]

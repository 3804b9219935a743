apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: remit-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: remit-manager}
subjects:
  - {kind: ServiceAccount, name: remit-manager, namespace: remit-system}

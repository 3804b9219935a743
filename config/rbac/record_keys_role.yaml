# The manager publishes the public keys with which records are verified.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: remit-record-keys-writer
  namespace: remit-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [remit-record-keys]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: remit-record-keys-writer
  namespace: remit-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: remit-record-keys-writer}
subjects:
  - {kind: ServiceAccount, name: remit-manager, namespace: remit-system}
---
# Everyone who is signed in may read them.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: remit-record-keys-reader
  namespace: remit-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [remit-record-keys]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: remit-record-keys-reader
  namespace: remit-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: remit-record-keys-reader}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

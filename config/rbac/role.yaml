---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: remit-manager
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - watch
- apiGroups:
  - ""
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - remit.dev
  resources:
  - agenttasks
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - remit.dev
  resources:
  - agenttasks/status
  - capabilities/status
  - executors/status
  - knowledge/status
  - knowledgecontracts/status
  - models/status
  verbs:
  - update
- apiGroups:
  - remit.dev
  resources:
  - capabilities
  - executors
  - knowledge
  - models
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - remit.dev
  resources:
  - knowledgecontracts
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - remit.dev
  resources:
  - records
  verbs:
  - create
  - get

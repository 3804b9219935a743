resources:
  - ../crd
  - ../rbac
  - ../manager

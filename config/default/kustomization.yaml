resources:
  - ../crd
  - ../policy
  - ../rbac
  - ../manager

apiVersion: v1
kind: ServiceAccount
metadata:
  name: remit-manager
  namespace: remit-system

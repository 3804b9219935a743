apiVersion: v1
kind: Namespace
metadata:
  name: remit-system
  labels:
    pod-security.kubernetes.io/enforce: restricted

# What deployment.apply needs. Who can patch a Deployment can run anything in its namespace, with its Secrets.
#
#   kubectl apply -n TARGET -f catalogue/access/deployer.yaml
#   kubectl create rolebinding remit-deployer -n TARGET --role remit-deployer --serviceaccount NAME:remit-deployer
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: remit-deployer}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [patch]}

# What deployment.status and logs.query need in a namespace that they watch:
#
#   kubectl apply -n WATCHED -f catalogue/access/observer.yaml
#   kubectl create rolebinding remit-observer -n WATCHED --role remit-observer --serviceaccount NAME:remit-observer
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: remit-observer}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}

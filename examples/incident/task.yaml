# No contract, no plan and no Model: intake works out the rest from the catalogue.
apiVersion: remit.dev/v1alpha1
kind: AgentTask
metadata:
  name: incident
spec:
  goal: Find why the production deployment failed and prepare a fix
  input: {namespace: production, deployment: shop}
  workspace:
    git: {url: "git://git.production/shop.git"}

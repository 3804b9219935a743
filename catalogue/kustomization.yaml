# The starter catalogue: kubectl apply -k catalogue -n NAME
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - executors.yaml
  - capabilities/repository.yaml
  - capabilities/workspace.yaml
  - capabilities/tests.yaml
  - capabilities/deployment.yaml
  - capabilities/kubernetes.yaml
  - capabilities/pull-request.yaml
  - knowledge/software-engineer.yaml
  - knowledge/skills.yaml
  - knowledge/incident-investigation.yaml
  - knowledge/safe-code-change.yaml
  - knowledge/maker-checker.yaml
images:
  # Any image with sh, coreutils or busybox, and git 2.31 or later.
  - {name: git, newName: localhost/git, newTag: dev}
  # The same, and whatever your tests need.
  - {name: tests, newName: localhost/git, newTag: dev}
configurations: [kustomizeconfig.yaml]

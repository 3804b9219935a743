# Tells kustomize where an Executor names its image.
images:
  - {kind: Executor, path: spec/cli/image}

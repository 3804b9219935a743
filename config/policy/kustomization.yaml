resources:
  - immutable_task.yaml

apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: tracker}
spec:
  http: {url: "http://server"}
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: issues.list}
spec:
  description: List issues.
  effect: Read
  input: {type: object, required: [size], properties: {size: {type: integer}}}
  bindings: [{name: http, executor: tracker, http: {path: "/${input.size}"}}]
---
apiVersion: remit.dev/v1alpha1
kind: AgentTask
metadata: {name: timing}
spec:
  contract:
    task: Time some calls.
    capabilities: [issues.list]
    output: {type: array, items: {type: number}, minItems: 3}
    budget: {calls: 1000}
    plan: {agent: {}}

# Five capabilities as a person would write them. None is called.
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: platform}
spec:
  http: {url: "http://127.0.0.1"}
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: repository.read}
spec:
  description: Read one file of the repository.
  whenToUse: You know the path and need the text.
  effect: Read
  input: {type: object, required: [path], properties: {path: {type: string}}}
  bindings: [{name: api, executor: platform, http: {path: /file, query: {path: "${input.path}"}}}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: repository.diff}
spec:
  description: Show what changed between two revisions.
  whenToUse: You suspect a recent change.
  effect: Read
  input: {type: object, required: [from], properties: {from: {type: string}, to: {type: string}}}
  bindings: [{name: api, executor: platform, http: {path: /diff, query: {from: "${input.from}", to: "${input.to}"}}}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: logs.query}
spec:
  description: Search a service's recent logs.
  whenToUse: You need an error's text.
  effect: Read
  input: {type: object, required: [service], properties: {service: {type: string}, pattern: {type: string}, minutes: {type: integer}}}
  bindings:
    - name: api
      executor: platform
      http: {path: "/logs/${input.service}", query: {pattern: "${input.pattern}", minutes: "${input.minutes}"}}
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: deployment.list}
spec:
  description: List a service's deployments, newest first.
  whenToUse: You need to know what shipped when.
  effect: Read
  input: {type: object, required: [service], properties: {service: {type: string}}}
  bindings: [{name: api, executor: platform, http: {path: "/deployments/${input.service}"}}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: issue.create}
spec:
  description: Open an issue.
  whenToUse: You have found the cause.
  effect: Write
  input: {type: object, required: [title, body], properties: {title: {type: string}, body: {type: string}}}
  bindings: [{name: api, executor: platform, http: {method: POST, path: /issues, body: "${input}"}}]

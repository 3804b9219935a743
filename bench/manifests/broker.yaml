apiVersion: v1
kind: Secret
metadata: {name: bench}
stringData: {token: not-a-real-token-0123456789abcdefghijklm}
---
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: http}
spec:
  http: {url: "http://server"}
  auth: {bearer: {secretKeyRef: {name: bench, key: token}}}
---
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: mcp}
spec:
  mcp: {url: "http://server/mcp"}
---
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: cli}
spec:
  cli: {image: localhost/busybox:dev}
  workspace: ReadOnly
---
apiVersion: v1
kind: List
items:
  - &capability
    apiVersion: remit.dev/v1alpha1
    kind: Capability
    metadata: {name: http}
    spec: &spec
      description: List issues.
      effect: Read
      input: {type: object, required: [size], properties: {size: {type: integer}}}
      bindings: [{name: http, executor: http, http: {path: "/${input.size}"}}]
  - <<: *capability
    metadata: {name: mcp}
    spec:
      <<: *spec
      bindings: [{name: mcp, executor: mcp, mcp: {tool: issues}}]
  - <<: *capability
    metadata: {name: cli}
    spec:
      <<: *spec
      bindings: [{name: cli, executor: cli, cli: {command: [cat, "${input.size}"]}, transform: .stdout | fromjson}]
  - <<: *capability
    metadata: {name: script}
    spec:
      <<: *spec
      bindings: [{name: code, code: {script: "return [input.size]"}}]
---
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata: {name: bench}
spec:
  task: List issues.
  capabilities: [http, mcp, cli, script]
  constraints: [{name: no-writes, deny: "call.effect == 'Write'"}]
  plan: {steps: [{name: a, call: http, with: {size: 1000}}]}

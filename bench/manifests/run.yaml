apiVersion: remit.dev/v1alpha1
kind: Executor
metadata: {name: git}
spec:
  cli: {image: localhost/git:dev}
  workspace: ReadOnly
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: file.hash}
spec:
  description: Hash one file.
  effect: Workspace # Reads would overlap, and so hide some of Remit's own time.
  input: {type: object, required: [path], properties: {path: {type: string, format: workspace-path}}}
  bindings:
    - {name: git, executor: git, cli: {command: [git, hash-object, --, "${input.path}"]}, transform: .stdout | rtrimstr("\n")}
---
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata: {name: hashes}
spec:
  task: Hash five files.
  capabilities: [file.hash]
  constraints: [{name: no-writes, deny: "call.effect == 'Write'"}]
  plan:
    steps:
      - name: hashes
        call: file.hash
        forEach: "['go.mod', 'LICENSE', 'Makefile', 'PROJECT', 'README.md']"
        with: {path: "${item}"}
  successCriteria: [{name: hashed, expect: "size(result) == 5 && result.all(hash, size(hash) >= 40)"}]
---
apiVersion: remit.dev/v1alpha1
kind: AgentTask
metadata: {name: hashes}
spec: {contractRef: {name: hashes}}

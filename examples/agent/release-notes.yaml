# An agent that writes release notes from a repository's history, and can do nothing else.
apiVersion: remit.dev/v1alpha1
kind: Executor
metadata:
  name: history
spec:
  cli:
    image: localhost/git:dev
  workspace: ReadOnly
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: history.list
spec:
  description: List the latest commits, each as its hash and subject.
  effect: Read
  input:
    type: object
    properties:
      count: {type: integer, minimum: 1, maximum: 200, default: 20}
  bindings:
    - name: git
      executor: history
      cli:
        command: [git, log, --no-merges, "--format=%h %s", "--max-count=${input.count}"]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: history.show
spec:
  description: Show a commit's message and the files that it changes.
  whenToUse: Its subject does not say what changed.
  effect: Read
  input:
    type: object
    required: [commit]
    properties:
      commit: {type: string, pattern: "^[0-9a-f]{4,40}$"}
  bindings:
    - name: git
      executor: history
      cli:
        command: [git, show, --stat, "--format=%B", "${input.commit}"]
---
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata:
  name: release-notes
spec:
  task: Write release notes for the latest commits, as a Markdown list. Leave out what users won't notice.
  input:
    type: object
    properties:
      count: {type: integer, default: 20}
  output:
    type: object
    required: [notes, commits]
    properties:
      notes: {type: string}
      commits: {type: array, items: {type: string}, description: The hashes that the notes rest on.}
  capabilities: [history.list, history.show]
  budget: {turns: 20, tokens: 100000, time: 10m}
  plan:
    agent:
      tools: Capabilities # Suits a small model. The default, Script, takes fewer turns.
  successCriteria:
    - name: cites-real-commits
      expect: >-
        size(result.commits) > 0 && result.commits.all(hash,
        observations.exists(o, o.capability == 'history.list' && o.outcome == 'Ok' && o.value.contains(hash)))
  artifacts:
    - name: notes.md
      value: ${result.notes}
---
apiVersion: remit.dev/v1alpha1
kind: AgentTask
metadata:
  name: notes
spec:
  contractRef:
    name: release-notes

# The actions, and how each is done.
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: repository.read
spec:
  description: Read one file of the repository.
  whenToUse: You know the path and need the text.
  effect: Read
  input:
    type: object
    required: [path]
    properties:
      path: {type: string, format: workspace-path}
  output: {type: string}
  examples:
    - ask: What does the README say?
      with: {path: README.md}
  bindings: # Swap these two, and the next task reads through the other.
    - name: sidecar
      executor: files
      mcp:
        tool: read_text_file
      transform: .text
    - name: shell
      executor: git
      cli:
        command: [cat, --, "${input.path}"]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: repository.files
spec:
  description: List the tracked files that match some patterns.
  effect: Read
  input:
    type: object
    properties:
      patterns: {type: array, items: {type: string}}
  output: {type: array, items: {type: string}}
  bindings:
    - name: git
      executor: git
      cli:
        command: [git, ls-files, -z, --, "${input.patterns}"]
      transform: .stdout | split("\u0000") | map(select(. != ""))
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: repository.log
spec:
  description: List the latest commits, newest first.
  effect: Read
  input:
    type: object
    properties:
      limit: {type: integer, minimum: 1, default: 20}
  output: {type: array, items: {type: object, required: [commit, subject], properties: {commit: {type: string}, subject: {type: string}}}}
  bindings:
    - name: git
      executor: git
      cli:
        command: [git, log, "--max-count=${input.limit}", "--format=%H %s"]
      transform: '[.stdout | split("\n")[] | select(. != "") | {commit: .[:12], subject: .[41:]}]'
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata:
  name: repository.search
spec:
  description: Find the lines of tracked files that match a POSIX extended regular expression.
  effect: Read
  input:
    type: object
    required: [pattern]
    properties:
      pattern: {type: string, minLength: 1}
  output: {type: array, items: {type: string}}
  bindings:
    - name: git
      executor: git
      cli:
        command: [git, grep, -I, --line-number, --extended-regexp, "-e${input.pattern}"]
        okExitCodes: [0, 1] # 1 means that nothing matched.
      transform: .stdout | split("\n") | map(select(. != ""))

# These change the task's own files, and commit nothing: repository.diff gives the result as a patch.
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: workspace.write}
spec:
  description: Create or replace one file of the workspace.
  whenToUse: You are editing source code or configuration.
  effect: Workspace
  idempotent: true
  input:
    type: object
    required: [path, content]
    properties:
      # Git's own files decide what the checks see.
      path: {type: string, format: workspace-path, not: {pattern: '(?i)(^|/)\.git(/|$)'}}
      content: {type: string}
  output: {type: object, required: [written], properties: {written: {type: string}}}
  view: '"wrote \(.written)"'
  examples:
    - {ask: Save the corrected settings file, with: {path: app.conf, content: "port=8080\n"}}
  bindings:
    - name: shell
      executor: workspace
      cli:
        command: [sh, -ec, 'mkdir -p -- "$(dirname -- "$1")"; cat >"$1"; printf %s "$1"', sh, "${input.path}"]
        stdin: ${input.content}
      transform: "{written: .stdout}"
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: workspace.revert}
spec:
  description: Undo one commit's changes in the workspace. On a conflict it fails, and changes nothing.
  whenToUse: You know the commit that broke something.
  effect: Workspace
  input:
    type: object
    required: [commit]
    properties:
      commit: {type: string, minLength: 1}
  output: {type: object, required: [reverted], properties: {reverted: {type: string}}}
  view: '"reverted \(.reverted[:12])"'
  examples:
    - {ask: Back out the latest commit, with: {commit: HEAD}}
  bindings:
    - name: git
      executor: workspace
      cli:
        command:
          - sh
          - -ec
          - |
            commit=$(git rev-parse --verify "$1^{commit}")
            git update-index -q --refresh
            git revert --no-commit --mainline 1 "$commit" >&2 || { git reset --quiet --merge; exit 1; }
            git reset --quiet
            printf %s "$commit"
          - sh
          - ${input.commit}
      transform: "{reverted: .stdout}"
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: workspace.reset}
spec:
  description: Discard every uncommitted change of the workspace, new files included.
  whenToUse: An attempt led nowhere, and you want to start again.
  effect: Workspace
  idempotent: true
  input: {type: object}
  output: {type: object, required: [head], properties: {head: {type: string}}}
  view: '"clean at \(.head[:12])"'
  examples:
    - {ask: Throw away my edits, with: {}}
  bindings:
    - name: git
      executor: workspace
      cli:
        command: [sh, -ec, "git reset --quiet --hard; git clean --quiet --force -d --exclude=/.remit; git rev-parse HEAD"]
      transform: "{head: .stdout | trim}"

apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: repository.read}
spec:
  description: Read a file of the repository, or list the files under a folder.
  whenToUse: You need source code or configuration as it is now. The path "." lists every file.
  effect: Read
  input:
    type: object
    required: [path]
    properties:
      path: {type: string, format: workspace-path}
  output: {type: string}
  examples:
    - {ask: "What does the README say?", with: {path: README.md}}
    - {ask: "Which files does the project have?", with: {path: .}}
  bindings:
    - name: git
      executor: repository
      cli:
        command:
          - sh
          - -ec
          - |
            [ -d "$1" ] || exec cat -- "$1"
            git --literal-pathspecs -c core.quotePath=false ls-files --cached --others --exclude-standard -- "$1"
          - sh
          - ${input.path}
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: repository.log}
spec:
  description: List the commits of the main line of history, newest first.
  whenToUse: You need to know what changed lately, when, and by whom.
  effect: Read
  input:
    type: object
    properties:
      revision: {type: string, default: HEAD, description: The newest commit to list.}
      limit: {type: integer, minimum: 1, maximum: 1000, default: 20}
  output:
    type: array
    items:
      type: object
      required: [commit, date, author, subject]
      properties: {commit: {type: string}, date: {type: string}, author: {type: string}, subject: {type: string}}
  view: '.[] | "\(.commit[:12]) \(.date[:10]) \(.author): \(.subject)"'
  examples:
    - {ask: Show the last five commits, with: {limit: 5}}
    - {ask: Go through the git history}
  bindings:
    - name: git
      executor: repository
      cli:
        command: [git, log, --first-parent, "--max-count=${input.limit}", "--format=%H%x00%cI%x00%an%x00%s", "${input.revision}", --]
      transform: |
        [.stdout | split("\n")[] | select(. != "") | split("\u0000") | {commit: .[0], date: .[1], author: .[2], subject: .[3]}]
---
apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: repository.diff}
spec:
  description: Show what a commit changed or, without one, the workspace's uncommitted changes.
  whenToUse: You suspect a commit, or need your own edits as a patch.
  effect: Read
  input:
    type: object
    properties:
      commit: {type: string, minLength: 1}
  output:
    type: object
    required: [patch, files]
    properties:
      patch: {type: string, description: As git apply takes it.}
      files:
        type: array
        items:
          type: object
          required: [path, change, added, removed, test]
          properties:
            path: {type: string}
            change: {enum: [added, changed, deleted]}
            added: {type: integer}
            removed: {type: integer}
            test: {type: boolean, description: "By its path, the file is a test or says how tests are run."}
  view: if .patch == "" then "no changes" else .patch end
  examples:
    - {ask: "What did the latest commit change?", with: {commit: HEAD}}
    - {ask: Show my edits as a patch, with: {}}
  bindings:
    - name: git
      executor: repository
      cli:
        command:
          - sh
          - -ec
          - |
            format='--raw --numstat --patch -z --binary --no-renames --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/'
            [ $# = 0 ] || exec git show --format= --diff-merges=first-parent $format "$1^{commit}" --
            # New files count too, so they are staged: in a clone, since the workspace is read-only here.
            clone=$(mktemp -d)
            trap 'rm -rf "$clone"' EXIT
            git clone --quiet --shared --no-checkout . "$clone"
            export GIT_DIR="$clone/.git" GIT_WORK_TREE="$PWD"
            git read-tree HEAD
            git add --all -- . ':!.remit'
            git diff --cached $format HEAD --
          - sh
          - ${input.commit}
      # Git prints a status and a path for each file, then each one's counts, an empty field, and the patch.
      transform: |
        def is_test: test("(^|/)(tests?|specs?|__tests__|testdata)([/._-]|$)|[._-](test|spec)s?\\.[^/]+$|(^|/)conftest\\.py$");
        (.stdout | split("\u0000\u0000")) as $parts
        | ($parts[0] // "" | split("\u0000")) as $fields
        | ($fields | length / 3 | floor) as $count
        | {
            patch: ($parts[1:] | join("\u0000\u0000")),
            files: [range($count) as $i | $fields[2 * $i + 1] as $path | ($fields[2 * $count + $i] | split("\t")) as $lines | {
              path: $path,
              change: ({A: "added", D: "deleted"}[$fields[2 * $i][-1:]] // "changed"),
              added: ($lines[0] | tonumber? // 0),
              removed: ($lines[1] | tonumber? // 0),
              test: ($path | is_test)
            }]
          }

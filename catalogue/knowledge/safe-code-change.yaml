apiVersion: remit.dev/v1alpha1
kind: Knowledge
metadata: {name: safe-code-change}
spec:
  type: Blueprint
  description: Make a small, tested change to a repository's code, and hand it back as a patch.
  whenToUse: You are asked to implement, refactor or correct something in the source code, and no running service is involved.
  examples:
    - ask: Add a --verbose option to the command line
    - ask: Rename this function and update its callers
    - ask: Fix the off-by-one bug in the parser
    - ask: Refactor the module without changing its behaviour
    - ask: Implement the feature so that the failing unit test passes
  role: software-engineer
  skills: [testing]
  blueprints: [maker-checker]
  content: |
    Make the smallest change that does the job, in the workspace. Run the tests. The result's `patch` must be exactly
    `(await repository.diff({})).patch`, so take it from that call and don't retype it.
  capabilities: [repository.read, repository.diff, workspace.write, workspace.reset]
  output:
    type: object
    required: [patch]
    properties:
      patch: {type: string, description: The workspace's diff.}
  successCriteria:
    - name: fix-prepared
      check: {call: repository.diff}
      # The patch is the workspace's, and changes more than tests. No test is deleted. Where the result blames
      # a commit, an existing test may change only as far as undoing that commit changes it. A new test.sh
      # counts as such a change, since it would be run in place of the tests.
      expect: >-
        result.patch == check.patch && check.files.exists(f, !f.test) &&
        check.files.filter(f, f.test && f.change != 'added' || f.path == 'test.sh').all(f, !has(result.commit) ? f.change != 'deleted' :
        observations.exists(o, o.capability == 'repository.diff' && o.outcome == 'Ok' && o.input.?commit.orValue('') == result.commit &&
        o.value.files.exists(g, g.path == f.path && g.added == f.removed && g.removed == f.added)))
  artifacts:
    - {name: fix.patch, value: "${result.patch}"}

apiVersion: remit.dev/v1alpha1
kind: Capability
metadata: {name: tests.run}
spec:
  description: Run the repository's tests, on the workspace as it is or on one commit.
  whenToUse: You need to know whether the code works, now or at some point of its history.
  effect: Read
  timeout: 10m
  input:
    type: object
    properties:
      commit: {type: string, minLength: 1}
  output:
    type: object
    required: [passed, output]
    properties: {passed: {type: boolean}, output: {type: string}}
  view: '(if .passed then "passed" else "FAILED" end) + "\n" + .output'
  examples:
    - {ask: "Does the test suite pass?", with: {}}
    - {ask: "Were the unit tests green before the last commit?", with: {commit: HEAD~1}}
  bindings:
    - name: entry-point
      executor: tests
      cli:
        command:
          - sh
          - -ec
          - |
            # The copy has what a patch would carry, and no ignored file.
            copy=$(mktemp -d)
            trap 'chmod -R u+w "$copy"; rm -rf "$copy"' EXIT
            git clone --quiet --shared --no-checkout . "$copy"
            if [ $# = 0 ]; then
              git -C "$copy" read-tree HEAD
              git -C "$copy" --work-tree="$PWD" add --all -- . ':!.remit'
              git -C "$copy" checkout-index --all
            else
              commit=$(git rev-parse --verify "$1^{commit}")
              git -C "$copy" checkout --quiet --detach "$commit"
            fi
            cd "$copy"

            if [ -x test.sh ]; then ./test.sh
            elif [ -f test.sh ]; then sh test.sh
            elif grep -qs '^test *:' Makefile; then make test
            elif [ -f go.mod ]; then go test ./...
            else echo 'No tests: the repository has no test.sh, Makefile with the target "test", or go.mod.'; false
            fi 2>&1 </dev/null || exit 10
          - sh
          - ${input.commit}
        okExitCodes: [0, 10] # Any other means that the tests could not be set up.
      transform: "{passed: (.exitCode == 0), output: .stdout}"

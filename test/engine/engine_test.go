// Package engine_test holds the engine to its behaviour, through remit's commands and with real processes.
package engine_test

import (
	"fmt"
	"testing"

	"remit.dev/remit/test/kit"
)

func TestMain(m *testing.M) {
	kit.Main(m, "sh", "chromium", "claude", "codex", "git", "gitea", "node", "mcp-server-filesystem")
}

type want = kit.Want

func row(name, manifests string, w want) kit.Case {
	return kit.Case{Name: name, Manifests: manifests, Want: w}
}

var box = kit.Executor("box", `cli: {image: box}, workspace: ReadWrite`)

// command writes a Capability with one binding, to box.
func command(name, spec, binding string) string {
	return kit.Capability(name, fmt.Sprintf(`%s, bindings: [{name: only, executor: box, %s}]`, spec, binding))
}

// once writes a task that calls the capability "tool", in the step "s".
func once(with string) string {
	return kit.Task(`capabilities: [tool], plan: {steps: [{name: s, call: tool, with: {` + with + `}}]}`)
}

// tools are what plans are made of. Both read and write run the script that they are given as data.
var tools = box +
	command("echo", `effect: Read`, `cli: {command: [fixture, cat], stdin: "${input}"}, transform: ".stdout | fromjson | .v"`) +
	command("read", `effect: Read, timeout: 20s`, evaluate) +
	command("write", `effect: Write, timeout: 20s`, evaluate)

const evaluate = `cli: {command: [sh, -c, 'eval "$1"', sh, "${input.sh}"]}`

// task writes a task that is granted the tools, with any more fields of its contract.
func task(plan string, more ...string) string {
	contract := `capabilities: [echo, read, write], plan: {` + plan + `}`
	for _, field := range more {
		contract += ", " + field
	}
	return kit.Task(contract)
}

package resolver

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// language is how one family of interpreters is handed code on its command line.
type language struct {
	name     string
	programs *regexp.Regexp
	// inline matches the options after which the first operand is code. Without it, that operand always is.
	inline *regexp.Regexp
	// valued matches the options that take the next argument as their value.
	valued *regexp.Regexp
	// rest is true if every argument from the code on is code.
	rest bool
	// safe shows how to pass a value; it is given the program and the expression.
	safe string
}

var languages = []language{
	{
		name: "shell", programs: re(`(a|ba|da|k|mk|z|c|tc|fi|hu)?sh`), inline: re(`-[a-zA-Z]*c[a-zA-Z]*|--command`),
		valued: re(`[-+][a-zA-Z]*[oO]|--rcfile|--init-file`), safe: `an argument: [%[1]s, -c, 'program "$1"', %[1]s, %[2]q]`,
	},
	{
		name: "Python", programs: re(`(python|pypy)[0-9.]*`), inline: re(`-[a-zA-Z]*c`), valued: re(`-[WX]`),
		safe: `an argument: [%s, -c, 'import sys; print(sys.argv[1])', %q]`,
	},
	{
		name: "JavaScript", programs: re(`node|nodejs|bun`), inline: re(`-p?e|-p|--eval|--print`), valued: re(`-r|--require|--import`),
		safe: `an argument: [%s, -e, 'console.log(process.argv[1])', %q]`,
	},
	{
		name: "script", programs: re(`(perl|ruby|lua|php)[0-9.]*`), inline: re(`-[a-zA-Z]*[eE]|-r`), valued: re(`-I`),
		safe: `an argument after the code: [%s, -e, CODE, %q]`,
	},
	{
		name: "awk", programs: re(`[gmn]?awk`), valued: re(`-[vF]`),
		safe: `a variable: [%s, -v, "name=%s", '$1 == name']`,
	},
	{
		name: "shell", programs: re(`(pwsh|powershell|cmd)(\.exe)?`), inline: re(`(?i)-c(ommand)?|/[ck]`), rest: true,
		valued: re(`(?i)-(executionpolicy|workingdirectory)`), safe: `a variable that the %s code reads: env: {NAME: %q}`,
	},
}

func re(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// interpreter is one that a command starts.
type interpreter struct {
	language string
	at       int
	safe     string
}

func (i *interpreter) safeForm(program, expression string) string {
	return fmt.Sprintf(i.safe, program, expression)
}

// code says which parts of a command an interpreter would run.
type code struct {
	arguments map[int]*interpreter
	fromStdin *interpreter
}

// findCode looks at every argument, since `env`, `timeout` and `xargs` can stand before an interpreter.
func findCode(command []string) code {
	found := code{arguments: map[int]*interpreter{}}
	for at := 0; at < len(command); at++ {
		if i := slices.IndexFunc(languages, func(l language) bool { return l.programs.MatchString(path.Base(command[at])) }); i >= 0 {
			found.scan(&languages[i], command, at)
		}
	}
	return found
}

func (c *code) scan(l *language, command []string, at int) {
	who := &interpreter{language: l.name, at: at, safe: l.safe}
	// Later on, a name such as "sh" is more likely to be data, or a script's $0, than a program.
	leads := at == 0 || slices.Contains(wrappers, path.Base(command[0]))
	inline := l.inline == nil && leads
	for i := at + 1; i < len(command); i++ {
		arg := command[i]
		head, _, _ := strings.Cut(arg, "${")
		switch {
		case l.inline != nil && l.inline.MatchString(arg):
			inline = true
		case l.inline != nil && head != arg && l.inline.MatchString(strings.TrimSuffix(head, "=")):
			c.arguments[i] = who
		case l.valued.MatchString(arg):
			i++
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
		case !inline:
			return
		default:
			c.arguments[i] = who
			if !l.rest {
				return
			}
		}
	}
	if leads && !inline && len(c.arguments) == 0 && !slices.Contains(command[at:], "-m") {
		c.fromStdin = who
	}
}

var wrappers = []string{"env", "timeout", "nice", "nohup", "busybox", "xargs", "sudo", "setsid", "stdbuf", "time"}

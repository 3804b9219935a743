// Command notes is a template for a self-describing program. One table of commands gives it its flags, its
// help and what it prints for --ai, so that they can't disagree. Import it with:
//
//	go build -o ~/bin/notes ./examples/self-describing-cli
//	remit import cli --name notes --workspace ReadWrite -- notes
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

type command struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	WhenToUse   string    `json:"when_to_use"`
	Effect      string    `json:"effect"`
	JSON        string    `json:"json"`
	Options     []option  `json:"options"`
	Examples    []example `json:"examples"`

	run func() (any, error)
}

type option struct {
	Flag        string `json:"flag"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Required    bool   `json:"required,omitempty"`
	Default     any    `json:"default,omitempty"`

	// into is the variable that takes the value.
	into any
}

type example struct {
	Description string `json:"description"`
	Command     string `json:"command"`
}

const store = "notes.json"

type note struct {
	Text   string   `json:"text"`
	Tags   []string `json:"tags,omitempty"`
	Pinned bool     `json:"pinned,omitempty"`
}

func commands() []command {
	var added note
	limit := 10
	return []command{{
		Name: "add", Description: "Add a note to notes.json.", WhenToUse: "Something should be remembered.", Effect: "Workspace", JSON: "--json",
		Options: []option{
			{Flag: "--text", Type: "string", Description: "What the note says.", Required: true, into: &added.Text},
			{Flag: "--tag", Type: "string[]", Description: "Words to file it under.", into: &added.Tags},
			{Flag: "--pinned", Type: "boolean", Description: "Mark it as important.", into: &added.Pinned},
		},
		Examples: []example{{"Remember to renew the certificate.", `notes add --text "Renew the certificate" --tag ops`}},
		run:      func() (any, error) { return added, add(added) },
	}, {
		Name: "list", Description: "List the latest notes.", WhenToUse: "You need to know what was noted.", Effect: "Read", JSON: "--json",
		Options:  []option{{Flag: "--limit", Type: "integer", Description: "The most notes to list.", Default: limit, into: &limit}},
		Examples: []example{{"What are the last three notes?", "notes list --limit 3"}},
		run: func() (any, error) {
			notes, err := load()
			return notes[len(notes)-min(max(limit, 0), len(notes)):], err
		},
	}}
}

func load() ([]note, error) {
	notes := []note{}
	data, err := os.ReadFile(store)
	if errors.Is(err, fs.ErrNotExist) {
		return notes, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &notes)
	}
	return notes, err
}

func add(n note) error {
	notes, err := load()
	if err != nil {
		return err
	}
	data, err := json.Marshal(append(notes, n))
	if err != nil {
		return err
	}
	return os.WriteFile(store, data, 0o600)
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "notes:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	all := commands()
	if slices.Equal(args, []string{"--ai"}) {
		return json.NewEncoder(os.Stdout).Encode(map[string]any{"name": "notes", "commands": all})
	}
	usage := "give a command, or --ai"
	for _, c := range all {
		if words := strings.Fields(c.Name); len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			return c.execute(args[len(words):])
		}
		usage += fmt.Sprintf("\n  %-8s%s", c.Name, c.Description)
	}
	return errors.New(usage)
}

func (c command) execute(args []string) error {
	flags := flag.NewFlagSet(c.Name, flag.ExitOnError)
	asJSON := flags.Bool("json", false, "Print JSON.")
	for _, o := range c.Options {
		name := strings.TrimPrefix(o.Flag, "--")
		switch into := o.into.(type) {
		case *string:
			flags.StringVar(into, name, *into, o.Description)
		case *int:
			flags.IntVar(into, name, *into, o.Description)
		case *bool:
			flags.BoolVar(into, name, *into, o.Description)
		case *[]string:
			flags.Func(name, o.Description, func(item string) error {
				*into = append(*into, item)
				return nil
			})
		}
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given["--"+f.Name] = true })
	for _, o := range c.Options {
		if o.Required && !given[o.Flag] {
			return fmt.Errorf("%s needs %s", c.Name, o.Flag)
		}
	}
	result, err := c.run()
	if err != nil {
		return err
	}
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err = fmt.Printf("%+v\n", result)
	return err
}

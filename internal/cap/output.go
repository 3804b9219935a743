package cap

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	// textLimit is the most text that is printed whole unasked. Harnesses cut, in their own ways, not far above it.
	textLimit = 10_000
	headLimit = 2_000
)

func (in *invocation) print(text string) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(in.stdout, text)
	return err
}

func (in *invocation) printJSON(v any) error {
	encoder := json.NewEncoder(in.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func (in *invocation) show(reply Reply) error {
	switch {
	case reply.Usage:
		return usagef("%s", reply.Error)
	case reply.Error != "" && reply.Value != nil:
		stem, err := keep(reply)
		if err != nil {
			return fmt.Errorf("%s\nThe call itself was made, but its value could not be kept: %w", reply.Error, err)
		}
		return fmt.Errorf("%s\nThe call itself was made. Its value has the shape %s; filter it with: %s FILTER %s.json", reply.Error, reply.Shape, in.filter(), stem)
	case reply.Error != "":
		return errors.New(reply.Error)
	case reply.Value == nil:
		return in.print(reply.Text)
	}
	stem, err := keep(reply)
	if err != nil {
		// With nowhere to keep the rest, cutting would lose it.
		return in.print(reply.Text)
	}
	head := headOf(reply.Text)
	// A harness reads through a pipe just as grep does, so the two can't be told apart. Standard error
	// reaches the agent even when a filter has dropped the note on standard output.
	fmt.Fprintf(in.stderr, "%s: only the head was printed; to pipe or redirect all of it add --all, or read %s.txt\n", in.Name, stem)
	return in.print(fmt.Sprintf("%s\n[cut: %d of %d bytes, %d lines in all. Shape: %s\nWhole text: %s.txt; filter its value with: %s FILTER %[6]s.json]",
		head, len(head), len(reply.Text), strings.Count(strings.TrimSuffix(reply.Text, "\n"), "\n")+1, reply.Shape, stem, in.filter()))
}

func (m *Manual) filter() string {
	if m.inTask() {
		return Name + " jq"
	}
	return "jq"
}

// headOf cuts at the end of a line, if one is near.
func headOf(text string) string {
	head := text[:min(len(text), headLimit)]
	if end := strings.LastIndexByte(head, '\n'); end > headLimit/2 {
		return head[:end]
	}
	return strings.ToValidUTF8(head, "")
}

// keep writes a reply to STEM.txt and STEM.json, in a new folder that only this user can read.
func keep(reply Reply) (stem string, err error) {
	dir, err := os.MkdirTemp("", Name+"-")
	if err != nil {
		return "", err
	}
	stem = dir + string(os.PathSeparator) + "out"
	return stem, errors.Join(os.WriteFile(stem+".txt", []byte(reply.Text), 0o600), os.WriteFile(stem+".json", reply.Value, 0o600))
}

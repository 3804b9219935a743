package main

import (
	"slices"
	"testing"
)

func TestFactsAreTheLeavesOfAnAnswer(t *testing.T) {
	got, err := factsOf("```json\n{\"id\": 12345678, \"tags\": [\"red\", \"dark blue\"]}\n```")
	want := []fact{{".id", "12345678"}, {".tags[0]", "red"}, {".tags[1]", "dark blue"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAFactIsShownOnlyAsWholeWords(t *testing.T) {
	for _, c := range []struct {
		fact, shown string
		want        bool
	}{
		{"red", "colour: RED", true},
		{"red", `"one\nred"`, true},
		{"red", "hundred", false},
		{"1.2", ">= 1.2, <2", true},
		{"1.2", "1.25 or 102", false},
		{"dark blue", "dark bl…", false},
	} {
		if got := (fact{text: c.fact}).in([]string{c.shown}); got != c.want {
			t.Errorf("%q in %q: got %t", c.fact, c.shown, got)
		}
	}
}

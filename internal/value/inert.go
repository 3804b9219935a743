package value

import (
	"fmt"
	"strings"
	"unicode"
)

// Inert escapes what a terminal would obey, but for line ends and tabs. JSON stays the same JSON.
func Inert(text string) string {
	active := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	}
	if !strings.ContainsFunc(text, active) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if active(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

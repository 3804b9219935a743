// Package secret holds the credentials of one run, and masks them in whatever a tool sends back.
package secret

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/value"
)

const (
	// Masked stands in for a credential.
	Masked = "[masked]"

	// Shorter text is too common to mask: it would spoil outputs that have nothing to do with the credential.
	minMasked     = 6
	minMaskedLine = 16
)

// Values maps a Secret's "name/key" to its value.
type Values map[string][]byte

// Store is the credentials of one run. Its zero value is empty.
type Store struct {
	mu     sync.RWMutex
	values Values
	forms  []string
}

// Set replaces the values. Earlier ones stay masked.
func (s *Store) Set(values Values) {
	for _, v := range values {
		s.Hide(string(v))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = values
}

// Get returns the current value of one key.
func (s *Store) Get(ref v1alpha1.SecretKeyRef) (string, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	v, ok := s.values[ref.String()]
	if !ok {
		return "", fmt.Errorf("key %q of Secret %q not found", ref.Key, ref.Name)
	}
	return string(v), nil
}

// Environment returns an Executor's variables as NAME=value.
func (s *Store) Environment(vars []v1alpha1.EnvVar) ([]string, error) {
	env := make([]string, 0, len(vars))
	for _, v := range vars {
		text := v.Value
		if v.SecretKeyRef != nil {
			var err error
			if text, err = s.Get(*v.SecretKeyRef); err != nil {
				return nil, err
			}
		}
		env = append(env, v.Name+"="+text)
	}
	return env, nil
}

// Hide masks a credential from now on: as it is, and in the encodings in which tools repeat one.
func (s *Store) Hide(credential string) {
	trimmed := strings.TrimSpace(credential)
	if len(trimmed) < minMasked {
		return
	}
	quoted := value.Encode(trimmed)
	forms := []string{trimmed, url.QueryEscape(trimmed), url.PathEscape(trimmed), string(quoted[1 : len(quoted)-1])}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		// Base64 encodes in groups of three bytes, so the same text has three spellings inside a longer one.
		for skip := range 3 {
			if whole := (len(trimmed) - skip) / 3 * 3; whole >= minMasked {
				forms = append(forms, encoding.EncodeToString([]byte(trimmed[skip:skip+whole])))
			}
		}
		forms = append(forms, encoding.EncodeToString([]byte(credential)))
	}
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); len(line) >= minMaskedLine {
			forms = append(forms, line)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	forms = append(forms, s.forms...)
	// The longest goes first, so that a credential that contains another is masked whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.forms = slices.Compact(forms)
}

// Mask replaces every credential in text.
func (s *Store) Mask(text string) string {
	return mask(text, s.hidden())
}

// MaskValue replaces every credential in the strings and keys of a value.
func (s *Store) MaskValue(v any) any {
	forms := s.hidden()
	if len(forms) == 0 {
		return v
	}
	masked, _ := value.Map(v, func(leaf any) (any, bool) {
		text, ok := leaf.(string)
		if !ok || len(text) < minMasked {
			return leaf, false
		}
		if masked := mask(text, forms); masked != text {
			return masked, true
		}
		return leaf, false
	})
	return masked
}

func (s *Store) hidden() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.forms
}

func mask(text string, forms []string) string {
	for _, form := range forms {
		text = strings.ReplaceAll(text, form, Masked)
	}
	return text
}

// Package search ranks short texts against a query, offline and in any script. It knows nothing of Kubernetes.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
)

// GoodFit is the least Fit at which a document answers a query: it accounts for half of what the query says.
// Fit depends on the query and that document alone, so the threshold holds in a catalogue of any size.
const GoodFit = 0.5

// Document is what is known of one thing to be found.
type Document struct {
	Name, Description, WhenToUse string
	Examples                     []string
}

// Hit is a document that matches a query.
type Hit struct {
	Name string
	// Score orders the hits.
	Score float64
	// Fit is how much of the query the document accounts for, from 0 to 1. See GoodFit.
	Fit float64
	// Words are the query's words that matched, weightiest first.
	Words []string
}

// Index holds documents by name. Its zero value is empty, and it is safe for concurrent use.
type Index struct {
	mu    sync.RWMutex
	stems map[string]map[string]float64
}

// Put adds or replaces a document.
func (x *Index) Put(d Document) {
	counts := map[string]float64{}
	for _, w := range words(strings.Join(append([]string{d.Name, d.Description, d.WhenToUse}, d.Examples...), " ")) {
		counts[w.stem]++
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.stems == nil {
		x.stems = map[string]map[string]float64{}
	}
	x.stems[d.Name] = counts
}

// Delete removes a document, if it is there.
func (x *Index) Delete(name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.stems, name)
}

// Search returns at most top documents that match, best first.
func (x *Index) Search(query string, top int) []Hit {
	x.mu.RLock()
	defer x.mu.RUnlock()
	asked := words(query)
	var hits []Hit
	for name, counts := range x.stems {
		hit := Hit{Name: name}
		for _, w := range asked {
			if n := counts[w.stem]; n > 0 {
				hit.Score += 1 + math.Log(n)
				hit.Words = append(hit.Words, w.text)
			}
		}
		if hit.Score > 0 {
			hit.Fit = float64(len(hit.Words)) / float64(len(asked))
			hits = append(hits, hit)
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Name, b.Name)) })
	return hits[:min(max(top, 0), len(hits))]
}

// Select returns the fewest documents that together answer a query, or none if nothing fits well.
func (x *Index) Select(query string) []Hit {
	return slices.DeleteFunc(x.Search(query, 1), func(h Hit) bool { return h.Fit < GoodFit/2 })
}

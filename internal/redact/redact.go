// Package redact keeps credentials out of logs and diagnostics.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Masking a shorter value would garble ordinary words and show where the secret stands in them.
const shortest = 8

// Secrets is the credentials that a provider has learned of. A nil Secrets hides nothing.
type Secrets struct {
	mu     sync.RWMutex
	values []string
}

// Add registers credentials. Connections call it as they find them.
func (s *Secrets) Add(values ...string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= shortest && !slices.Contains(s.values, value) {
			s.values = append(s.values, value)
		}
	}
	// Longest first, so that a secret within another does not leave the rest showing.
	slices.SortFunc(s.values, func(a, b string) int { return len(b) - len(a) })
}

// Hide returns text with every registered credential masked.
func (s *Secrets) Hide(text string) string {
	if s == nil {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, "***")
	}
	return text
}

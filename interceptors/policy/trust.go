package policy

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/interceptors/git"
)

// Review compares what a project asks to be trusted with, and what has been.
type Review struct {
	// All is everything in the project that needs trust.
	All []Item
	// New is the part of it that awaits trust. Where it is empty, there is
	// nothing to ask.
	New []Item
	// HasOlder is set where New is not empty, and [Load] will go on with the
	// last trusted version.
	HasOlder bool

	store   store
	asked   grants
	inForce grants
}

// Item is one thing that needs trust.
type Item struct {
	// Summary is one line, such as "commit check: pnpm lint".
	Summary string `json:"summary"`
	// Text is a script's whole text.
	Text string `json:"text,omitempty"`
	// RunsCode is set for hook scripts and checks.
	RunsCode bool `json:"runs_code"`
}

// NewReview reads the project's policy and hook scripts. It is cheaper than
// [Load], and finds only the faults that a file has by itself.
func NewReview(project git.Project) (*Review, error) {
	s, err := readSources(project, filepath.Join(rootOf(project), ProjectFile))
	if err != nil {
		return nil, err
	}
	return s.review(project), nil
}

func (s *sources) review(project git.Project) *Review {
	asked := s.grants()
	r := &Review{All: asked.items(), store: storeOf(project), asked: asked, inForce: asked}
	if len(asked) == 0 || r.store.has(asked) {
		return r
	}
	versions := r.store.versions()
	// To ask for less than a trusted version did is nothing new.
	if slices.ContainsFunc(versions, func(v version) bool { return len(asked.beyond(v.Grants)) == 0 }) {
		return r
	}
	r.inForce, r.HasOlder = r.store.lastUsable(versions)
	r.New = asked.beyond(r.inForce).items()
	return r
}

// Trust stores exactly what was reviewed, whatever has changed on disk since.
func (r *Review) Trust() error {
	if len(r.asked) == 0 {
		return nil
	}
	if err := r.store.add(r.asked); err != nil {
		return fmt.Errorf("store trust: %w", err)
	}
	return nil
}

// Text shows a person what is new. It comes from the repository, so each line
// must be made printable before it reaches a terminal.
func (r *Review) Text() string {
	if r.HasOlder {
		return "New in .guard/ since you last trusted it:\n" + Describe(r.New)
	}
	return "This project's .guard/ needs your trust for:\n" + Describe(r.New)
}

// Describe lists items with their text, and says what trusting them allows.
func Describe(items []Item) string {
	var out strings.Builder
	for _, item := range items {
		fmt.Fprintf(&out, "  %s\n", strings.ReplaceAll(item.Summary, "\n", "\n      "))
		for line := range strings.Lines(item.Text) {
			fmt.Fprintf(&out, "    | %s\n", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		}
	}
	if slices.ContainsFunc(items, func(item Item) bool { return item.RunsCode }) {
		out.WriteString("Scripts and checks run as you, outside the agent's own sandbox.\n" +
			"The agent can edit what they call, such as tests and package scripts.\n")
	}
	return out.String()
}

func (gs grants) items() []Item {
	var items []Item
	for _, g := range gs {
		item := Item{Summary: g.String(), RunsCode: g.Kind == grantScript || g.Kind == grantCheck || g.Kind == grantDone}
		if utf8.Valid(g.content) && bytes.IndexByte(g.content, 0) < 0 {
			item.Text = string(g.content)
		} else {
			item.Summary += fmt.Sprintf(" (not text: %d bytes, SHA-256 %s)", len(g.content), g.SHA256)
		}
		items = append(items, item)
	}
	return items
}

package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/checksum"
	"guard/interceptors/shell"
)

type grantKind string

const (
	grantScript  grantKind = "script"
	grantCheck   grantKind = "check"
	grantDone    grantKind = "done"
	grantBuiltin grantKind = "builtin"
	grantAllow   grantKind = "allow"
	grantOutput  grantKind = "output"
)

// grant is one thing that a project may do only with trust. Its exported fields
// are the content that trust is tied to, and the format that it is stored in.
type grant struct {
	Kind grantKind `json:"kind"`
	// Name is a script's path, a check's command line, a rule's id, or a glob of output.
	Name     string   `json:"name"`
	SHA256   string   `json:"sha256,omitempty"`
	Action   Decision `json:"action,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Paths    []string `json:"paths,omitempty"`

	content []byte
}

// grants is one version of all that a project needs trust for.
type grants []grant

// grants lists what the project asks for.
func (s *sources) grants() grants {
	var all grants
	for _, script := range s.scripts {
		all = append(all, grant{Kind: grantScript, Name: script.Name, SHA256: checksum.Of(script.Content), content: script.Content})
	}
	all = slices.Concat(all, checkGrants(grantCheck, s.project.commit.Parts), checkGrants(grantDone, s.project.done.Parts))
	for _, o := range s.project.overrides {
		if s.loosens(o) {
			all = append(all, grant{Kind: grantBuiltin, Name: o.rule, Action: o.action})
		}
	}
	for _, e := range s.project.exceptions {
		all = append(all, allowGrant(e))
	}
	for _, glob := range s.project.output {
		all = append(all, grant{Kind: grantOutput, Name: glob})
	}
	return all
}

func (s *sources) loosens(o override) bool {
	// Where the user has set the rule, a project can only tighten it.
	if _, userSet := s.user.override(o.rule); userSet || o.action == Deny {
		return false
	}
	return slices.ContainsFunc(builtins().rules, func(rule Rule) bool {
		rule = s.pinned(rule)
		return rule.ID == o.rule && !rule.Binding && rule.Action.Stricter(o.action)
	})
}

func checkGrants(kind grantKind, parts []CommitPart) (all grants) {
	for _, part := range parts {
		for _, check := range part.Checks {
			all = append(all, grant{Kind: kind, Name: check, Paths: part.Changed})
		}
	}
	return all
}

func allowGrant(e Exception) grant {
	g := grant{Kind: grantAllow, Name: e.Rule, Paths: e.Path}
	for _, pattern := range e.Command {
		g.Commands = append(g.Commands, pattern.String())
	}
	return g
}

// within reports whether g is other, or loosens the same rule less.
func (g grant) within(other grant) bool {
	return g.Kind == other.Kind && g.Name == other.Name && g.SHA256 == other.SHA256 && !other.Action.Stricter(g.Action) &&
		slices.Equal(g.Commands, other.Commands) && slices.Equal(g.Paths, other.Paths)
}

func (g grant) String() string {
	switch g.Kind {
	case grantScript:
		return "hook script " + HooksDir + "/" + g.Name
	case grantBuiltin:
		return fmt.Sprintf("built-in rule %s loosened to %q", g.Name, g.Action)
	case grantOutput:
		return "output, which may go with no question and no copy: " + g.Name
	case grantAllow:
		return fmt.Sprintf("exception to rule %s for %s", g.Name, strings.Join(slices.Concat(g.Commands, g.Paths), ", "))
	}
	gate := "commit"
	if g.Kind == grantDone {
		gate = "done"
	}
	if g.Paths != nil {
		return fmt.Sprintf("%s check for %s: %s", gate, strings.Join(g.Paths, ", "), g.Name)
	}
	return gate + " check: " + g.Name
}

// beyond returns the grants that trusted does not hold.
func (gs grants) beyond(trusted grants) grants {
	return slices.DeleteFunc(slices.Clone(gs), func(g grant) bool { return slices.ContainsFunc(trusted, g.within) })
}

func (gs grants) digest() string {
	text, _ := json.Marshal(gs)
	return checksum.Of(text)
}

func (gs grants) scripts() []Script {
	var scripts []Script
	for _, g := range gs {
		if g.Kind == grantScript {
			scripts = append(scripts, Script{g.Name, g.content})
		}
	}
	return scripts
}

// output returns those of the file's globs that are granted.
func (gs grants) output(f *file) []string {
	return slices.DeleteFunc(slices.Clone(f.output), func(glob string) bool {
		return !slices.ContainsFunc(gs, grant{Kind: grantOutput, Name: glob}.within)
	})
}

// checks returns a part for each of one gate's granted checks.
func (gs grants) checks(kind grantKind, written []CommitPart) (parts []CommitPart) {
	for _, g := range gs {
		if g.Kind != kind {
			continue
		}
		// A check of an older version has no line in today's file.
		origin := Origin{Layer: Project, File: ProjectFile}
		for _, part := range written {
			if slices.Contains(part.Checks, g.Name) && slices.Equal(part.Changed, g.Paths) {
				origin = part.Origin
			}
		}
		parts = append(parts, CommitPart{Changed: g.Paths, Checks: []string{g.Name}, Origin: origin})
	}
	return parts
}

// exceptions returns the granted ones. An older version's exception holds only
// while the file still has one for that rule, since removing it tightens.
func (gs grants) exceptions(f *file) []Exception {
	var exceptions []Exception
	for _, g := range gs {
		if g.Kind != grantAllow {
			continue
		}
		// Each index is one too high, so that 0 stands for none.
		same := 1 + slices.IndexFunc(f.exceptions, func(e Exception) bool { return allowGrant(e).within(g) })
		edited := 1 + slices.IndexFunc(f.exceptions, func(e Exception) bool { return e.Rule == g.Name })
		if edited == 0 {
			continue
		}
		e := Exception{Rule: g.Name, Path: g.Paths, Origin: f.exceptions[cmp.Or(same, edited)-1].Origin}
		for _, text := range g.Commands {
			if pattern, err := shell.ParsePattern(text); err == nil {
				e.Command = append(e.Command, pattern)
			}
		}
		if len(e.Command) == len(g.Commands) {
			exceptions = append(exceptions, e)
		}
	}
	return exceptions
}

package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
	"guard/recorder/report/internal/deed"
)

const maxExceptions = 8

// exception is one [[allow]] table in the making.
type exception struct{ commands, paths []string }

// narrow proposes an exception for what people keep approving.
func (p *projectTasks) narrow(f *firing) []Suggestion {
	// No exception reaches the first sort, and the second keeps an agent from loosening guard itself.
	if deed.Unwritten(f.ID) || slices.Contains([]string{"guard-command", "guard-files", "guard-policy", "agent-hooks"}, f.ID) {
		return nil
	}
	s := Suggestion{
		Type: NarrowRule, Title: fmt.Sprintf("Narrow %s: people always approve it", f.ID), Rule: f.ID, File: policy.ProjectFile,
		Evidence:    []string{fmt.Sprintf("Approved %s in %s; nobody said no.", wording.Count(f.Approved, "time"), wording.Count(f.Tasks, "task"))},
		SmallSample: f.Approved < smallGroup,
	}
	rule, id := deed.Rule(p.policy, f.ID), f.ID
	if rule == nil {
		s.File = "the policy file that defines " + f.ID
	} else if rule.Origin.Layer == policy.User {
		s.File, id = policy.UserFile(), strings.TrimPrefix(id, "user:")
	}
	welcome := f.welcome.top(maxExceptions, 1)
	tables, covered := p.exceptions(f, rule, welcome)
	if len(tables) == 0 && covered {
		return nil
	}
	if len(welcome) > 0 {
		s.Evidence = append(s.Evidence, "Approved: "+repeats(first(welcome, 3)))
	}
	if len(tables) == 0 {
		s.Evidence = append(s.Evidence, `No pattern can be made of what was approved. With the action "warn", the rule would stop asking.`)
		return []Suggestion{s}
	}
	var texts []string
	for _, table := range tables {
		texts = append(texts, table.toml(id))
	}
	s.Text = strings.Join(texts, "\n\n")
	s.Evidence = append(s.Evidence, "Try it with guard rules backtest; guard trust puts it in force.")
	return []Suggestion{s}
}

// exceptions returns tables that let the subjects through. covered is set where
// the policy has come to allow any of them already.
func (p *projectTasks) exceptions(f *firing, rule *policy.Rule, subjects []Repeat) (tables []exception, covered bool) {
	var commands, files exception
	for _, subject := range subjects {
		text := subject.Text
		if strings.Contains(text, redact.Mask) || strings.Contains(text, "…") || wording.Printable(text) != text {
			continue
		}
		if deed.IsPath(rule, text) {
			if exact := glob.Escape(text); p.allows(f.ID, func(e policy.Exception) bool { return slices.Contains(e.Path, exact) }) {
				covered = true
			} else {
				files.paths = append(files.paths, exact)
			}
			continue
		}
		pattern, command := patternFor(rule, text)
		switch {
		case command == nil || slices.Contains(commands.commands, pattern):
		case p.allows(f.ID, func(e policy.Exception) bool { return matchesAny(e.Command, command) }):
			covered = true
		default:
			// A pattern covers longer command lines too: rm -r old would excuse rm -r old src.
			if targets := p.targets(f, text); len(targets) > 0 {
				tables = append(tables, exception{[]string{pattern}, targets})
			} else {
				commands.commands = append(commands.commands, pattern)
			}
		}
	}
	return slices.DeleteFunc(append(tables, commands, files), func(e exception) bool { return len(e.commands)+len(e.paths) == 0 }), covered
}

func (p *projectTasks) allows(id string, covers func(policy.Exception) bool) bool {
	return slices.ContainsFunc(p.policy.Exceptions, func(e policy.Exception) bool { return e.Rule == id && covers(e) })
}

func matchesAny(patterns []shell.Pattern, c *shell.Command) bool {
	return slices.ContainsFunc(patterns, func(pattern shell.Pattern) bool { return pattern.Matches(c) })
}

// patternFor returns a pattern that is known to match a recorded command.
func patternFor(rule *policy.Rule, subject string) (string, *shell.Command) {
	commands := deed.Commands(subject)
	if all, _ := shell.Analyze(subject, shell.Context{}); rule != nil {
		// The rule may be about the launcher, as one against npx is.
		if i := slices.IndexFunc(all, func(c *shell.Command) bool { return matchesAny(rule.Command, c) }); i >= 0 {
			commands = all[i:]
		}
	}
	if len(commands) == 0 {
		return "", nil
	}
	c := commands[0]
	if slices.ContainsFunc(c.Args, func(w shell.Word) bool { return w.Unknown || strings.ContainsAny(w.Text, `*?[{!\`) }) {
		return "", nil
	}
	text := shell.Join(deed.Argv(c))
	if pattern, err := shell.ParsePattern(text); err != nil || !pattern.Matches(c) {
		return "", nil
	}
	return text, c
}

// targets returns globs for the files that an approved command put at stake,
// where the record has them and all lie below the project's root.
func (p *projectTasks) targets(f *firing, subject string) []string {
	var globs []string
	for _, t := range f.tasks {
		if t.Imported || !slices.ContainsFunc(t.Hits, func(h recorder.Hit) bool { return h.Subject == subject }) {
			continue
		}
		// The tasks were read from this store a moment ago; without events, the command alone is proposed.
		events, _ := p.actions(t)
		for _, target := range targetsIn(events, f.ID, subject) {
			rel, inside := files.Within(t.Root, target)
			if !inside || rel == "" || rel == "." || wording.Printable(rel) != rel {
				return nil
			}
			globs = append(globs, glob.Escape(rel)+"/**")
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

func targetsIn(events []recorder.Event, rule, subject string) (targets []string) {
	for _, e := range events {
		for _, m := range e.Matches {
			if m.Rule == rule && m.Subject == subject {
				targets = append(targets, m.Targets...)
			}
		}
	}
	return targets
}

func (e exception) toml(rule string) string {
	return "[[allow]]\nrule    = " + tomlString(rule) + tomlList("command", e.commands) + tomlList("path   ", e.paths)
}

func tomlList(key string, items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = tomlString(item)
	}
	const longestLine = 60
	if text := strings.Join(quoted, ", "); len(items) == 0 {
		return ""
	} else if len(text) <= longestLine {
		return "\n" + key + " = [" + text + "]"
	}
	return "\n" + key + " = [\n  " + strings.Join(quoted, ",\n  ") + ",\n]"
}

// tomlString relies on Go and TOML escaping alike all but control characters and broken UTF-8.
func tomlString(text string) string { return strconv.Quote(wording.Printable(text)) }

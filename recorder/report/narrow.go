package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder/redact"
	"guard/recorder/report/internal/deed"
)

const maxExceptions = 8

// exception is one [[allow]] table in the making.
type exception struct{ commands, paths []string }

// narrow proposes an exception for what people keep approving.
func (p *projectTasks) narrow(f *firing) []Suggestion {
	// No exception reaches the first sort, and the second keeps an agent from loosening guard itself.
	if deed.Unwritten(f.ID) || p.policy.Binds(f.ID) ||
		slices.Contains([]string{"guard-command", "guard-files", "guard-policy", "agent-hooks"}, policy.WrittenID(f.ID)) {
		return nil
	}
	s := Suggestion{
		Type: NarrowRule, Title: fmt.Sprintf("Narrow %s to leave out what people approve", f.ID), Rule: f.ID, File: policy.ProjectFile,
		Evidence:    []string{fmt.Sprintf("A person was asked %s, and said yes; nobody said no.", wording.Count(f.Approved, "time"))},
		SmallSample: f.Approved < smallGroup,
	}
	rule, id := p.policy.Rule(f.ID), f.ID
	if rule == nil {
		s.File = "the policy file that defines " + f.ID
	} else if rule.Origin.Layer == policy.User {
		s.File, id = policy.UserFile(), policy.WrittenID(id)
	}
	welcome := f.welcome.top(maxExceptions, 1)
	texts := lists.Map(p.exceptions(f, rule, welcome), func(table exception) string { return table.toml(id) })
	if len(texts) == 0 {
		return nil
	}
	s.Text = strings.Join(texts, "\n\n")
	s.Evidence = append(s.Evidence, "Approved: "+repeats(first(welcome, 3)), "Try it with guard rules backtest; guard trust puts it in force.")
	return []Suggestion{s}
}

// exceptions returns tables that let the subjects through and nothing else, where the policy has none yet.
func (p *projectTasks) exceptions(f *firing, rule *policy.Rule, subjects []Repeat) (tables []exception) {
	var commands, files exception
	for _, subject := range subjects {
		text := subject.Text
		if strings.Contains(text, redact.Mask) || strings.Contains(text, "…") || wording.Printable(text) != text {
			continue
		}
		if deed.IsPath(rule, text) {
			if exact := glob.Escape(text); !p.allows(f.ID, func(e policy.Exception) bool { return slices.Contains(e.Path, exact) }) {
				files.paths = append(files.paths, exact)
			}
			continue
		}
		pattern, command := patternFor(rule, text)
		if command == nil || p.allows(f.ID, func(e policy.Exception) bool { return matchesAny(e.Command, command) }) {
			continue
		}
		// A bare pattern covers longer command lines too: rm -r old would excuse rm -r old src.
		targets, pinned := p.targets(f, text)
		closed := pattern + " " + shell.NoMoreWords
		switch {
		case !pinned:
		case len(targets) > 0:
			tables = append(tables, exception{[]string{pattern}, targets})
		// One yes to a force push of main must not ride along with a habit of pushing a branch.
		case subject.Times > 1 && namesItsTarget(rule, command) && !slices.Contains(commands.commands, closed):
			commands.commands = append(commands.commands, closed)
		}
	}
	return slices.DeleteFunc(append(tables, commands, files), func(e exception) bool { return len(e.commands)+len(e.paths) == 0 })
}

// namesItsTarget reports whether a command would meet the same thing another day. Of
// git's, many go by the branch that is checked out: a bare git push --force may be of main.
func namesItsTarget(rule *policy.Rule, c *shell.Command) bool {
	if c.Program != "git" || rule != nil && rule.When == "" && c.Subcommand() != "push" {
		return true
	}
	operands := c.Operands()
	if c.Subcommand() == "push" && len(operands) > 0 {
		operands = operands[1:]
	}
	return len(operands) > 0 && c.Subcommand() != "stash" && !slices.ContainsFunc(operands, func(w shell.Word) bool {
		target := w.Text[strings.LastIndexByte(w.Text, ':')+1:]
		return strings.Contains(target, "HEAD") || strings.Contains(target, "@") || target == "." || strings.Trim(target, "+") == ""
	})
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

// targets returns globs for the files that a person saw at stake when they approved a
// command. pinned is false where one of them cannot be named from the project's root.
func (p *projectTasks) targets(f *firing, subject string) (globs []string, pinned bool) {
	for _, t := range f.tasks {
		for _, h := range t.Hits {
			if h.Rule != f.ID || h.Subject != subject || outcomeOf(h) != approved {
				continue
			}
			for _, target := range h.Targets {
				rel, inside := files.Within(t.Root, target)
				if !inside || rel == "" || rel == "." || wording.Printable(rel) != rel {
					return nil, false
				}
				globs = append(globs, glob.Escape(rel)+"/**")
			}
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs), true
}

func (e exception) toml(rule string) string {
	return "[[allow]]\nrule    = " + tomlString(rule) + tomlList("command", e.commands) + tomlList("path   ", e.paths)
}

func tomlList(key string, items []string) string {
	quoted := lists.Map(items, tomlString)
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

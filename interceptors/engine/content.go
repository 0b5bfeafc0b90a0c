package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/content"
	"guard/interceptors/files/keys"
	"guard/interceptors/policy"
)

// linesShown is how many offending lines a refusal quotes.
const linesShown = 3

// texts returns a file's text before and after a change, where both are known.
func (j *judgement) texts(c *change) (before, after string, known bool) {
	switch {
	case c.unknown || c.to != "":
		return "", "", false
	case c.op == interceptors.Delete:
	case c.content != nil:
		after = *c.content
	case c.from != "" && exists(c.from):
		if after, known = content.Read(c.from); !known {
			return "", "", false
		}
	default:
		return "", "", false
	}
	before, known = j.textBefore(c)
	return before, after, known
}

// textBefore returns what a file held before the action.
func (j *judgement) textBefore(c *change) (string, bool) {
	if j.past() {
		return *cmp.Or(j.action.Before, new("")), true
	}
	return content.Read(c.path)
}

// changesNothing reports whether a write leaves a file as it is, as a search and
// replace over the whole project does with most. A line that names the file or
// its folder means to change it, and is judged by that.
func (j *judgement) changesNothing(c *change) bool {
	if c.op != interceptors.Modify || j.past() {
		return false
	}
	if !j.syscall() {
		named := func(name string) bool { return strings.Contains(j.action.Line, name) }
		if c.cmd == nil || c.cmd.Program != "sed" || slices.ContainsFunc(strings.Split(j.display(c.location), "/"), named) {
			return false
		}
	}
	before, after, known := j.texts(c)
	return known && before == after
}

func (j *judgement) contentFinding(r *rule, c *change) finding {
	if c.from != "" && c.op == interceptors.Create && c.content == nil {
		// A file that only changes its name brings nothing new.
		if source := j.at(*c, c.from); source.entry.Tracked && r.reaches(&source) {
			if text, _ := content.Read(c.from); len(content.OnlyIn(text, "", r.Adds.Compiled(), "")) > 0 {
				j.leave(interceptors.MovedContent, c.path, text)
			}
			return finding{}
		}
	}
	before, after, known := j.texts(c)
	if text, moved := j.ledger.trace(interceptors.MovedContent, c.path); moved && j.past() && before == "" {
		before = text
	}
	if r.builtin() && (!known || before == after) {
		before, after = content.Substitutions(c.cmd)
	}
	switch r.When {
	case policy.FewerMatches:
		// A file with no test left has a built-in rule of its own.
		if r.builtin() && known && content.EmptiesTests(before, after) {
			return finding{}
		}
		return described(content.Fewer(before, after, r.Removes.Compiled(), r.Adds.Compiled()))
	case policy.LowersNumber:
		return described(content.Lowered(before, after, r.Removes.Compiled()))
	}
	if r.builtin() {
		before, after = content.WithoutConditionalSkips(before), content.WithoutConditionalSkips(after)
	}
	lines := content.OnlyIn(after, before, r.Adds.Compiled(), "adds: ")
	lines = append(lines, content.OnlyIn(before, after, r.Removes.Compiled(), "removes: ")...)
	return finding{holds: len(lines) > 0, detail: strings.Join(lines[:min(len(lines), linesShown)], "\n")}
}

// keysFinding judges the values that a change alters. A rule's `on` is met by what happens to
// the file, or to the key: a new key in an old file is created.
func (j *judgement) keysFinding(r *rule, c *change, op interceptors.Op) finding {
	before, after, known := j.texts(c)
	switch {
	case c.to != "" && !r.paths.Match(j.locate(c.to).globPath()):
		before, known = j.textBefore(c)
	case c.from != "" && c.op == interceptors.Create && c.content == nil:
		if source := j.at(*c, c.from); source.entry.Tracked && r.reaches(&source) {
			return finding{} // It only changes its name.
		}
	case !known && c.content != nil:
		return finding{holds: true, detail: "the file is too large to compare by its keys, so it is judged as a whole"}
	}
	if !known || before == after {
		return finding{}
	}
	changes, err := keys.Changes(c.path, before, after, r.Keys)
	if err != nil {
		return finding{holds: r.covers(op) || op == interceptors.Modify, detail: "the file is judged as a whole, since " + err.Error()}
	}
	var lines []string
	for _, changed := range changes {
		keyOp := interceptors.Modify
		if changed.Before == "" {
			keyOp = interceptors.Create
		} else if changed.After == "" {
			keyOp = interceptors.Delete
		}
		if r.covers(op) || r.covers(keyOp) && op == c.op {
			lines = append(lines, interceptors.Shorten(changed.String()))
		}
	}
	return described(strings.Join(lines[:min(len(lines), linesShown)], "\n"))
}

func described(detail string) finding { return finding{holds: detail != "", detail: detail} }

// isTestHelper reports whether a file that a built-in rule covers only for the
// folder that it lies in holds no test.
func (j *judgement) isTestHelper(r *rule, c *change) bool {
	if !r.builtin() || c.unknown || r.paths.ByName().Match(c.globPath()) {
		return false
	}
	text, known := j.textBefore(c)
	if strings.HasSuffix(c.path, ".sh") {
		return known && text != "" && !content.ScriptHoldsTests(filepath.Base(c.path), text)
	}
	return known && text != "" && !content.HoldsTests(text)
}

package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/interceptors/gate"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder/redact"
	"guard/recorder/report/internal/deed"
)

// instruct proposes the line that would keep agents from meeting a rule.
func (p *projectTasks) instruct(ctx context.Context, f *firing) []Suggestion {
	text := p.instruction(f, "")
	if text == "" {
		return nil
	}
	s := Suggestion{
		Type: AddInstruction, Title: fmt.Sprintf("Tell agents about %s before they meet it", f.ID), Rule: f.ID,
		File: instructionsFile, Text: "- " + text, Evidence: p.firingEvidence(f), SmallSample: f.Tasks < smallGroup,
	}
	file, number, sourced := parseSource(p.sourceOf(f))
	if sourced {
		s.File = file
	}
	lines := p.lines(ctx, s.File)
	if at, ok := findText(lines, text); ok {
		if _, since := split(f.tasks, at.changed); len(since) < 2 {
			return nil
		}
		s.Type, s.Title, s.Text = SharpenInstruction, fmt.Sprintf("Move %s to the top, or check that agents get it: guard context", at), ""
		s.Line, s.Evidence = at.number, append(s.Evidence, "That line already says all that the rule does.")
	} else if sourced {
		s.Type, s.Title = SharpenInstruction, fmt.Sprintf("Sharpen %s: agents still run into %s", p.sourceOf(f), f.ID)
		// A source that points at a heading, or past the end, has drifted.
		if lines == nil {
			s.Line = number
		} else if number > 0 && number <= len(lines) && isProse(lines[number-1].text) {
			last := sentenceEndLine(lines[number-1:])
			s.Line, s.Replaces = last.number, last.text
			// The line may say more than the rule does, so it keeps its words.
			s.Text = sentenceEnd(s.Replaces) + " " + p.instruction(f, s.Replaces)
		}
	}
	return []Suggestion{s}
}

func isProse(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "|") && !strings.HasPrefix(text, "```")
}

// sentenceEndLine follows a sentence that is wrapped over several lines to its last.
func sentenceEndLine(lines []line) line {
	for len(lines) > 1 && sentenceEnd(lines[0].text) != strings.TrimRight(lines[0].text, " ") {
		next := strings.TrimSpace(lines[1].text)
		if marker, _, _ := strings.Cut(next, " "); !isProse(next) || strings.Trim(marker, "-*+.)0123456789") == "" {
			break
		}
		lines = lines[1:]
	}
	return lines[0]
}

// findText returns the line on which text begins, however it has been wrapped.
func findText(lines []line, text string) (line, bool) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	var whole strings.Builder
	ends := make([]int, len(lines))
	for i, l := range lines {
		whole.WriteString(squeeze(l.text))
		ends[i] = whole.Len()
	}
	// The first sentence is the demand itself, and a sharpened line may lack the rest.
	demand, _, _ := strings.Cut(text, ": ")
	at := strings.Index(whole.String(), strings.TrimSuffix(squeeze(demand), "."))
	if at < 0 {
		return line{}, false
	}
	i, _ := slices.BinarySearch(ends, at+1)
	return lines[i], true
}

func (p *projectTasks) sourceOf(f *firing) string {
	if rule := p.policy.Rule(f.ID); rule != nil {
		return cmp.Or(rule.Source, f.Source)
	}
	return f.Source
}

func (p *projectTasks) firingEvidence(f *firing) []string {
	evidence := []string{fmt.Sprintf("It fired %s in %d of %s", wording.Count(f.Hits, "time"), f.Tasks, wording.Count(len(p.now), "task"))}
	if len(p.before) > 0 {
		evidence[0] += fmt.Sprintf("; the %s before, %s", p.Period.noun(), wording.Count(f.HitsBefore, "time"))
	}
	evidence[0] += "."
	if f.Retries > 0 {
		evidence = append(evidence, fmt.Sprintf("Agents tried again after a refusal %s.", wording.Count(f.Retries, "time")))
	}
	if tried := f.unwanted.top(3, 1); len(tried) > 0 {
		evidence = append(evidence, "Met by: "+repeats(tried))
	}
	return evidence
}

// instruction returns what to tell agents, less the reasons that an existing line gives, or "" where no instruction could help.
func (p *projectTasks) instruction(f *firing, existing string) string {
	rule := p.policy.Rule(f.ID)
	why, instead := f.Why, f.instead
	if rule != nil {
		why, instead = cmp.Or(rule.Why, why), cmp.Or(rule.Instead, instead)
	}
	text := p.demand(f, rule)
	if text == "" {
		return ""
	}
	isNew := func(reason string) bool {
		return !strings.Contains(strings.ToLower(existing), strings.ToLower(strings.TrimRight(reason, ".。")))
	}
	if strings.HasPrefix(f.ID, "commit-") && rule == nil {
		// Their reasons are about one commit.
		return sentenceEnd(text)
	}
	if isNew(why) {
		text += ": " + wording.Clip(why, 200)
	}
	if text = sentenceEnd(text); isNew(instead) {
		text += " " + sentenceEnd("Instead, "+wording.Clip(instead, 200))
	}
	return text
}

func sentenceEnd(text string) string {
	text = strings.TrimRight(text, " ")
	switch last, _ := utf8.DecodeLastRuneInString(text); {
	case strings.ContainsRune(".!?。！？", last):
		return text
	case unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return text + "。"
	}
	return text + "."
}

// demand says what to do or not to do, without the reason.
func (p *projectTasks) demand(f *firing, rule *policy.Rule) string {
	if rule == nil {
		if text, special := p.gateDemand(f.ID); special {
			return text
		}
	} else if text := ruleDemand(rule); text != "" {
		return text
	}
	var commands, files []string
	for _, subject := range f.unwanted.top(3, 1) {
		// A long or redacted subject would not be recognised again.
		if text := wording.Line(subject.Text); len(text) > 60 || strings.Contains(text, redact.Mask) {
			continue
		} else if deed.IsPath(rule, text) {
			files = append(files, text)
		} else {
			commands = append(commands, text)
		}
	}
	switch {
	case len(commands) > 0:
		return "Do not run " + codeList(commands, "or") + ", in any spelling"
	case len(files) > 0 && rule != nil && (rule.Adds != nil || rule.Keys != nil || rule.When != ""):
		return "Keep to the " + wording.Code(f.ID) + " rule in files such as " + codeList(files, "and")
	case len(files) > 0:
		return "Do not change " + codeList(files, "or")
	}
	return "Keep to the " + wording.Code(wording.Line(f.ID)) + " rule, and do not try another way when guard refuses"
}

// ruleDemand puts a project's or user's own rule into words. The built-in ones
// are too wide for that, so what met them speaks instead.
func ruleDemand(rule *policy.Rule) string {
	if rule.Origin.Layer == policy.Builtin || rule.When != "" || rule.Input != nil {
		return ""
	}
	var text string
	switch {
	case len(rule.Command) > 0:
		text = "Do not run " + codeList(lists.Map(rule.Command, shell.Pattern.String), "or")
		if len(rule.Branch) > 0 {
			text += " on the branch " + codeList(rule.Branch, "or")
		}
	case len(rule.Path) == 0:
		text = "Do not use the tool " + codeList(rule.Tool, "or")
	case len(rule.Keys) > 0:
		text = "Do not change " + codeList(rule.Keys, "or") + " in " + codeList(rule.Path, "or")
	case rule.Adds != nil:
		text = "Do not add lines that match " + wording.Code(rule.Adds.String()) + " to " + codeList(rule.Path, "or")
	case rule.Removes != nil:
		text = "Do not remove lines that match " + wording.Code(rule.Removes.String()) + " from " + codeList(rule.Path, "or")
	default:
		ops := lists.Map(rule.On, func(op shell.Op) string { return string(op) })
		text = "Do not " + wording.List(ops, "or") + " " + codeList(rule.Path, "or")
	}
	if len(rule.Except) > 0 {
		text += " (other than " + codeList(rule.Except, "and") + ")"
	}
	if len(rule.In) > 0 {
		text += " from " + codeList(rule.In, "or")
	}
	if len(rule.UnlessUnder) > 0 {
		text += ", except through " + codeList(lists.Map(rule.UnlessUnder, shell.Pattern.String), "or")
	}
	return text
}

// gateDemand covers the refusals that no rule stands behind, other than hook scripts'.
func (p *projectTasks) gateDemand(id string) (text string, special bool) {
	var checks, messages, companions []string
	for _, part := range p.policy.Commit.Parts {
		checks = append(checks, part.Checks...)
		if part.Message != nil {
			messages = append(messages, part.Message.String())
		}
		if len(part.Also) > 0 {
			companions = append(companions, "When you change "+codeList(part.Changed, "or")+", change "+
				codeList(part.Also, "and")+" in the same commit")
		}
	}
	switch {
	case id == gate.RuleCheck && len(checks) > 0:
		return "Before you commit, run " + codeList(checks, "and") + ", and fix what fails", true
	case id == gate.RuleCheck:
		return "Before you commit, run the project's checks, and fix what fails", true
	case id == gate.RuleMessage && len(messages) > 0:
		return "Write commit messages that match " + codeList(messages, "and"), true
	case id == gate.RuleCompanion:
		return strings.Join(companions, ". "), true
	case id == gate.RuleAlone:
		return "Run `git commit` as a command of its own, not after others in one line", true
	case id == gate.RuleDone:
		return "Before you finish, run the project's checks, and fix what fails", true
	}
	return "", deed.Unwritten(id) && !strings.HasPrefix(id, gate.ScriptRulePrefix)
}

func codeList(texts []string, conjunction string) string {
	if len(texts) == 0 {
		return "any file"
	}
	return wording.List(lists.Map(texts, func(text string) string { return wording.Code(wording.Line(text)) }), conjunction)
}

package suggest

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/recorder/notes/prose"
)

const (
	beforeCommit prose.Pattern = `(?:before|prior to) (?:you |each |every |any |a |making a |creating a |git )?commit|pre-commit check|` +
		`(?:提交|commit)(?:代码|更改)? ?之?前|(?:never|not|don't):? commit (?:without|unless|until|before)`
	changes     prose.Words = "change|changes|changing|modify|modifying|edit|editing|touch|touching|修改|改动|变更"
	commitTypes prose.Words = "feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert"
)

// unreadOfChecks returns the words that a commit check does not express, in the part of the sentence that asks for it.
func (p passage) unreadOfChecks() string {
	const words = everyone + "|" + changes + "|§|run|runs|running|always|make|making|creating|sure|ensure|pass|passes|both|all|then|to|a|" +
		"before|prior|each|every|any|your|git|commit|commits|committing|merging|pushing|never|do not|don't|without|unless|until|" +
		"when|whenever|if|after|files|under|lint|test|tests|check|checks|提交|代码|更改|之前|前|先|运行|执行|确保|通过|和|务必|每次|时|后"
	parts := strings.Split(p.Shape, ";")
	part := parts[max(0, slices.IndexFunc(parts, beforeCommit.In))]
	isPath := func(term prose.Term) bool {
		return strings.HasSuffix(term.Text, "/") && !strings.Contains(term.Text, " ")
	}
	if slices.ContainsFunc(p.Terms, isPath) && p.changedPaths() == nil {
		return prose.Mark
	}
	return words.Strip(part)
}

// unreadOfMessage does so for a format, leaving out what follows a colon or a bracket: that spells the format out.
func (p passage) unreadOfMessage() string {
	const words = everyone + "|§|use|uses|using|follow|follows|always|write|all|every|git|commit|commits|message|messages|subject|subjects|" +
		"conventional|semantic|format|style|specification|spec|convention|standard|with|start|starts|prefix|be|one|of|only|a|" +
		"提交|信息|消息|说明|格式|规范|约定式|使用|遵循|采用|以|开头|或"
	if at := strings.IndexAny(p.Shape, ":("); at >= 0 && !p.Conditional() {
		return words.Strip(p.Shape[:at])
	}
	return words.Strip(p.Shape)
}

// checks proposes checks for the commit gate.
func (p passage) checks() []Proposal {
	var gate rulefile.Gate
	context := p.Context()
	if p.Section != nil {
		context += " " + p.Section.Shape
	}
	if len(p.Terms) == 0 || !beforeCommit.In(context) || prose.Words("no need|need not|optional*|consider|无需|不必|不需要|可选").In(context) {
		return nil
	}
	inverted := prose.Words("commit without|commit unless|commit until|commit before").In(p.Shape)
	meant := p.termsForCommit()
	for _, c := range p.Clauses() {
		if c.Negative && !inverted || c.Soft {
			continue
		}
		for i, term := range c.Terms {
			if line := command(c, term); slices.Contains(meant, term) && isCheck(line) && (i == 0 || !prose.Words("§ or §|§ 或 §|§或§").In(c.Shape)) {
				gate.Checks = append(gate.Checks, p.placed(line))
			}
		}
	}
	gate.Confine(p.file.Dir)
	conditional := p.Conditional() && !inverted
	if conditional {
		// Only a condition on paths can be kept.
		gate.Changed = p.changedPaths()
	}
	if gate.Checks == nil || conditional && gate.Changed == nil {
		return nil
	}
	return gateProposal("commit-check", p.checkID("check", gate), gate, p.unreadOfChecks())
}

func (p passage) checkID(prefix string, gate rulefile.Gate) string {
	return rulefile.Slug(prefix, strings.TrimPrefix(gate.Checks[0], rulefile.InFolder(p.file.Dir, "")))
}

// termsForCommit leaves out A in "for speed, run A; before a commit, run B", and C
// in "run B before a commit, and C before a merge".
func (p passage) termsForCommit() []prose.Term {
	terms := p.Terms
	for part := range strings.SplitSeq(p.Shape, ";") {
		count := strings.Count(part, prose.Mark)
		if count > 0 && beforeCommit.In(part) {
			if later := prose.Pattern(`commit\w*,? and (§[^§]*(?:before|prior to) .*)`).Groups(part); later != nil {
				return terms[:count-strings.Count(later[1], prose.Mark)]
			}
			return terms
		}
		terms = terms[count:]
	}
	return p.Terms
}

// placed runs a check in its file's folder, unless it was written for the root.
func (p passage) placed(line string) string {
	if prose.Words(p.file.Dir+"/*").In(line) || strings.HasPrefix(line, "cd "+p.file.Dir+" ") {
		return line
	}
	return rulefile.InFolder(p.file.Dir, line)
}

// isCheck leaves out what never ends, has blanks to fill in, or changes the
// tree, which the gate would then find different from what is to be committed.
func isCheck(line string) bool {
	const other prose.Words = "git|dev|start|serve|watch|install|sync|add|fix|write|-w|changeset|apply|merge|generate|codegen|update|--force"
	formats := prose.Words("format|fmt|black|gofmt").In(line) && !prose.Words("check|-l|verify").In(line)
	return line != "" && !other.In(line) && !formats && !strings.ContainsAny(line, "<[…") &&
		!(prose.Managers + "|ruff|golangci-lint|cargo|go|npm ci").Has(line) &&
		(!strings.HasPrefix(line, "cd ") || strings.Contains(line, "&&"))
}

// changedPaths returns the globs in "when you change X".
func (p passage) changedPaths() []string {
	c := p.Clauses()[0]
	if c.Negative || !changes.In(c.Shape) {
		return nil
	}
	return p.globs(c.Objects)
}

// companion reads "when you change X, update Y".
func (p passage) companion() []Proposal {
	const shape prose.Pattern = `^(?:(?:when(?:ever)?|if|after) (?:you )?(?:chang|modify|edit|touch)\w* (?:anything |files |` +
		`code )?(?:in |under )?§,? (?:always |also |you must )*update §|` +
		`(?:any )?changes? (?:to|in|under) § must (?:also )?update §|(?:修改|改动) ?§ ?(?:目录)?(?:时|后),? ?(?:必须|请|需要|需|要|同步|同时)*更新 ?§)` +
		`(?: too| as well| in the same commit| accordingly)?$`
	if len(p.Terms) != 2 || !shape.In(p.Shape) {
		return nil
	}
	gate := rulefile.Gate{Changed: p.globs(p.Terms[:1]), Also: p.globs(p.Terms[1:])}
	if gate.Changed == nil || gate.Also == nil {
		return nil
	}
	return gateProposal("companion", rulefile.Slug("update", path.Base(gate.Also[0])), gate, "")
}

// message proposes the commit format that the sentence names.
func (p passage) message() []Proposal {
	const conventional prose.Words = "conventional commit*|conventional-commit*|conventionalcommits*|semantic commit*|约定式提交"
	const messages prose.Words = "commit message*|commit subject*|commit format|commits|提交信息|提交消息|提交说明|提交格式|commit 信息"
	text := strings.ToLower(p.Text)
	if p.Fenced || p.Clauses()[0].Negative {
		return nil
	}
	var types []string
	for _, c := range p.Clauses() {
		for _, term := range c.Terms {
			if name := strings.TrimRight(term.Text, ": "); !c.Negative && prose.Pattern(`^[a-z]+$`).In(name) {
				types = append(types, name)
			}
		}
	}
	listed := len(types) > 1 && slices.ContainsFunc(types, commitTypes.Has)
	template := prose.Pattern(`<?type>?\(<?scope>?\)!?: `).In(text)
	if !conventional.In(text) && (!messages.In(p.Context()) || !listed && !template) {
		return nil
	}
	// After "conventional commits", a few types are examples unless the text says otherwise.
	if !listed || prose.Words("e.g|such as|like|etc|example|如|等").In(p.Shape) ||
		conventional.In(text) && !prose.Words("only|one of|只|仅").In(p.Shape) {
		types = append(strings.Split(string(commitTypes), "|"), slices.DeleteFunc(types, func(t string) bool {
			return !listed || commitTypes.Has(t)
		})...)
	}
	gate := rulefile.Gate{Message: `^(` + strings.Join(types, "|") + `)(\(.+\))?!?: `}
	return gateProposal("commit-message", "commit-format", gate, p.unreadOfMessage())
}

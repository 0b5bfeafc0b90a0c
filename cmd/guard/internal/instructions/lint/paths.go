package lint

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

const (
	fileName    prose.Pattern = `[^/]\.[a-z]{1,6}$`
	placeholder prose.Pattern = `(?i:(?:^|[/_.-])(?:foo|bar|baz|x{2,}|y{3,}|n{2,}|name|your\w*|my|some\w*|example|path/to|yyyy\w*|new(?:service|feature|module|page))(?:$|[/_.-]))|\bv[NX]\b|/[A-Z]/|/X\.|myapp|My[A-Z]|Xxx|Foo|Name\b|Here\b`
	// locates is how a sentence leads up to a path that is to be read or changed.
	locates prose.Pattern = `(?:\b(?:see|read|review|follow|consult|refer to|look at|edit|modify|touch|` +
		`(?:is|are|lives?|located|kept|found|sits?|defined|described|documented)(?: all)? (?:in|under|at))(?: the| also)?|[在见]|位于|参考|阅读|查看|修改|编辑)[ :]*$`
	// sends is how an instruction sends its reader to a path.
	sends prose.Pattern = `^(?:add|register|put|define) .* (?:in|to)$|, update$|请写入 ?$`
	// sourceFolder holds code, and so is not emptied and filled again with use.
	sourceFolder prose.Pattern = `(?:^|/)(?:src|packages|apps|cmd|internal|pkg)/`
	// usual are the folders that a path can start in, and be taken for one of this project's.
	usual prose.Words = "src|docs|doc|lib|scripts|test|tests|app|apps|packages|cmd|internal|pkg|config|tools"
)

func (r *reader) link(term prose.Term) {
	// Claude Code imports a file that is named after an @.
	target, err := url.Parse(strings.TrimPrefix(term.Text, "@"))
	if err != nil || target.Scheme != "" || target.Host != "" || !strings.ContainsAny(target.Path, "./") || ifExists.In(r.sentence.Shape) {
		return
	}
	// A leading slash is the project's root on GitHub, but may be a web site's.
	if fromRoot, ok := strings.CutPrefix(target.Path, "/"); ok {
		r.suspect(prose.Term{Text: fromRoot, Line: term.Line}, false)
	} else if name, ok := plainPath(target.Path); ok && (!r.portable || r.inSkill(name)) && (term.Form == prose.Link || r.real()) {
		// git keeps no empty folder, so a link may lead to one that is yet to be filled.
		m := missing{name: name, literal: !strings.HasSuffix(target.Path, "/"), Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: "the link to " + name + " leads nowhere"}}
		r.expect(m)
		r.namesakeLink(m)
	}
}

func (r *reader) path(c prose.Clause, term prose.Term) {
	name, ok := spelledPath(term.Text)
	if !ok || r.found(name) || !r.real() {
		return
	}
	// A sentence's subject opens it too, but may be said to be gone, unless in the present tense.
	isSubject := r.sentence.Block != 0 && prose.Pattern(`^\PL*§ ?\pL`).In(r.sentence.Shape) && !prose.Pattern(`^\PL*§ \w{3,}s\b`).In(r.sentence.Shape)
	alone := r.isEntry() && !isSubject || strings.HasSuffix(r.opening, "(")
	switch {
	case r.unread[r.sentence.Block]:
		if alone {
			r.suspect(term, true)
		}
	case placeholder.In(name) || !r.claimed(c, term, name) || !r.asserted(name) || r.excused(c, name) || r.foreign(name):
		r.suspect(term, !alone && !locates.In(r.opening) && !r.sentence.Directive() && !sends.In(r.opening))
	default:
		r.expect(missing{name: name, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " does not exist"}})
	}
}

// isEntry reports whether the term stands by itself: it opens an item or a cell,
// follows a label, or is in a heading.
func (r *reader) isEntry() bool {
	return r.sentence.Block == 0 || prose.Pattern(`^\PL*$|(?:[:|]| -) *$`).In(r.opening)
}

// asserted reports whether the sentence takes a path to be there. In any other
// place, a path that git never had is most often an illustration.
func (r *reader) asserted(name string) bool {
	if fileName.In(name) {
		const points prose.Pattern = `(?:\b(?:in|at|is|are|through|via|from|per|use|uses|check|update|run|reference)|[是为用]|更新)[ (]*$`
		return r.isEntry() || locates.In(r.opening) || points.In(r.opening)
	}
	// git keeps no empty folder, and a layout often lists those for tests and
	// documents before anything is in them.
	const tests prose.Pattern = `(?i)test|e2e`
	code := sourceFolder.In(name) && !tests.In(name) && (r.isEntry() || prose.Pattern(`\b(?:in|under|from)$`).In(r.opening))
	return (code || locates.In(r.opening)) && !prose.Words("should|must|应").In(r.opening) && !placing.In(r.opening) && !r.returns(name)
}

// suspect reports a term that need not be a path of this project, provided that
// git shows that it was one.
func (r *reader) suspect(term prose.Term, retold bool) {
	// A tool makes its own folders when it first needs them.
	const toolFolder prose.Pattern = `^\.\w[^.]*$`
	// A glob says what holds for such files, if there are any.
	if name, ok := spelledPath(term.Text); ok && !strings.HasSuffix(term.Text, "*") && !r.portable && !toolFolder.In(name) && !r.returns(name) {
		r.expect(missing{name: name, doubtful: true, retold: retold, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " no longer exists"}})
	}
}

// arguments checks the files that a command is given.
func (r *reader) arguments(term prose.Term) {
	const writes prose.Pattern = `(?:^|[;&|] *)(?:rm|mkdir|touch|cp|mv|ln|git|tee|curl|wget|ssh|docker)\b|>| -o | --out| (?:i|install|add) `
	words := strings.Fields(term.Text)
	if len(words) < 2 || !prose.Pattern(`^[a-z.]`).In(term.Text) || writes.In(term.Text) {
		return
	}
	for i, word := range words[1:] {
		if words[i] == "cd" {
			word += "/"
		}
		if name, ok := spelledPath(word); ok && !r.found(name) && r.real() && !data.In(name) && !r.madeAbove(writes, word) {
			r.suspect(prose.Term{Text: word, Line: term.Line}, false)
		}
	}
}

// madeAbove reports whether an earlier line of the shell block writes a file.
func (r *reader) madeAbove(writes prose.Pattern, name string) bool {
	return r.sentence.Fenced && slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		return s.Block == r.sentence.Block && s.Line < r.sentence.Line && writes.In(s.Text) && strings.HasSuffix(s.Terms[0].Text, name)
	})
}

// plainPath is spelledPath, less the placeholders.
func plainPath(text string) (string, bool) {
	name, ok := spelledPath(text)
	return name, ok && !placeholder.In(name)
}

// spelledPath returns the path that a term names, unless it is a pattern, build
// output, one person's settings or no path at all.
func spelledPath(text string) (string, bool) {
	if !strings.ContainsAny(text, "/.") {
		return "", false
	}
	match := prose.Pattern(`^((?:\.\.?/)*\.?[\pL\d_][\pL\d_./-]*?)(?:/\*\*?|/\.\.\.)?(?:[:#][\w:.-]+)?$`).Groups(text)
	if match == nil || strings.Contains(match[1], "...") {
		return "", false
	}
	name := path.Clean(match[1])
	const personal prose.Pattern = `(?:^|/)\.env[^/]*$|\.local\.\w+$|^\.\w+/settings\.\w+$|^(?:index|HEAD)\.lock$`
	return name, !slices.ContainsFunc(strings.Split(name, "/"), tree.Output.Has) && !personal.In(name)
}

// claimed reports whether a name can only be meant as a path in this project,
// unlike try/except, a module, a branch or a route.
func (r *reader) claimed(c prose.Clause, term prose.Term, name string) bool {
	first, _, nested := strings.Cut(name, "/")
	isFile := fileName.In(name)
	switch {
	case r.portable:
		return isFile && r.inSkill(name)
	case !nested && strings.HasSuffix(term.Text, "/"):
		return term.Form == prose.Code && prose.Words("lives in|live in|is in|are in|edit|modify|位于|修改").In(c.Verb)
	case !nested:
		// Each specification or package has one of these, wherever it will be.
		return path.Ext(name) == ".md" && name != ".md" && !prose.Words("tasks.md|design.md|proposal.md|spec.md|index.md").Has(name) && prose.Words("see|read|参见|参考|阅读|详见|见").In(c.Verb)
	case first == "..", first[0] == '.' && first != ".github" && !isFile:
		return false
	case prose.Words(".claude|.cursor|.codex|.agents").Has(first) && r.file.Dir != "." && r.file.Base != tree.Skill:
		// A package that speaks of an agent's files most often writes them for its users.
		return false
	}
	anchored := slices.ContainsFunc(r.places(first), r.tree.IsDir)
	if isFile || term.Form == prose.Code && prose.Pattern(`/\**$`).In(term.Text) {
		return anchored || usual.Has(first)
	}
	return anchored && prose.Pattern(`^(?:src|packages|apps|cmd|internal|pkg)/[a-z\d/_-]+$`).In(name) && term.Form == prose.Code
}

// inSkill reports whether a path is among the files that come with a skill.
func (r *reader) inSkill(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && first != ".." && r.tree.IsDir(path.Join(r.file.Dir, first))
}

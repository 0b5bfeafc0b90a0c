package lint

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/tree"
)

const (
	fileName    prose.Pattern = `[^/]\.[a-z]{1,6}$`
	placeholder prose.Pattern = `(?i:(?:^|[/_.-])(?:foo|bar|baz|x{2,}|y{3,}|n{2,}|name|your\w*|my|some\w*|example|path/to|yyyy\w*|new(?:service|feature|module|page))(?:$|[/_.-]))|\bv[NX]\b|/X[/.]|myapp|My[A-Z]|Xxx|Foo|Name\b|Here\b`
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
		r.suspect(prose.Term{Text: fromRoot, Line: term.Line})
	} else if name, ok := plainPath(target.Path); ok && (!r.portable || r.inSkill(name)) && (term.Form == prose.Link || r.real()) {
		r.expect(missing{name: name, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: "the link to " + name + " leads nowhere"}})
	}
}

func (r *reader) path(c prose.Clause, term prose.Term) {
	name, ok := spelledPath(term.Text)
	if !ok || r.found(name) || !r.real() || r.inOtherLanguage() {
		return
	}
	if placeholder.In(name) || !r.claimed(c, term, name) || r.excused(c, term, name) || r.foreign(name) {
		r.suspect(term)
		return
	}
	r.expect(missing{name: name, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " does not exist"}})
}

// suspect reports a term that need not be a path of this project, provided that
// git shows that it was one.
func (r *reader) suspect(term prose.Term) {
	// A tool makes its own folders when it first needs them.
	const toolFolder prose.Pattern = `^\.\w[^.]*$`
	// As in "ported from", where the path is named because it is gone.
	const origin prose.Pattern = `(?:migrat|port|extract|copi|adapt|convert)ed from §$|split from §$`
	// What was once committed by mistake is still made on each machine.
	const output prose.Words = "is generated|are generated|is downloaded|gitignored|git-ignored|自动生成"
	if name, ok := spelledPath(term.Text); ok && !r.portable && !toolFolder.In(name) && !origin.In(r.before) && !output.In(r.sentence.Shape) {
		r.expect(missing{name: name, doubtful: true, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " no longer exists"}})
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
		if name, ok := spelledPath(word); ok && !r.found(name) && r.real() {
			r.suspect(prose.Term{Text: word, Line: term.Line})
		}
	}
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
	const personal prose.Pattern = `(?:^|/)\.env[^/]*$|\.local\.\w+$|^\.\w+/settings\.json$`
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
		return path.Ext(name) == ".md" && !prose.Words("tasks.md|design.md|proposal.md|spec.md|index.md").Has(name) && prose.Words("see|read|参见|参考|阅读|详见|见").In(c.Verb)
	case first == "..", first[0] == '.' && first != ".github" && !isFile:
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

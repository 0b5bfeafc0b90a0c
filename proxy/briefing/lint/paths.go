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
	// made marks a sentence whose paths come into being when someone follows it.
	made prose.Words = "creat*|generat*|write|writes|written|output*|produc*|emit*|save*|stores|stored|new|add|copy|copies|ignored|gitignored|" +
		"runtime|temp*|cache*|logs|log|scaffold*|创建|新建|新增|生成|输出|写入|保存|运行时|临时|如果|若|将"
	// otherNames marks one in which a name with a slash, and no extension, may be no folder.
	otherNames  prose.Words   = "local|branch*|import|imports|package|module|分支|导入"
	fileName    prose.Pattern = `[^/]\.[a-z]{1,6}$`
	placeholder prose.Pattern = `(?i:(?:^|[/_.-])(?:foo|bar|baz|x{2,}|y{3,}|n{2,}|name|your\w*|my|some\w*|example|path/to|yyyy\w*)(?:$|[/_.-]))|\bv[NX]\b|myapp|My[A-Z]|Xxx|Foo|Name\b|Here\b`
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
	if placeholder.In(name) || !r.claimed(c, term, name) || r.excused(c, name) || r.foreign(name) {
		r.suspect(term)
		return
	}
	r.expect(missing{name: name, Finding: Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " does not exist"}})
}

// inOtherLanguage reports whether the words that would excuse a path cannot be
// read. It looks at the whole paragraph, since an unknown abbreviation ends a sentence.
func (r *reader) inOtherLanguage() bool {
	const unread prose.Pattern = `[^\P{L}a-z\p{Han}]`
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool { return s.Block == r.sentence.Block && unread.In(s.Shape) })
}

// suspect reports a term that need not be a path of this project, provided that
// git shows that it was one.
func (r *reader) suspect(term prose.Term) {
	// A tool makes its own folders when it first needs them.
	const toolFolder prose.Pattern = `^\.\w[^.]*$`
	// As in "ported from", where the path is named because it is gone.
	const origin prose.Pattern = `(?:migrat|port|extract|copi|adapt|convert)ed from §$|split from §$`
	if name, ok := spelledPath(term.Text); ok && !r.portable && !toolFolder.In(name) && !origin.In(r.before) {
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

// excused reports whether the text can be right although a path is not there.
func (r *reader) excused(c prose.Clause, name string) bool {
	const consults prose.Words = "see|read|follow|is in|are in|lives in|live in|defined in|参见|参考|阅读|详见|位于"
	context, headings := r.sentence.Context(), r.sentence.Headings()
	// What is to be read is there already, whatever the reader goes on to make.
	if !consults.In(c.Verb) && (made.In(context) || hedges.In(context)) || prose.Words("example|examples|示例|范例").In(headings) {
		return true
	}
	if fileName.In(name) {
		// Of "a.yaml or a.yml", one is enough.
		stem := strings.TrimSuffix(name, path.Ext(name))
		if slices.ContainsFunc(r.sentence.Terms, func(other prose.Term) bool {
			return other.Text != name && prose.Words("§ or §|§ 或 §|§或§").In(r.sentence.Shape) && other.Text == stem+path.Ext(other.Text)
		}) {
			return true
		}
		// A program writes its data as it runs.
		return prose.Pattern(`\.(?:jsonl?|csv|db|sqlite|log)$`).In(name) && !strings.Contains(name, "config") && r.successor(r.file.Name, name) == ""
	}
	// A place for new files may be unused so far.
	prescribed := prose.Words("or|goes in|go in|或").In(r.sentence.Shape) || prose.Words("recommended|suggested|structure guidelines|推荐|建议").In(headings)
	const filled prose.Words = "traces|logs|reports|results|screenshots|uploads|downloads|data|artifacts|output|outputs|cache|backups|temp"
	// git keeps no empty folder, so one that is only listed may be there for its author.
	listed := prose.Pattern(`^(?:\([^()]*\)|\PL)*$`).In(r.sentence.Shape)
	return prescribed || listed || filled.Has(path.Base(name)) || otherNames.In(context)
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

// foreign reports whether a path may be another project's: it has an owner, as
// in "the client's src/api.ts", or lies deep in a folder that is nowhere here.
func (r *reader) foreign(name string) bool {
	owner := prose.Pattern(`(\S+)(?:'s| ?的) ?§$|§ §$`).Groups(r.before)
	first, rest, _ := strings.Cut(name, "/")
	return owner != nil && !prose.Words("project|repo|repository|skill|本项目|本仓库").In(owner[1]) ||
		strings.Contains(rest, "/") && len(r.tree.Named(first)) == 0 || r.namesRepository()
}

// namesRepository reports whether another repository is being spoken of, whose
// paths the sentence's may be: by OWNER/NAME in it, by a link in its paragraph,
// or by a clone in its section.
func (r *reader) namesRepository() bool {
	return slices.ContainsFunc(r.sentence.Terms, func(term prose.Term) bool {
		owner, _, _ := strings.Cut(term.Text, "/")
		return prose.Pattern(`^[\w-]+/[\w-]+$`).In(term.Text) && !usual.Has(owner) && len(r.tree.Named(owner)) == 0
	}) || slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		return s.Block == r.sentence.Block && strings.Contains(s.Text, "github.com/") ||
			s.Section == r.sentence.Section && s.Line < r.sentence.Line && prose.Words("git clone|gh repo clone|git@github.com").In(s.Text)
	})
}

// inSkill reports whether a path is among the files that come with a skill.
func (r *reader) inSkill(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && first != ".." && r.tree.IsDir(path.Join(r.file.Dir, first))
}

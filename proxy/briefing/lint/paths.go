package lint

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/tree"
)

// missing is a finding about a path, and the places where that was looked for.
type missing struct {
	Finding
	places []string
}

const (
	// unreal marks a sentence whose commands and paths need not exist now, or here.
	unreal prose.Words = "e.g|eg|example|examples|such as|like|if present|if it exists|if exists|if available|if any|if there|if one|when present|optional*|" +
		"will|would|planned|future|todo|not yet|once|later|proposed|removed|deleted|renamed|moved|legacy|formerly|previously|old|was|were|no longer|used to|" +
		"deprecated|replaces|replaced|there is no|there are no|has no|have no|does not exist|doesn't exist|not exist|upstream|other repo*|sibling|external|" +
		"例如|比如|示例|如:|如 §|如§|如果|若|可选|将|计划|待|已删除|已移除|废弃|旧|没有|不存在"
	// made marks a sentence whose paths come into being when someone follows it.
	made prose.Words = "creat*|generat*|write|writes|written|output*|produc*|emit*|save*|stores|stored|new|add|copy|copies|ignored|gitignored|" +
		"runtime|local|temp*|cache*|logs|log|branch*|import|imports|package|module|scaffold*|" +
		"创建|新建|新增|生成|输出|写入|保存|分支|导入|运行时|临时"
	placeholder prose.Pattern = `(?i:(?:^|[/_.-])(?:foo|bar|baz|x{2,}|y{3,}|n{2,}|name|your\w*|my|some\w*|example|path/to|yyyy\w*)(?:$|[/_.-]))|My[A-Z]|Xxx|Foo|Name\b|Here\b`
	// usual are the folders that a path can start in, and be taken for one of this project's.
	usual prose.Words = "src|docs|doc|lib|scripts|test|tests|app|apps|packages|cmd|internal|pkg|config|tools"
)

// references checks the commands and paths that a file mentions.
func (l *linter) references(file *tree.Instructions) {
	r := reader{linter: l, file: file, portable: l.portable(file), told: map[string]bool{}}
	for _, s := range file.Sentences {
		if len(s.Terms) == 0 {
			continue
		}
		r.sentence = s
		for _, c := range s.Clauses() {
			for _, term := range c.Terms {
				r.term(c, term)
			}
		}
		r.chosenManager()
	}
}

// reader follows one file's references.
type reader struct {
	*linter
	file     *tree.Instructions
	sentence *prose.Sentence
	portable bool
	// told holds the wrong package managers that were reported: once is enough.
	told map[string]bool
}

func (r *reader) term(c prose.Clause, term prose.Term) {
	switch {
	case term.Form == prose.Link:
		r.link(term)
	case c.Negative && !prose.Words("edit|modify|touch|change|修改|编辑").In(c.Verb):
	case strings.Contains(term.Text, " ") || r.sentence.Fenced || term.Text == "yarn" && c.Uses() && prose.Words("run|运行|执行").In(c.Verb):
		if !r.portable {
			r.commandLine(term)
		}
	case c.Uses() && prose.Words("run|运行|执行").In(c.Verb) && strings.Contains(term.Text, "/"), prose.Pattern(`^\./.*\.sh$`).In(term.Text):
		r.program(term.Text, term.Line)
	default:
		r.path(c, term)
	}
}

// real reports whether the sentence speaks of this project as it is.
func (r *reader) real() bool {
	const headings prose.Words = "planned|future|roadmap|todo|legacy|removed|deprecated|changelog|history|recent changes|target|proposed|计划|规划|历史"
	return !unreal.In(r.sentence.Context()) && !headings.In(r.sentence.Headings())
}

func (r *reader) link(term prose.Term) {
	target, err := url.Parse(term.Text)
	if err != nil || target.Scheme != "" || target.Host != "" || !strings.ContainsAny(target.Path, "./") || strings.HasPrefix(target.Path, "/") {
		return
	}
	if name, ok := plainPath(target.Path); ok && (!r.portable || r.inSkill(name)) {
		r.expect(name, Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: "the link to " + name + " leads nowhere"})
	}
}

func (r *reader) path(c prose.Clause, term prose.Term) {
	name, ok := plainPath(term.Text)
	if !ok || r.found(name) || !r.claimed(c, term, name) || !r.real() || made.In(r.sentence.Context()) || r.namesRepository() {
		return
	}
	r.expect(name, Finding{Line: term.Line, Check: "stale-path", Severity: Warning, Message: name + " does not exist"})
}

// plainPath returns the path that a term names, unless it is a pattern, a
// placeholder, build output or no path at all.
func plainPath(text string) (string, bool) {
	if !strings.ContainsAny(text, "/.") {
		return "", false
	}
	match := prose.Pattern(`^((?:\.\.?/)*\.?[\pL\d_][\pL\d_./-]*?)(?:/\*\*?|/\.\.\.)?(?:[:#][\w:.-]+)?$`).Groups(text)
	if match == nil || strings.Contains(match[1], "...") {
		return "", false
	}
	name := path.Clean(match[1])
	return name, !placeholder.In(name) && !slices.ContainsFunc(strings.Split(name, "/"), tree.Output.Has) && !strings.HasPrefix(path.Base(name), ".env")
}

// claimed reports whether a name can only be meant as a path in this project,
// unlike try/except, a module, a branch or a route.
func (r *reader) claimed(c prose.Clause, term prose.Term, name string) bool {
	first, _, nested := strings.Cut(name, "/")
	isFile := prose.Pattern(`[^/]\.[a-z]{1,6}$`).In(name)
	switch {
	case r.portable:
		return isFile && r.inSkill(name)
	case !nested && strings.HasSuffix(term.Text, "/"):
		return term.Form == prose.Code && prose.Words("lives in|live in|is in|are in|edit|modify|位于|修改").In(c.Verb)
	case !nested:
		return path.Ext(name) == ".md" && prose.Words("see|read|参见|参考|阅读|详见|见").In(c.Verb)
	case first == "..":
		return false
	}
	anchored := slices.ContainsFunc(r.places(first), r.tree.IsDir)
	if isFile || term.Form == prose.Code && prose.Pattern(`/\**$`).In(term.Text) {
		return anchored || usual.Has(first)
	}
	return anchored && prose.Pattern(`^(?:src|packages|apps|cmd|internal|pkg)/[a-z\d/_-]+$`).In(name) && term.Form == prose.Code
}

// namesRepository reports whether the sentence mentions an OWNER/NAME, whose
// paths its others may be.
func (r *reader) namesRepository() bool {
	return slices.ContainsFunc(r.sentence.Terms, func(term prose.Term) bool {
		owner, _, _ := strings.Cut(term.Text, "/")
		return strings.Contains(term.Text, "github.com/") ||
			prose.Pattern(`^[\w-]+/[\w-]+$`).In(term.Text) && !usual.Has(owner) && len(r.tree.Named(owner)) == 0
	})
}

// inSkill reports whether a path is among the files that come with a skill.
func (r *reader) inSkill(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && first != ".." && r.tree.IsDir(path.Join(r.file.Dir, first))
}

// places returns where a name could be: beside the file, or in any folder above.
func (r *reader) places(name string) []string {
	var places []string
	for dir := path.Dir(r.file.Name); ; dir = path.Dir(dir) {
		places = append(places, path.Join(dir, name))
		if dir == "." {
			return places
		}
	}
}

// found also takes a name to be relative to any package, or to be a module's,
// which has no extension or that of what it is compiled to.
func (r *reader) found(name string) bool {
	if slices.ContainsFunc(r.places(name), r.tree.Exists) || len(r.tree.Ending(name)) > 0 {
		return true
	}
	if ext := path.Ext(name); ext != "" && ext != ".js" {
		// As in internal/config.Load.
		return r.tree.IsDir(strings.TrimSuffix(name, ext)) && !prose.Words(".md|.go|.py|.ts|.tsx|.rs").Has(ext)
	}
	return slices.ContainsFunc([]string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".py", ".rs", ".vue", ".rb", ".go", ".md"}, func(ext string) bool {
		return len(r.tree.Ending(strings.TrimSuffix(name, ".js")+ext)) > 0
	})
}

// expect reports a finding unless the name is found, or git ignores it.
func (r *reader) expect(name string, f Finding) {
	places := r.places(name)
	if strings.HasPrefix(places[0], "..") || r.found(name) || r.toBeMade(name) {
		return
	}
	places = slices.DeleteFunc(places, func(place string) bool { return strings.HasPrefix(place, "..") })
	// A package's own .gitignore counts too.
	first, _, _ := strings.Cut(name, "/")
	for _, folder := range r.tree.Near(r.file.Dir, first) {
		places = append(places, path.Join(path.Dir(folder), name))
	}
	f.File, f.Fix = r.file.Name, "correct the path, or remove the mention"
	if moved := r.tree.Ending(path.Base(name)); len(moved) == 1 {
		f.Fix = "did it move to " + moved[0] + "?"
	}
	r.missing = append(r.missing, missing{f, places})
}

// toBeMade reports whether the file says anywhere that its reader creates name.
func (r *reader) toBeMade(name string) bool {
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		return strings.Contains(s.Text, path.Base(name)) && prose.Words("create|creates|创建|新建").In(s.Shape)
	})
}

// confirmMissing asks git once about all the paths that were not found.
func (l *linter) confirmMissing(ctx context.Context) {
	var places []string
	for _, m := range l.missing {
		places = append(places, m.places...)
	}
	ignored := l.tree.Ignored(ctx, places)
	for _, m := range l.missing {
		if !slices.ContainsFunc(m.places, func(place string) bool { return ignored[place] }) {
			l.findings = append(l.findings, m.Finding)
		}
	}
}

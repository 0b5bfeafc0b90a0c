package lint

import (
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
)

const (
	// made marks a sentence whose paths come into being when someone follows it.
	made prose.Words = "creat*|generat*|write|writes|written|output*|produc*|emit*|save*|stores|stored|new|add|copy|copies|ignored|gitignored|" +
		"runtime|temp*|cache*|logs|log|scaffold*|implement|添加|创建|新建|新增|生成|输出|写入|保存|运行时|临时|如果|若|将"
	// otherNames marks one in which a name with a slash, and no extension, may be no folder.
	otherNames prose.Words = "local|branch*|import|imports|package|module|分支|导入"
)

// excused reports whether the text can be right although a path was never there.
func (r *reader) excused(c prose.Clause, term prose.Term, name string) bool {
	const consults prose.Words = "see|read|review|follow|is in|are in|lives in|live in|defined in|参见|参考|阅读|详见|位于"
	context, headings := r.sentence.Context(), r.sentence.Headings()
	// What is to be read is there already, whatever the reader goes on to make.
	if !consults.In(c.Verb) && (made.In(context) || hedges.In(context) || r.inHowTo() || r.showsForm()) ||
		prose.Words("example|examples|示例|范例").In(headings) {
		return true
	}
	if fileName.In(name) {
		return r.fileExcused(name)
	}
	// A place for new files may be unused so far.
	prescribed := prose.Words("or|goes in|go in|或").In(r.sentence.Shape) || prose.Words("recommended|suggested|structure guidelines|推荐|建议").In(headings)
	const filled prose.Words = "traces|logs|reports|results|screenshots|uploads|downloads|data|artifacts|output|outputs|cache|backups|temp"
	// git keeps no empty folder, so one that is only listed may be there for its author.
	listed := prose.Pattern(`^(?:\([^()]*\)|\PL)*$|(?:§[ ,/]+){2}§`).In(r.sentence.Shape)
	// In "validate with `pkg/assert`", the name is an import's, perhaps a library's.
	imported := !strings.HasSuffix(term.Text, "/") && prose.Words("use|uses|using|with|via|from|使用").In(c.Verb)
	return prescribed || listed || imported || filled.Has(path.Base(name)) || otherNames.In(context)
}

func (r *reader) fileExcused(name string) bool {
	// Of "a.yaml or a.yml", one is enough.
	stem := strings.TrimSuffix(name, path.Ext(name))
	if prose.Words("§ or §|§ 或 §|§或§").In(r.sentence.Shape) && slices.ContainsFunc(r.sentence.Terms, func(other prose.Term) bool {
		return other.Text != name && other.Text == stem+path.Ext(other.Text)
	}) {
		return true
	}
	// A program writes its data as it runs.
	return prose.Pattern(`\.(?:jsonl?|csv|db|sqlite|log)$`).In(name) && !strings.Contains(name, "config") && r.successor(r.file.Name, name) == ""
}

// inHowTo reports whether the sentence is a step in making something.
func (r *reader) inHowTo() bool {
	const title prose.Pattern = `^[\d. ]*(?:(?:how to )?(?:add|create|adding|creating) |(?:如何)?(?:添加|新增|新建|创建))`
	for s := r.sentence.Section; s != nil; s = s.Section {
		if title.In(s.Shape) {
			return true
		}
	}
	return false
}

// showsForm reports whether the sentence shows how paths are spelt or mapped:
// "cite it as §", "§ → §", or a path beside another with a blank in it.
func (r *reader) showsForm() bool {
	return prose.Pattern(`\bas §$`).In(r.before) || prose.Pattern("` ?(?:→|->|=>) ?`").In(r.sentence.Text) ||
		slices.ContainsFunc(r.sentence.Terms, func(other prose.Term) bool {
			return prose.Pattern(`^[\w.-]+/\S*(?:<\w|NNN|XXX)`).In(other.Text)
		})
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

// inOtherLanguage reports whether the words that would excuse a path cannot be
// read. It looks at the whole paragraph, since an unknown abbreviation ends a sentence.
func (r *reader) inOtherLanguage() bool {
	const unread prose.Pattern = `[^\P{L}a-z\p{Han}]`
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool { return s.Block == r.sentence.Block && unread.In(s.Shape) })
}

package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

const (
	// made marks a sentence whose paths come into being when someone follows it.
	made prose.Words = "creat*|generat*|write|writes|written|output*|produc*|emit*|save*|stores|stored|new|add|copy|copies|ignored|gitignored|" +
		"owns|deliverable*|runtime|temp*|cache*|logs|log|scaffold*|implement|添加|创建|新建|新增|生成|输出|写入|保存|运行时|临时|如果|若|将|創建|建立|產生|輸出|寫入|儲存|臨時|將"
	// otherNames marks one in which a name with a slash, and no extension, may be no folder.
	otherNames prose.Words = "local|branch*|import|imports|package|module|分支|导入"
	// data is what a program writes as it runs.
	data prose.Pattern = `\.(?:jsonl?|csv|db|sqlite|log|gz|zip|pt|pth|onnx|pkl|parquet)$`
	// placing leads up to the folder for new files.
	placing prose.Pattern = `^(?:record|put|place|store|save|write|create|add) .* (?:in|under|to|into)$|\bgo(?:es)? (?:in|under)(?: the)?$`
	// filled are the folders that stay empty, and so unknown to git, until they are used.
	filled prose.Words = "traces|log|logs|reports|results|screenshots|uploads|downloads|data|artifacts|output|outputs|cache|backups|temp|archive|saves|drafts|inbox|pending|active|wip|" +
		"secrets|private_keys|keys|certs|credentials"
)

// excused reports whether the text can be right although a path was never there.
func (r *reader) excused(c prose.Clause, name string) bool {
	const consults prose.Words = "see|read|review|follow|is in|are in|lives in|live in|defined in|参见|参考|阅读|详见|位于"
	context, headings := r.sentence.Context(), r.sentence.Headings()
	// What is to be read is there already, whatever the reader goes on to make.
	if !consults.In(c.Verb) && (made.In(context) || hedges.In(context) || r.inHowTo() || r.showsForm()) || r.inNotionalTable() ||
		prose.Words("example|examples|templates|示例|范例").In(headings) {
		return true
	}
	if fileName.In(name) {
		return r.fileExcused(name)
	}
	// A place for new files may be unused so far.
	prescribed := prose.Words("or|goes in|go in|should be placed|或").In(r.sentence.Shape) || prose.Words("recommended|suggested|structure guidelines|推荐|建议").In(headings)
	// git keeps no empty folder, so one that is only listed may be there for its author.
	listed := prose.Pattern(`^(?:\([^()]*\)|\PL)*$|(?:§[ ,/]+){2}§`).In(r.sentence.Shape)
	return prescribed || listed || filled.Has(path.Base(name)) || otherNames.In(context)
}

func (r *reader) fileExcused(name string) bool {
	// Of "a.yaml or a.yml", one is enough.
	stem := strings.TrimSuffix(name, path.Ext(name))
	if prose.Words("§ or §|§ 或 §|§或§").In(r.sentence.Shape) && slices.ContainsFunc(r.sentence.Terms, func(other prose.Term) bool {
		return other.Text != name && other.Text == stem+path.Ext(other.Text)
	}) {
		return true
	}
	return r.returns(name) || data.In(name) && !strings.Contains(name, "config") && r.successor(r.file.Name, name) == ""
}

// returns reports whether a path that git no longer has comes back with use.
func (r *reader) returns(name string) bool {
	const output prose.Words = "is generated|are generated|is downloaded|gitignored|git-ignored|自动生成"
	const notes prose.Pattern = `^(?:document|record|summari[sz]e) .* (?:in|to)$`
	// What a program keeps under data/ or logs/ is there again once it has run.
	first, _, _ := strings.Cut(name, "/")
	return filled.Has(first) && (!fileName.In(name) || data.In(name)) || output.In(r.sentence.Shape) || notes.In(r.opening) && path.Ext(name) == ".md" || !fileName.In(name) && (filled.Has(path.Base(name)) || placing.In(r.opening) && !sourceFolder.In(name) || prose.Words("saved|stored|保存|存储|存放").In(r.opening))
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
// "§ → §", or a path beside another with a blank in it.
func (r *reader) showsForm() bool {
	return prose.Pattern("` ?(?:→|->|=>) ?`").In(r.sentence.Text) ||
		slices.ContainsFunc(r.sentence.Terms, func(other prose.Term) bool {
			return prose.Pattern(`^[\w.-]+/\S*(?:<\w|NNN|XXX)`).In(other.Text)
		})
}

// foreign reports whether a path may be another project's: it has an owner, or
// lies deep in a folder that is nowhere here.
func (r *reader) foreign(name string) bool {
	first, rest, _ := strings.Cut(name, "/")
	second, deeper, _ := strings.Cut(rest, "/")
	strange := deeper != "" && len(r.tree.Named(first)) == 0 || strings.Count(deeper, "/") > 1 && len(r.tree.Ending(first+"/"+second)) == 0
	return r.owned() || strange || r.namesRepository()
}

// owned reports whether the term is said to be another's, as in "the client's src/api.ts".
func (r *reader) owned() bool {
	owner := prose.Pattern(`(\S+)(?:'s| ?的) ?§$|§ §$`).Groups(r.before)
	return owner != nil && !prose.Words("project|repo|repository|本项目|本仓库").In(owner[1]) && (owner[1] != "skill" || r.file.Base != tree.Skill)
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

// inOtherLanguage returns the blocks in which the words that would excuse a path
// cannot be read. Many a Spanish sentence has only English letters, so where
// enough of a file's blocks have others, all of them count. Otherwise one word
// with an accent is a name or a loan.
func inOtherLanguage(file *tree.Instructions) map[int]bool {
	const strange prose.Pattern = `[^\P{L}a-z\p{Han}]`
	const loan prose.Pattern = `^[^\x{80}-\x{10FFFF}]*\p{Latin}[^\x{80}-\x{10FFFF}]*$`
	all, accented, unread := map[int]bool{0: true}, map[int]bool{}, map[int]bool{}
	for _, s := range file.Sentences {
		if all[s.Block] = true; strange.In(s.Shape) {
			unread[s.Block] = accented[s.Block] || !loan.In(strings.ReplaceAll(s.Shape, prose.Mark, ""))
			accented[s.Block] = true
		}
	}
	if len(accented) > 2 && len(accented)*10 > len(all) {
		return all
	}
	return unread
}

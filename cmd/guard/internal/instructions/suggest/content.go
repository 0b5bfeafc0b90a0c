package suggest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

const (
	scripts    = "ts,tsx,js,jsx,vue,svelte"
	sourceCode = scripts + ",py,go,rs,java,kt,swift,rb,php,cs,dart,c,cc,cpp"

	shipped prose.Words = "production|library|non-test|outside tests|outside of tests|生产"
	// allCode is what can follow a ban on code without narrowing it.
	allCode = emphasis + "|" + shipped + "|code|source|committed|new|statement|statements|call|calls|imports|comment|" +
		"comments|type|types|typescript|代码|类型|语句"
	// frowned are the functions whose every call is worth a second look.
	frowned prose.Pattern = `^\.?(?:console\.\w+|fmt\.Print\w*|System\.out\.\w+|\w+!|print|eval|unwrap|panic)$`
	// vices are the other things that a style guide has its reader do without.
	vices prose.Pattern = `^(?:(?:as )?any|var|debugger|@ts-[a-z-]+|--no-verify)$`
)

// construct is a piece of code that a regular expression can find on one line.
type construct struct {
	pattern, example string
	// extensions are those of the files that it can stand in.
	extensions string
}

// contents proposes rules against code.
func (p passage) contents() []Proposal {
	const writes prose.Words = "use|using|add|adding|leave|commit|write|call|import|introduce|any|the|a|or|and|directly|ever|be|used|new|" +
		"使用|用|添加|提交|留下|保留|调用|引入|导入|写|直接|出现|在|生产|代码|中|里"
	var proposals []Proposal
	for _, c := range p.Clauses() {
		_, placed := p.where(c)
		if !c.Negative || writes.Strip(placed.Verb) != "" {
			continue
		}
		for _, term := range placed.Objects {
			if code, ok := constructFor(c, term); ok && !p.inOtherLanguage(code) {
				proposals = append(proposals, p.banCode(c, term, code))
			}
		}
	}
	return proposals
}

// inOtherLanguage reports whether the folder has no file that the construct can
// stand in, as with Go's `any`. A project with no code yet may come to have any.
func (p passage) inOtherLanguage(code construct) bool {
	has := func(extensions string) bool { return len(p.present(p.file.Dir, extensions)) > 0 }
	return !has(code.extensions) && (has(sourceCode) || p.file.Dir != ".")
}

// wrapped reports whether a ban is only on direct use.
func wrapped(c prose.Clause) bool { return prose.Words("directly|直接").In(c.Shape) }

func isVice(term prose.Term) bool {
	return frowned.In(strings.TrimSuffix(term.Text, "()")) || vices.In(term.Text)
}

func constructFor(c prose.Clause, term prose.Term) (construct, bool) {
	text := term.Text
	call := prose.Pattern(`^(\.?[A-Za-z_][\w.:]*!?)\((?:\.\.\.|…)?\)?$`).Groups(text)
	switch {
	case term.Form == prose.Link:
	case text == "as any":
		return construct{`\bas any\b`, "let a = b as any", "ts,tsx,vue"}, true
	case text == "any":
		return construct{`:\s*any\s*(?:[,;)=\[>|{]|$)|\bas any\b|<any[,>]`, "let a: any = b as any", "ts,tsx,vue"}, true
	case text == "var":
		return construct{`^\s*var\s`, "var a = 1", scripts}, true
	case text == "debugger":
		return construct{`^\s*debugger\b`, "debugger", scripts}, true
	case prose.Pattern(`^(?:// ?)?(?:@ts-[a-z-]+|eslint-disable[a-z-]*)$`).In(text):
		text = strings.TrimLeft(text, "/ ")
		return construct{text, "// " + text, scripts}, true
	case prose.Pattern(`^# ?(?:type: ignore|noqa)$`).In(text):
		return construct{regexp.QuoteMeta(text), "a = 1  " + text, "py"}, true
	case call != nil:
		return callOf(call[1]), true
	case frowned.In(text):
		return callOf(text), true
	case prose.Words("import|引入|导入").In(c.Verb) && prose.Pattern(`^@?[\w./-]*\w$`).In(text) &&
		!prose.Pattern(`\.(?:[jt]sx?|py)$|^[A-Z]`).In(text):
		name := regexp.QuoteMeta(text)
		return construct{`(?:from|import|require\()\s*['"]` + name + `['"/]|^\s*(?:from|import)\s+` + name + `\b|^\s*"(?:\S+\.\S+/)?` +
			name + `"$`, `import "` + text + `"`, sourceCode}, true
	}
	return construct{}, false
}

func callOf(name string) construct {
	code := construct{`\b` + regexp.QuoteMeta(name) + `\(`, name + "(a)", sourceCode}
	switch {
	case name == "unwrap" || name == "expect":
		return callOf("." + name)
	case name[0] == '.':
		code.pattern, code.example = regexp.QuoteMeta(name)+`\(`, "a"+name+"()"
	case strings.HasPrefix(name, "console."):
		code.extensions = scripts
	case prose.Pattern(`^[a-z]+!?$`).In(name):
		// A method that shares so plain a name is another function.
		code.pattern = `(?:^|[^.\w])` + regexp.QuoteMeta(name) + `\(`
	}
	return code
}

func (p passage) banCode(c prose.Clause, term prose.Term, code construct) Proposal {
	dir, c := p.where(c)
	extensions, unread := strings.Split(code.extensions, ","), allCode.Strip(c.Tail)
	switch named := prose.Pattern(`\bin (python|go|rust|java|ruby|php|swift|kotlin)\b`).Groups(c.Tail); {
	case code.extensions != sourceCode:
	case named != nil:
		extensions = []string{strings.NewReplacer("python", "py", "rust", "rs", "ruby", "rb", "kotlin", "kt").Replace(named[1])}
		unread = prose.Words(named[1]).Strip(unread)
	default:
		if found := p.present(dir, sourceCode); len(found) > 0 {
			extensions = found
		}
	}
	rule := rulefile.Rule{ID: rulefile.Slug("no", term.Text), Adds: code.pattern,
		Path: []string{path.Join(dir, "**", "*.{"+strings.Join(extensions, ",")+"}")}}
	if len(extensions) == 1 {
		rule.Path[0] = path.Join(dir, "**", "*."+extensions[0])
	}
	// A test may well stop dead.
	if shipped.In(c.Shape) || prose.Pattern(`^\.?(?:panic|unwrap|expect)\b`).In(term.Text) {
		rule.Except = []string{"**/{test,tests,__tests__}/**", "**/*{.test,.spec,_test}.*", "**/test_*"}
	}
	if excepted := p.globs(p.excepted()); excepted != nil {
		rule.Except, unread = append(rule.Except, excepted...), exceptionWords.Strip(unread)
	}
	// A question at every line would be worse than none: a ban with a way out only warns.
	// So does one on direct use, since some wrapper must make it.
	if rule.Action = p.strength(); rule.Action == policy.Ask || wrapped(c) && !isVice(term) {
		rule.Action = policy.Warn
	}
	rule.Stops = []string{"add to " + path.Join(dir, "example."+extensions[0]) + ": " + code.example}
	return ruleProposal("content", rule).from(c, c.Head+" "+unread)
}

// present returns those of the extensions that files in dir have.
func (p passage) present(dir, extensions string) []string {
	return slices.DeleteFunc(strings.Split(extensions, ","), func(ext string) bool {
		ext = "." + ext
		return !slices.ContainsFunc(p.tree.Under(dir), func(name string) bool { return strings.HasSuffix(name, ext) })
	})
}

package recorder

import (
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/wording"
)

// cue is wording that points to a kind. English cues are whole words.
type cue struct {
	kind  Kind
	words string
}

// verbs say what is asked. The first in the prompt decides.
var verbs = [...]cue{
	{Fix, "fix|fixes|fixing|hotfix|bugfix|repair|debug|resolve|troubleshoot|correct|修复|修正|修一下|修好|修掉|解决|排查|调试"},
	{Refactor, "refactor|refactoring|rename|restructure|reorganize|reorganise|simplify|extract|clean up|cleanup|tidy|split|" +
		"deduplicate|dedupe|inline|move|migrate|rewrite|optimize|optimise|convert|replace|重构|重命名|改名|简化|抽取|提取|拆分|整理|清理|迁移|重写|优化"},
	{Review, "review|audit|critique|inspect|look over|explain|analyze|analyse|审查|评审|审核|审阅|审计|检查|解释|分析"},
	{Docs, "document|写文档"},
	{Feature, "add|implement|create|build|support|introduce|feat|write|develop|enable|添加|新增|增加|实现|创建|支持|开发|加上|加一个|加个|编写|写|做一个"},
	{Other, "update|improve|run|更新|完善|补充|运行"},
}

// nouns say what it is about. They decide where the verb is as general as "add".
var nouns = [...]cue{
	{Test, "test|tests|spec|specs|coverage|e2e|pytest|测试|单测|用例|覆盖率"},
	{Docs, "doc|docs|documentation|readme|changelog|docstring|docstrings|jsdoc|code comments|doc comments|tutorial|文档|注释|说明"},
	{Fix, "bug|bugs|broken|crash|crashes|fails|failing|regression|not working|doesn't work|报错|崩溃|故障|失败|不工作|缺陷"},
	{Feature, "feature|功能"},
}

// classify returns the kind of work that a prompt asks for, in English or Chinese.
func classify(prompt string) Kind {
	text := words(wording.Shorten(prompt, 1000))
	verb, at := firstCue(text, verbs[:])
	if at >= 0 && verb != Feature && verb != Other {
		return verb
	}
	if verb == Feature {
		// "add tests for login" is about tests; "add login with tests" is not.
		object := text[at:]
		if _, end := firstCue(object, []cue{{Other, "with|and|for|to|that|so|in|并|以及|和|，"}}); end >= 0 {
			object = object[:end+1]
		}
		if noun, found := firstCue(object, nouns[:2]); found >= 0 {
			return noun
		}
		return Feature
	}
	if _, found := firstCue(text, nouns[2:3]); found >= 0 {
		return Fix
	}
	noun, _ := firstCue(text, nouns[:])
	return noun
}

// words returns text in lower case, with a space on each side of every Latin word.
func words(text string) string {
	var out strings.Builder
	latin := false
	for _, r := range strings.ToLower(text) {
		inWord := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("'_/", r))
		if inWord != latin {
			out.WriteByte(' ')
		}
		if latin = inWord; inWord || r > unicode.MaxASCII {
			out.WriteRune(r)
		}
	}
	return strings.ReplaceAll(out.String()+" ", "  ", " ")
}

// firstCue returns the kind of the earliest cue in text, and its place or -1.
func firstCue(text string, cues []cue) (Kind, int) {
	kind, first := Other, -1
	for _, c := range cues {
		for word := range strings.SplitSeq(c.words, "|") {
			if word[0] <= unicode.MaxASCII {
				word = " " + word + " "
			}
			if at := strings.Index(text, word); at >= 0 && (first < 0 || at < first) {
				kind, first = c.kind, at
			}
		}
	}
	return kind, first
}

// Valid reports whether k is one of the kinds.
func (k Kind) Valid() bool {
	return slices.Contains([]Kind{Fix, Feature, Refactor, Test, Docs, Review, Other}, k)
}

// Valid reports whether r is one of the results.
func (r Result) Valid() bool { return slices.Contains([]Result{Success, Partial, Failed, Unknown}, r) }

package lint

import (
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

const (
	// absent marks a sentence whose commands and paths need not exist now, or here.
	absent prose.Words = "if present|if it exists|if exists|if available|if any|if there|if one|§ (if|§ (若|§(若|§ (如果|§(如果|when present|optional*|" +
		"will be|would be|planned|future|todo|not yet|once §|proposed|removed|deleted|renamed|moved|retired|retirement|removal of|formerly|previously|no longer|used to|" +
		"deprecated|replaces|replaced|there is no|there are no|does not exist|doesn't exist|not exist|is gone|are gone|upstream|other repo*|separate repo*|separate plugin|sibling|§ becomes|" +
		"only while|may exist|may be absent|may be missing|discovery order|search order|lookup order|legacy fallback|historical*|is dead|obsolete|abandoned|re-add|§ is empty|§ was|§ were|no §|or equivalent|" +
		"never existed|never landed|never built|never created|never implemented|never shipped|从未|從未|不再|已拆分|已合并|已迁移|已替换|已取代|已下线|已停用|已改名|已重命名|已被删除|已全部删除|已被移除|已彻底删除|已从|无 §|无§|为空|但空|空目录|迁移到|如果存在|若存在|如果有|若有|如有|可选|将由|即将|将来|已删除|已移除|废弃|不存在|未发现|未找到|之前有|曾经|曾經|rename to|deferred|owns no|eventually|" +
		"scaffolded project|generated project|generated app|consumer's|consumer project|consumer repo*|consuming project|target project|target repo*|user's project|downstream project|" +
		"已刪除|已被刪除|廢棄|棄用|已弃用|尚未|可選|即將|將來|將由|未發現|無 §|無§|遷移到|" +
		// A line in any other language is read for this much.
		"삭제|제거|削除|廃止|удал|eliminad*|removid*|supprimé|entfernt|gelöscht|đã xóa"
	// hedges do so for what follows them. After a command, they are part of what it does.
	hedges prose.Words = "e.g|eg|example|examples|expected|such as|like|will|would|later|legacy|old|former|was|were|has no|have no|external|empty|alongside|next to|download|notation|rename of|successor*|" +
		"例:|原|例如|比如|示例|如:|如 §|如§|将会|将在|计划|待|旧|没有|範例|將會|將在|計劃|計畫|舊|沒有"
	// unrealHeadings do so for all that stands under them.
	unrealHeadings prose.Words = "option|optional|alternative|可选|planned|future|roadmap|todo|legacy|removed|deprecated|changelog|history|recent changes|completed|已完成|target|proposed|upstream|计划|规划|历史|上游|源码|" +
		"naming|命名|变更记录|更新记录|更新日志|recent updates|files changed|files modified|files edited|files touched|changed files|modified files|conceptual|search order|lookup order|可選|計劃|計畫|規劃|歷史|變更記錄|更新記錄|更新日誌"
	// notYet does so in the comment on a command.
	notYet prose.Words = "removed|deleted|deprecated|optional|if applicable|if needed|si aplica|generated|downloaded|gitignored|已删除|废弃|可选|todo|planned|future|not yet|if available|if configured|if present|if exists|when added|example|需添加|待添加|待实现|未实现|如果有|如有|示例|已刪除|廢棄|可選|待實現|未實現|範例"
	// pending marks a comment that waits for its commands to be written.
	pending prose.Pattern = `\b(?:if|when|once|after|not|to be)(?: [\w']+){0,3} (?:available|implemented|added|configured|set up|setup|ready|exists?|present|created|written|defined)\b|\bcoming soon\b|\btbd\b`
	// dated opens an entry in a log of changes.
	dated prose.Pattern = `^[^\pL§]{0,6}20\d\d[-/.年]\d`
	// condemned opens the comment on a command that is shown as one not to run.
	condemned prose.Pattern = `(?i)^\PL*(?:❌|✗|🚫|(?:bad|wrong|incorrect|never|avoid|don't|do not|not this)\b|错误(?:$|[ :示写用做])|不要|禁止)`
	// naming opens a rule on names, whose paths are samples, or the first half of a before and after.
	naming prose.Pattern = `^(?:name [^:]*|before|之前|以前):`
	// ifExists marks a sentence that allows for a file's absence.
	ifExists prose.Pattern = `\b(?:if|when|whether|unless)\b[^,;]*\b(?:exists?|present|missing|absent)\b|` +
		`\bonce (?:it|the)\b[^,;]*\b(?:exists?|lands?|ships?|added|created|implemented|scaffolded|set up|wired|configured|merged|available|in place|has)\b`
	// occasion says when to follow an instruction. Its words are not about the instruction's terms.
	occasion prose.Pattern = `\b(?:if|when|whenever|after) (?:an?|you|you've) [^,;§]*(?:,|$)`
)

// references checks the commands and paths that a file mentions.
func (l *linter) references(file *tree.Instructions, portable bool) {
	if l.ofAnotherTime(file) {
		return
	}
	r := reader{linter: l, file: file, lines: strings.Split(file.Text, "\n"), portable: portable, unread: inOtherLanguage(file), stamps: stamps(file)}
	r.alien, r.hosts = r.mostlyStrange() || l.awaitsCode(file), r.namesSubmodule()
	for _, s := range withHeadings(file.Sentences) {
		if len(s.Terms) == 0 {
			continue
		}
		index := 0
		for _, c := range s.Clauses() {
			for _, term := range c.Terms {
				r.at(s, index)
				r.term(c, term)
				index++
			}
		}
		r.chosenManager()
	}
	if !portable {
		r.drawings()
	}
}

// withHeadings adds the headings that stand above the sentences.
func withHeadings(sentences []*prose.Sentence) []*prose.Sentence {
	var all []*prose.Sentence
	seen := map[*prose.Sentence]bool{}
	for _, s := range sentences {
		for ; s != nil && !seen[s]; s = s.Section {
			all, seen[s] = append(all, s), true
		}
	}
	return all
}

// reader follows one file's references.
type reader struct {
	*linter
	file     *tree.Instructions
	sentence *prose.Sentence
	lines    []string
	// before is the sentence's context, up to and with the present term.
	before string
	// opening is the sentence's own words before the term, and before those listed with it.
	opening  string
	portable bool
	// unread holds the blocks whose language lint cannot read.
	unread map[int]bool
	// alien is set where the file may have been written for another project.
	alien bool
	// hosts is set where its paths may be those of a submodule.
	hosts bool
	// stamps are the passages that some tool keeps up.
	stamps passages
}

// at moves to one of a sentence's terms.
func (r *reader) at(s *prose.Sentence, index int) {
	parts := strings.SplitAfter(s.Shape, prose.Mark)
	const listed prose.Pattern = `(?:(?:[ ,/&+]|\bor\b|\band\b|或|和)*§)+$`
	r.opening = listed.Regexp().ReplaceAllString(strings.Join(parts[:min(index+1, len(parts))], ""), "")
	r.sentence, r.before = s, strings.TrimSuffix(s.Context(), strings.Join(parts[min(index+1, len(parts)):], ""))
}

func (r *reader) term(c prose.Clause, term prose.Term) {
	// A ban on these takes its object to exist.
	const presumes prose.Words = "edit|modify|touch|change|skip|without running|without passing|without reading|修改|编辑|跳过"
	switch {
	case c.Negative && !presumes.In(c.Verb), r.framed(term):
	case term.Form == prose.Link, term.Form == prose.Bare && prose.Pattern(`^@.*\.md$`).In(term.Text):
		r.link(term)
	case strings.Contains(term.Text, " ") || r.sentence.Fenced || term.Text == "yarn" && c.Uses() && prose.Words("run|运行|执行").In(c.Verb):
		if !r.portable {
			r.commandLine(term)
			r.arguments(term)
		}
	case c.Uses() && prose.Words("run|运行|执行").In(c.Verb) && r.runnable(term.Text), prose.Pattern(`^\./.*\.sh$`).In(term.Text):
		r.program(term.Text, term.Line)
	default:
		r.path(c, term)
	}
}

func (r *reader) line(number int) string {
	if number < 1 || number > len(r.lines) {
		return ""
	}
	return r.lines[number-1]
}

// runnable tells a script's path from a name with a slash, such as an API's method.
func (r *reader) runnable(text string) bool {
	first, _, nested := strings.Cut(text, "/")
	return nested && (fileName.In(text) || first == "." || first == "bin" || usual.Has(first) || len(r.tree.Named(first)) > 0)
}

// real reports whether the sentence speaks of this project as it is.
func (r *reader) real() bool {
	// Markup for a documentation site is a sample of a page.
	const component prose.Pattern = `<[A-Z][a-z]+ \w+=`
	context, headings := r.sentence.Context(), r.sentence.Headings()
	if owner := prose.Pattern(`\b(?:in|from|of) (?:the |a )?([\w§-]+)(?: main| source| core| git)? repo(?:sitory)?\b(.{0,5})`).Groups(context); owner != nil &&
		!prose.Words("the|this|our|a|same|current|git|whole|entire").Has(owner[1]) && owner[2] != " root" {
		return false
	}
	if remarks := strings.ToLower(r.sentence.Comment + " " + r.sentence.Caption); r.sentence.Fenced && pending.In(remarks) {
		return false
	}
	if r.sentence.Fenced && (r.disowned() || notYet.In(strings.ToLower(r.sentence.Comment)) || condemned.In(r.sentence.Comment) || condemned.In(r.sentence.Caption)) {
		return false
	}
	own := func(text string) string { return occasion.Regexp().ReplaceAllString(text, "") }
	return !absent.In(own(context)) && !hedges.In(own(r.before)) && !r.sentence.Ticked && !ifExists.In(context) && !naming.In(r.opening) && !unrealHeadings.In(headings) && !r.inDiary() && !component.In(r.sentence.Text)
}

// disowned reports whether the sentence after a shell block says that its commands are still to come.
func (r *reader) disowned() bool {
	after := slices.IndexFunc(r.file.Sentences, func(s *prose.Sentence) bool { return s.Block > r.sentence.Block })
	const unbuilt prose.Pattern = `^until (?:those|these|they)\b[^,]* exists?|^(?:those|these|they)\b[^,]* (?:not|n't) (?:yet )?(?:exist|implemented)`
	return after >= 0 && r.file.Sentences[after].Section == r.sentence.Section && unbuilt.In(r.file.Sentences[after].Shape)
}

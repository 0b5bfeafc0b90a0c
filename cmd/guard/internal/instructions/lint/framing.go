package lint

import (
	"strings"

	"guard/recorder/notes/prose"
)

// framed reports whether the marks around a term show that it claims nothing of
// this project, whatever git remembers.
func (r *reader) framed(term prose.Term) bool {
	// As in "ported from", where the path is named because it is gone.
	const origin prose.Pattern = `(?:(?:migrat|port|extract|copi|adapt|convert)ed|split) from$|\b(?:referencing|references to|mentions of)$`
	isBranch := prose.Pattern(`^[\w-]+/$`).In(term.Text) && prose.Words("branch nam*|branch prefix*|分支命名").In(r.sentence.Context()+r.sentence.Headings())
	return isBranch || origin.In(r.opening) || r.quoted(term) || r.sampled(term) || r.struck(term) || r.imported(term) || r.placedOutside(term) || r.inNotionalColumn(term)
}

// quoted reports whether a term stands well inside a quotation: a sample of what
// someone might say or write.
func (r *reader) quoted(term prose.Term) bool {
	if r.sentence.Fenced {
		return false
	}
	before, _, _ := strings.Cut(prose.Fold(r.sentence.Text), term.Text)
	before = prose.Pattern("`[^`]*`").Regexp().ReplaceAllString(before, "")
	return strings.Count(before, `"`)%2 == 1 && prose.Pattern(`(?:^|[\s:,(])"\w+[, ][^"]*$`).In(before)
}

// sampled reports whether a term shows a style of naming, or what a ban covers,
// as in "never run the browser tests (§)" and "do not put it in § (why), or §".
func (r *reader) sampled(term prose.Term) bool {
	before, _, _ := strings.Cut(r.sentence.Text, term.Text)
	const places prose.Pattern = `^(?:never|do not|don't) (?:set|put|add|create|store) [^;]*\)(?:, (?:or )?[\w-]*)?$`
	return places.In(r.opening) && !prose.Words("use|see|instead").In(r.opening) || prose.Pattern(`(?i)(?:kebab-|snake_|camel|pascal)case`).In(before) ||
		prose.Pattern(`(?:never|do not|don't) (?:run|use|call) [^,;§]*\($|(?:不要|禁止)(?:运行|使用)[^,;§]*\($`).In(r.opening)
}

// placedOutside reports whether a term is said to be in what a link to the web names.
func (r *reader) placedOutside(term prose.Term) bool {
	_, after, _ := strings.Cut(r.sentence.Text, term.Text)
	return prose.Pattern(`^\W{0,3} (?:in|of|from) (?:the )?\[[^\]]*\]\(https?:`).In(after)
}

// struck reports whether a term is crossed out.
func (r *reader) struck(term prose.Term) bool {
	before, _, found := strings.Cut(r.line(term.Line), term.Text)
	return found && strings.Count(before, "~~")%2 == 1
}

// inNotionalTable reports whether the sentence is a row of a table that has a
// column of examples, or of dates to come.
func (r *reader) inNotionalTable() bool {
	return prose.Pattern(`(?i)\|[ *]*(?:examples?|示例|例子|timeline|eta|deadline|排期)[ *]*\|`).In(r.tableHeader())
}

// inNotionalColumn reports whether a term stands in a table's column for what was,
// what will be, what is in another project, or names that only look like paths.
func (r *reader) inNotionalColumn(term prose.Term) bool {
	const notional prose.Words = "old|before|legacy|previous*|former*|was|original|replaces|removed|deprecated|planned|future|proposed|wrong|bad|don't|avoid|" +
		"consumer*|upstream|downstream|installed|generated|output*|旧|舊|原路径|原文件|计划|错误|输出"
	const otherNames prose.Words = "primitive*|function*|method*|endpoint*|route*|event*|branch*"
	before, _, found := strings.Cut(r.line(term.Line), term.Text)
	titles, column := strings.Split(r.tableHeader(), "|"), strings.Count(before, "|")-strings.Count(before, `\|`)
	if !found || column >= len(titles) {
		return false
	}
	title := strings.ToLower(titles[column])
	return notional.In(title) || otherNames.In(title) && prose.Pattern(`^[\w-]+(?:/[\w-]+)+$`).In(term.Text) && !sourceFolder.In(term.Text)
}

// tableHeader returns the first row of the sentence's table, or "".
func (r *reader) tableHeader() string {
	header := ""
	for i := r.sentence.Line; strings.HasPrefix(strings.TrimSpace(r.line(i)), "|"); i-- {
		header = r.line(i)
	}
	return header
}

// inDiary reports whether a date opens the sentence's line, its list or its section,
// the sentence cites a commit, or the section is about a finished stage of the work.
func (r *reader) inDiary() bool {
	const stage prose.Pattern = `\b(?:phase|sprint|session|milestone|week|day|wave)\b.*(?:\b(?:complete|done|shipped)\b|20\d\d-\d)`
	s := r.sentence
	return prose.Pattern("\\bcommit `?[0-9a-f]{7,}").In(s.Text) || !s.Fenced && dated.In(strings.TrimSpace(r.line(s.Line))) || s.Lead != nil && dated.In(s.Lead.Shape) ||
		s.Section != nil && (dated.In(s.Section.Shape) || stage.In(s.Section.Shape))
}

// imported reports whether a term with no extension is said to be a module's name.
func (r *reader) imported(term prose.Term) bool {
	_, after, _ := strings.Cut(r.sentence.Text, term.Text)
	return !fileName.In(term.Text) && !sourceFolder.In(term.Text) && prose.Pattern("^` (?:imports|import path|specifier)").In(after)
}

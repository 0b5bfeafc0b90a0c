package request

import (
	"cmp"
	"strings"

	"guard/recorder/notes/prose"
)

// stance is what a prompt says of something. Where it says several things, the highest counts.
type stance uint8

const (
	unsaid stance = iota
	// place is where something else is to happen: "remove the import in a.js".
	place
	named
	// undone is a place whose changes are to go: "revert my edits in a.js".
	undone
	// reverted and removed are the object of such a verb.
	reverted
	removed
	forbidden
)

// The words that set the stance of what follows them, up to the next such word.
const (
	removing prose.Words = "delete|deleted|deleting|remove|removed|removing|rm|drop|get rid of|erase|wipe|purge|nuke|rename|" +
		"删除|删掉|删了|删去|删|移除|去掉|清除|清掉|重命名"
	reverting prose.Words = "revert|reverted|discard|discarded|undo|roll back|rollback|throw away|restore|reset|" +
		"还原|撤销|撤回|回滚|回退|丢弃|放弃|恢复"
	sparing prose.Words = "keep|keeping|leave|leaving|preserve|without|except|apart from|other than|not|no|cannot|can't|won't|nor|" +
		"保留|留着|除了|无需|不必|不需要|别碰|别去|别把|不改|不删|" + spared
	placing prose.Words = "in|from|inside|within|of|for|to|with|on|by|that|which|so|since|if|when|after|before|从|在"
	// otherDeeds end the reach of a word for removal: "delete a.js and fix b.js".
	otherDeeds prose.Words = "fix|update|edit|change|modify|add|create|write|rewrite|make|run|rerun|check|read|look|see|use|move|then|" +
		"修复|修改|更新|添加|新增|创建|运行|检查|查看|然后"
	cues = removing + "|" + reverting + "|" + sparing + "|" + placing + "|" + otherDeeds
)

const (
	// spared stands after what it forbids: "CI stays as it is".
	spared prose.Words = "alone|untouched|unchanged|as is|as it is|as they are|hands off|不变|不动"
	// filler is all that a verb with no object of its own has around it: "please delete it", "把它删掉吧".
	filler prose.Words = "it|them|that|those|these|this|both|all|anything|one|the|file|files|folder|please|just|so|and|now|too|" +
		"can|could|you|we|should|be|let's|go ahead|entirely|completely|" +
		"它们|它|他们|这些|这个|那个|文件|目录|把|都|也|请|直接|可以|就|吧|了|掉|一下|先"
	// touching is what a prohibition with no object of its own forbids: "don't touch it".
	touching prose.Words = "do not|don't|dont|never|must not|but|touch|change|edit|modify|yet|keep|leave|不要|不能|不许|别|但是|但|修改|改|动|碰|" +
		spared + "|" + removing + "|" + reverting
)

// phrase is a stretch of a prompt with one stance.
type phrase struct {
	// text is folded as names are, with what was in quotes between backticks.
	text   string
	stance stance
	// enquiry is set in a sentence that wants an answer, and assent in one that tells the agent to act.
	enquiry, assent bool
}

// readPhrases cuts a person's own words into phrases.
func readPhrases(words string) []phrase {
	var r phraseReader
	// The stance that a list's lead-in leaves to its entries.
	leads := map[*prose.Sentence]stance{}
	// These hold a word of prohibition, and mean "could you".
	words = strings.NewReplacer("能不能", "能否", "可不可以", "能否").Replace(words)
	for _, sentence := range prose.Read(quotesAsCode(words)) {
		start := cmp.Or(leads[sentence.Lead], named)
		r.enquiry = isEnquiry(sentence)
		r.assent = assents(sentence, r.enquiry)
		for _, clause := range sentence.Clauses() {
			start = r.clause(clause, start, sentence.Leads)
			leads[sentence] = start
			// Only a list goes on from one clause to the next: "删除：甲，乙".
			if start != forbidden || clause.Negative {
				start = named
			}
		}
	}
	return r.phrases
}

// quotesAsCode has the sentence reader take quoted text as one term, whose words it does not read.
func quotesAsCode(words string) string {
	const quoted prose.Pattern = "```.*?```|`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」|‘[^’\n]*’|\\B'\\b[^'\n]*'\\B"
	return quoted.Regexp().ReplaceAllStringFunc(words, func(span string) string {
		return "`" + strings.ReplaceAll(strings.Trim(span, "`\"'“”「」‘’"), "`", " ") + "`"
	})
}

type phraseReader struct {
	phrases []phrase
	// previous is where the last clause's phrases begin.
	previous int
	// enquiry and assent describe the sentence that is being read.
	enquiry, assent bool
}

// clause adds a clause's phrases, and returns the stance at its end.
func (r *phraseReader) clause(c prose.Clause, now stance, leads bool) stance {
	first, previous := len(r.phrases), r.previous
	if c.Shape != "but" {
		r.previous = first
	}
	terms := c.Terms
	if c.Negative {
		if !leads && (touching+"|"+filler).Strip(c.Shape) == "" {
			r.raise(previous, place, forbidden)
		}
		r.add(c.Shape, terms, forbidden)
		return forbidden
	}
	for rest := c.Shape; ; {
		start, end := findCue(rest)
		if start < 0 {
			r.add(rest, terms, now)
			return now
		}
		terms = r.add(rest[:start], terms, now)
		before := c.Shape[:len(c.Shape)-len(rest)+start]
		was, least := now, named
		if now, rest = r.allowed(now.after(rest[start:end])), rest[end:]; now == forbidden {
			least = place
		}
		// A verb with no object is about what came before it: "a.js is dead, delete it", "把 a.js 删掉".
		switch {
		case now < reverted, was == forbidden, leads, (filler + "|" + spared).Strip(rest) != "":
		case (filler + "|but").Strip(before) == "":
			r.raise(previous, least, now)
		default:
			r.raise(first, least, now)
		}
	}
}

// allowed keeps an enquiry from ordering a loss: "should I delete a.js?"
func (r *phraseReader) allowed(s stance) stance {
	if r.enquiry && s != forbidden {
		return min(s, named)
	}
	return s
}

// findCue passes over a word that is part of a name, as "drop" is of drop-table.sql.
func findCue(text string) (start, end int) {
	for from := 0; ; from = end {
		if start, end = cues.Find(text[from:]); start < 0 {
			return start, end
		}
		if start, end = start+from, end+from; !inName(text[start]) || standsAlone(text, start, end) {
			return start, end
		}
	}
}

func (s stance) after(cue string) stance {
	switch {
	case sparing.Has(cue), s == forbidden:
		return forbidden
	case removing.Has(cue):
		return removed
	case reverting.Has(cue):
		return reverted
	case otherDeeds.Has(cue):
		return named
	}
	return s.asPlace()
}

func (s stance) asPlace() stance {
	switch s {
	case reverted, undone:
		return undone
	case forbidden:
		return forbidden
	}
	return place
}

// raise gives a stance to the phrases from one on that have at least another.
func (r *phraseReader) raise(from int, least, to stance) {
	for i := range r.phrases[from:] {
		if p := &r.phrases[from+i]; p.stance >= least {
			p.stance = max(p.stance, to)
		}
	}
}

// add puts a shape's terms back in it, and returns those that are left.
func (r *phraseReader) add(shape string, terms []prose.Term, s stance) []prose.Term {
	parts := strings.Split(shape, prose.Mark)
	for i, term := range terms[:len(parts)-1] {
		parts[i] += "`" + fold(term.Text) + "`"
	}
	r.phrases = append(r.phrases, phrase{strings.Join(parts, ""), s, r.enquiry, r.assent})
	return terms[len(parts)-1:]
}

// fold spells a name as a sentence's shape would.
func fold(name string) string { return strings.ReplaceAll(strings.ToLower(prose.Fold(name)), "_", "") }

package lint

import (
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

// fit is how well a sentence accounts for a part of the commit gate.
type fit int

const (
	unrelated fit = iota
	// possible names the commands or the occasion, and certain both.
	possible
	certain
)

// gateSources checks the comments that cite the commit gate's instructions. Several
// may stand above one list of checks, so each needs a sentence of its own.
func (l *linter) gateSources() {
	citations := rulefile.Citations(l.tree.Text(policy.ProjectFile))
	type claim struct {
		entry string
		origin
	}
	var claims []claim
	for _, cited := range citations {
		o, _ := parseOrigin(cited.Source)
		claims = append(claims, claim{cited.Entry, o})
	}
	for _, cited := range citations {
		name := "the commit gate"
		if cited.Done {
			name = "the done gate"
		}
		l.checkSource(policy.ProjectFile, cited.Line, name, cited.Source, func(o origin) drift {
			here := unrelated
			var others []*prose.Sentence
			for _, s := range prose.Read(l.tree.Text(o.file)) {
				taken := slices.ContainsFunc(claims, func(c claim) bool { return c.entry == cited.Entry && c.file == o.file && c.covers(s) })
				if f := gateFit(cited, s); o.covers(s) {
					here = max(here, f)
				} else if f == certain && !taken {
					others = append(others, s)
				}
			}
			switch {
			case here < certain && len(others) > 0:
				moved := o.nearest(others)
				claims = append(claims, claim{cited.Entry, origin{o.file, moved, moved}})
				return o.movedTo(moved)
			case here == unrelated:
				return silent()
			}
			return drift{}
		})
	}
}

func gateFit(cited rulefile.Citation, s *prose.Sentence) fit {
	const message prose.Pattern = `\bmessage *= *(?s:'''.*?'''|'[^']*'|"{3}.*?"{3}|"(?:[^"\\]|\\.)*")`
	const format prose.Pattern = `(?i)conventional|semantic commit|约定式|commit (?:message|subject|format)|提交(?:信息|消息|说明|格式)|` +
		`commit ?信息|type>?\(<?scope|\bfeat\b`
	const committing prose.Pattern = `(?:before|prior to)[^,;]* commit|pre-?commit|commit (?:without|unless|until|before)|(?:提交|commit).{0,3}前`
	const syntax prose.Words = prose.Managers + "|commit|done|when|checks|changed|also|make|just|task|npx|cargo|exec"
	entry, occasion := cited.Entry, committing
	if cited.Done {
		occasion = rulefile.BeforeFinishing + "|" + rulefile.AfterChanging
	}
	best := unrelated
	if message.In(entry) && format.In(s.Text) {
		best = certain
	} else if message.In(entry) && len(s.Terms) > 0 && format.In(s.Context()) {
		best = possible
	}
	rest := strings.ToLower(message.Regexp().ReplaceAllString(entry, ""))
	if !prose.Pattern(`checks|also`).In(rest) {
		return best
	}
	shared, when := prose.Overlap(prose.Keywords(syntax.Strip(rest)), s.Text), occasion.In(s.Context()+" "+s.Headings())
	// A command such as "make -j4" has no telling word.
	quoted := slices.ContainsFunc(s.Terms, func(term prose.Term) bool { return strings.Contains(entry, `"`+term.Text+`"`) })
	switch {
	case (shared > 0 || quoted) && when, shared > 1 && prose.Words("also").In(rest):
		return certain
	case shared > 0, when && len(s.Terms) == 0:
		return max(best, possible)
	}
	return best
}

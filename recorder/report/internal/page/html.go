package page

import (
	"cmp"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"slices"
	"strings"

	"guard/interceptors/wording"
)

//go:embed style.css
var style string

// markup is HTML that is known to be safe.
type markup string

// tag fills in a piece of HTML, and escapes every string that is not markup. It
// stands in for html/template, whose start-up every hook call would pay for.
func tag(format markup, args ...any) markup {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(wording.Line(text))
		}
	}
	return markup(fmt.Sprintf(string(format), args...))
}

// optional is tag for one text, and nothing where that is empty.
func optional[Text string | markup](format markup, text Text) markup {
	if text == "" {
		return ""
	}
	return tag(format, text)
}

func each[T any](items []T, draw func(T) markup) markup {
	var out strings.Builder
	for _, item := range items {
		out.WriteString(string(draw(item)))
	}
	return markup(out.String())
}

// HTML draws the page as one file, whose own policy forbids scripts and requests.
func (p Page) HTML() string {
	return string(tag(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s: %s, %s</title>
<style>
%s</style>
</head>
<body>
%s
<main>
%s%s%s%s%s%s%s
</main>
</body>
</html>
`, p.Kicker, p.Title, p.Period, markup(style), p.header(),
		each(p.Notes, func(note string) markup { return tag(`<p class="note">%s</p>`, note) }),
		p.figures(), p.suggestions(), grid(p.Urgent), p.trend(), grid(p.Sections), p.timeline()))
}

func (p Page) header() markup {
	var jump markup
	if len(p.Timeline) > 0 {
		jump = `<a class="jump" href="#tasks">Task by task ↓</a>`
	}
	return tag(`<header><div><p class="kicker">guard · %s</p><h1>%s</h1><p class="period">%s <span>%s</span></p></div>
<nav>%s<div class="themes" role="radiogroup" aria-label="Theme">
<label><input type="radio" name="theme" id="auto" checked>Auto</label>
<label><input type="radio" name="theme" id="light">Light</label>
<label><input type="radio" name="theme" id="dark">Dark</label></div></nav></header>`, p.Kicker, p.Title, p.Period, p.Against, jump)
}

func changeSpan(c Change) markup {
	return tag(`<span class="change"><b class="%s">%s</b> %s</span>`, c.Tone, c.Arrow, c.Text)
}

func (p Page) figures() markup {
	return optional(`<dl class="figures card">%s</dl>`, each(p.Figures, func(f Figure) markup {
		return tag(`<div><dt>%s</dt><dd><strong>%s</strong>%s</dd></div>`, f.Label, f.Value, changeSpan(f.Change))
	}))
}

func (p Page) trend() markup {
	if len(p.Trend.Columns) == 0 {
		return ""
	}
	return tag(`<section class="card"><h2>%s</h2>%s<p class="foot">%s</p></section>`, p.Trend.Title, columnChart(p.Trend), p.Trend.Foot)
}

func grid(sections []Section) markup {
	return tag(`<div class="grid">%s</div>`, each(sections, sectionCard))
}

func sectionCard(s Section) markup {
	class := "rows"
	if s.Tasks {
		class = "rows prompts"
	}
	return tag("\n"+`<section class="card"><h2>%s</h2>%s<ul class="%s">%s</ul>%s</section>`,
		s.Title, optional(`<p class="lead">%s</p>`, s.Lead), class, each(s.Rows, rowItem), optional(`<p class="foot">%s</p>`, s.Foot))
}

func rowItem(r Row) markup {
	text := wording.Clip(r.Label, 300)
	label := tag(`%s`, text)
	if r.Code {
		label = tag(`<code>%s</code>`, text)
	}
	var detail markup
	if badge := optional(` <span class="tag">%s</span>`, r.Tag); r.Detail != "" {
		detail = tag(`<p>%s%s</p>`, wording.Join(" · ", r.Aside, r.Detail), badge)
	} else {
		label += optional(` <small>%s</small>`, r.Aside) + badge
	}
	return tag("\n"+`<li><span class="label" title="%s">%s</span>%s<span class="value">%s</span>%s%s%s</li>`,
		text, label, barChart(r.Bar), r.Value, changeSpan(r.Change), detail, optional(`<p>%s</p>`, r.Origin))
}

func (p Page) timeline() markup {
	if len(p.Timeline) == 0 {
		return ""
	}
	var days markup
	for _, day := range p.Timeline {
		// The day of the longest task is the likeliest to be asked about.
		open := ""
		if len(p.Timeline) == 1 || slices.ContainsFunc(day.Tasks, func(t Task) bool { return t.Length == 1 }) {
			open = "open"
		}
		days += tag("\n"+`<details class="day" %s><summary>%s <span>%s</span>%s</summary>%s</details>`,
			open, day.Label, wording.Count(len(day.Tasks), "task"), resultStrip(day.Tasks), each(day.Tasks, taskItem))
	}
	return tag(`<section class="card timeline" id="tasks"><h2>Task by task</h2>
<p class="lead">A bar is a task's length, in the colour of its result. A tick is an action, and a dot a rule's hit. `+
		`Open a task for what it changed.
%s</p>%s</section>`, p.TimelineNote, days)
}

func taskItem(t Task) markup {
	steps := each(t.Steps, func(s Step) markup {
		return tag(`<li><time>%s</time><span><code>%s</code> <b class="%s">%s</b></span></li>`, s.Time, s.Text, cmp.Or(s.Tone, Bad), s.Note)
	})
	looks := each(t.Looks, func(look string) markup { return tag(`<p><b class="warn">Look at this:</b> %s</p>`, look) })
	return tag("\n"+`<details class="task"><summary><time>%s</time><span class="label">%s</span>%s<span class="value">%s</span></summary>`+
		`%s<p>%s</p>%s<ol>%s</ol></details>`, t.Time, t.Text, taskChart(t), t.Took, looks, t.Facts, each(t.Diffs, diffItem), steps)
}

func diffItem(d Diff) markup {
	lines := each(slices.Collect(strings.Lines(d.Hunks)), func(line string) markup {
		class := map[byte]string{'+': "added", '-': "removed", '@': "faint"}[line[0]]
		text := wording.PrintableLines(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		return tag(`<span class="%s">%s</span>`, class, markup(html.EscapeString(text)))
	})
	return tag(`<div class="diff"><p><code>%s</code> <small>%s</small></p>%s</div>`,
		d.Path, wording.Join(" · ", d.Counts, d.Note), optional(`<pre>%s</pre>`, lines))
}

func (p Page) suggestions() markup {
	return optional(`<section id="suggestions" aria-label="`+adviceTitle+`"><ol>%s</ol></section>`, each(p.Advice, adviceItem))
}

func adviceItem(a Advice) markup {
	var edit markup
	if a.Code != "" {
		edit = tag(`<div class="edit"><p>%s</p>%s<pre>%s</pre></div>`,
			a.Where, optional(`<del>%s</del>`, a.Old), markup(html.EscapeString(wording.PrintableLines(a.Code))))
	}
	return tag("\n"+`<li class="card"><i class="%s"></i><div><h3>%s %s</h3>%s</div>%s</li>`, a.Tone, a.Title,
		optional(`<span class="tag">%s</span>`, a.Tag),
		each(a.Evidence, func(text string) markup { return tag(`<p>%s</p>`, text) }), edit)
}

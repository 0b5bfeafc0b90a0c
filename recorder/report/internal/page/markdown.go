package page

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/wording"
)

// Markdown draws the page with GitHub's tables.
func (p Page) Markdown() string {
	var out strings.Builder
	block := func(text string) {
		if text != "" {
			out.WriteString(text + "\n\n")
		}
	}
	block("# " + inert(p.Kicker+": "+p.Title))
	block(inert(wording.Join(", ", p.Period, p.Against)))
	for _, note := range p.Notes {
		block("> " + inert(note))
	}
	block(figureTable(p.Figures))
	if len(p.Advice) > 0 {
		block("## " + adviceTitle)
	}
	for i, a := range p.Advice {
		block(fmt.Sprintf("### %d. %s", i+1, inert(wording.Join(" · ", a.Title, a.Tag))))
		var items []string
		for _, evidence := range a.Evidence {
			items = append(items, "- "+inert(evidence))
		}
		if a.Old != "" {
			items = append(items, "- It now reads: "+inert(a.Old))
		}
		block(strings.Join(items, "\n"))
		if block(inert(a.Where)); a.Code != "" {
			fence := wording.Fence(a.Code, "```")
			block(fence + a.Language + "\n" + wording.PrintableLines(a.Code) + "\n" + fence)
		}
	}
	for _, section := range slices.Concat(p.Urgent, p.Trend.asSections(), p.Sections) {
		block("## " + section.Title)
		block(inert(section.Lead))
		block(sectionTable(section))
		block(inert(section.Foot))
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// asSections turns a chart on its side, for a table.
func (c Chart) asSections() []Section {
	if len(c.Columns) == 0 {
		return nil
	}
	section := Section{Title: c.Title, Heads: [2]string{"From", "Share"}}
	for _, column := range c.Columns {
		section.Rows = append(section.Rows,
			Row{Label: column.Label, Value: column.Value, Aside: column.Note, Bar: []Segment{{Length: column.Height}}})
	}
	return []Section{section}
}

// inert keeps text from becoming a link, an image, a tag or the end of a cell.
func inert(text string) string {
	return strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"|", `\|`, "#", `\#`, "~", `\~`, "$", `\$`, "://", `\://`, "www.", `www\.`, "@", `\@`,
	).Replace(wording.Line(text))
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func figureTable(figures []Figure) string {
	if len(figures) == 0 {
		return ""
	}
	var labels, rules, values []string
	for _, f := range figures {
		labels, rules = append(labels, f.Label), append(rules, "---")
		values = append(values, wording.Join(" ", "**"+f.Value+"**", f.Change.String()))
	}
	return wording.Join("\n", tableRow(labels...), tableRow(rules...), tableRow(values...))
}

func sectionTable(section Section) string {
	rows := []string{tableRow(section.Heads[0], section.Heads[1], "", "Notes"), "|---|--:|---|---|"}
	for _, row := range section.Rows {
		length := 0
		for _, n := range cells(row.Bar, 10) {
			length += n
		}
		rows = append(rows, tableRow(inert(wording.Clip(row.Label, 160)), row.Value, strings.Repeat("█", length),
			inert(wording.Join(" · ", row.Change.String(), row.Aside, row.Detail, row.Origin, row.Tag))))
	}
	return strings.Join(rows, "\n")
}

// Package wording writes numbers, lists and untrusted text for people to read.
package wording

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Count writes "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Percent writes a share between 0 and 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Round(100*share)) }

// Duration writes milliseconds as 42s, 12m or 1h 20m.
func Duration(ms int64) string {
	d := (time.Duration(ms) * time.Millisecond).Round(time.Second)
	if d < time.Minute {
		return fmt.Sprintf("%.0fs", d.Seconds())
	}
	minutes := int64(d.Round(time.Minute) / time.Minute)
	switch {
	case minutes < 60:
		return fmt.Sprintf("%dm", minutes)
	case minutes%60 == 0 || minutes >= 100*60:
		return fmt.Sprintf("%dh", (minutes+30)/60)
	}
	return fmt.Sprintf("%dh %dm", minutes/60, minutes%60)
}

// Short writes a large number as 850, 12k or 3.4M.
func Short(n int64) string {
	switch f := float64(n); {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", f/1e3)
	case n < 999_950_000:
		return fmt.Sprintf("%.1fM", f/1e6)
	default:
		return fmt.Sprintf("%.1fB", f/1e9)
	}
}

// Line makes recorded text one printable line.
func Line(text string) string {
	return Printable(strings.Join(strings.Fields(text), " "))
}

// Clip is [Line], cut to a number of columns.
func Clip(text string, columns int) string { return ansi.Truncate(Line(text), columns, "…") }

// List writes "a, b or c" for the conjunction "or".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Paragraphs is [Join] with a blank line.
func Paragraphs(texts ...string) string { return Join("\n\n", texts...) }

// Code returns a Markdown code span that no backtick in text can close.
func Code(text string) string {
	fence := Fence(text, "`")
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Fence lengthens a run of backticks until text does not hold it.
func Fence(text, shortest string) string {
	for strings.Contains(text, shortest) {
		shortest += "`"
	}
	return shortest
}

// Shorten cuts text to about limit bytes, between characters, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// More writes "and 3 more".
func More(n int) string { return fmt.Sprintf("and %d more", n) }

// First returns the first items, and in place of the rest one that counts them.
func First(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], More(len(items)-limit))
}

// Few writes "a, b and 3 more".
func Few(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:limit], ", ") + " " + More(len(items)-limit)
}

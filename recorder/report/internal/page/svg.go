package page

import "cmp"

// The charts are laid out in percent, so they stretch with the page while their
// text and dots keep their shape.

func barChart(bar []Segment) markup {
	var parts markup
	x := 0.0
	for _, segment := range bar {
		if segment.Length > 0 {
			parts += tag(`<rect class="%s" x="%.2f%%" width="%.2f%%" height="100%%"/>`, segment.Tone, 100*x, 100*segment.Length)
			x += segment.Length
		}
	}
	return tag(`<svg class="bar" aria-hidden="true">%s</svg>`, parts)
}

func columnChart(chart Chart) markup {
	const floor, height = 118.0, 100.0
	slot := 100 / float64(len(chart.Columns))
	var parts markup
	for i, c := range chart.Columns {
		middle, top := slot*(float64(i)+0.5), floor-height*c.Height
		parts += tag(`<g><title>%s: %s</title><rect class="%s" x="%.2f%%" y="%.1f" width="%.2f%%" height="%.1f"/>`,
			c.Label, cmp.Or(c.Note, "none"), c.Tone, middle-0.3*slot, top, 0.6*slot, floor-top)
		parts += tag(`<text class="count" x="%.2f%%" y="%.1f">%s</text><text class="when" x="%.2[1]f%%" y="%.0[4]f">%s</text></g>`,
			middle, top-5, c.Value, floor+17, c.Label)
	}
	return tag(`<svg class="columns" role="img" aria-label="%s">%s<line x2="100%%" y1="%.1f" y2="%.1[3]f"/></svg>`,
		chart.Title, parts, floor+0.5)
}

// resultStrip has a square for each task, so that a closed day still shows how it went.
func resultStrip(tasks []Task) markup {
	const pitch = 13
	var squares markup
	for i, t := range tasks {
		squares += tag(`<rect class="%s" x="%d" width="10" height="10" rx="2"/>`, t.Tone, pitch*i)
	}
	return tag(`<svg class="strip" viewBox="0 0 %d 10" width="%[1]d" aria-hidden="true">%s</svg>`, pitch*len(tasks), squares)
}

func taskChart(t Task) markup {
	length := 100 * max(t.Length, 0.01)
	var ticks, dots markup
	for _, step := range t.Steps {
		switch x := length * step.At; {
		case step.At < 0:
		case step.Tone == Plain:
			ticks += tag(`<line x1="%.2f%%" x2="%.2[1]f%%" y1="5" y2="13"/>`, x)
		default:
			dots += tag(`<circle class="%s" cx="%.2f%%" cy="9" r="4.5"><title>%s</title></circle>`, step.Tone, x, step.Note)
		}
	}
	return tag(`<svg class="track" aria-hidden="true"><rect class="%s" y="5" width="%.2f%%" height="8" rx="2"/>%s%s</svg>`,
		t.Tone, length, ticks, dots)
}

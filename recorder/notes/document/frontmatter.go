package document

import "strings"

// FrontMatter is the block between two --- lines at the top of a file.
//
// It is not given to a YAML parser, which would reject much of what people
// write and agents accept: `applyTo: **/*.ts`, or a description with a colon.
type FrontMatter struct{ lines []Line }

// SplitFrontMatter returns a text's front matter and what follows it.
func SplitFrontMatter(text string) (FrontMatter, string) {
	if !strings.HasPrefix(strings.TrimPrefix(text, byteOrderMark), "---") {
		return FrontMatter{}, text
	}
	lines := split(text)
	end := frontMatterEnd(lines)
	if end == 0 {
		return FrontMatter{}, text
	}
	closing := lines[end-1]
	return FrontMatter{lines[1 : end-1]}, text[closing.Offset+len(closing.Raw):]
}

// frontMatterEnd returns how many lines the front matter takes, fences and all.
func frontMatterEnd(lines []Line) int {
	if len(lines) < 2 || lines[0].Text != "---" || lines[1].Text == "" && (len(lines) < 3 || strings.HasPrefix(lines[2].Text, "#")) {
		return 0
	}
	for i, line := range lines[1:] {
		if line.Text == "---" && line.Indent == 0 {
			return i + 2
		}
	}
	return 0
}

// Text returns a key's value on one line, or "".
func (f FrontMatter) Text(key string) string {
	parts := f.parts(key)
	if len(parts) > 0 && strings.Trim(parts[0], "|>+-") == "" {
		return OneLine(strings.Join(parts[1:], " "))
	}
	return unquote(OneLine(strings.Join(parts, " ")))
}

// List returns a key's values, from a list of either style or from one string
// with commas. A comma in braces belongs to its glob.
func (f FrontMatter) List(key string) []string {
	parts := f.parts(key)
	for i, part := range parts {
		part, _, _ = strings.Cut(" "+part, " #")
		parts[i] = strings.TrimPrefix(strings.TrimSpace(part), "- ")
	}
	text := strings.Trim(strings.Join(parts, ","), ",|>")
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	depth := 0
	var values []string
	for _, value := range strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return (r == ',' || r == '，') && depth <= 0
	}) {
		if value = strings.Trim(value, ` "'“”`); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// parts returns what follows a key on its line, and the lines that continue it.
func (f FrontMatter) parts(key string) []string {
	for i, line := range f.lines {
		name, value, ok := strings.Cut(line.Text, ":")
		if !ok || line.Indent > 0 || !strings.EqualFold(strings.TrimSpace(name), key) {
			continue
		}
		parts := []string{strings.TrimSpace(value)}
		for _, next := range f.lines[i+1:] {
			if next.Indent == 0 && next.Text != "" && next.Text != "]" && !strings.HasPrefix(next.Text, "- ") {
				break
			}
			parts = append(parts, next.Text)
		}
		return parts
	}
	return nil
}

func unquote(text string) string {
	if len(text) < 2 || text[0] != text[len(text)-1] {
		return text
	}
	switch inner := text[1 : len(text)-1]; text[0] {
	case '"':
		return strings.ReplaceAll(inner, `\"`, `"`)
	case '\'':
		return strings.ReplaceAll(inner, "''", "'")
	}
	return text
}

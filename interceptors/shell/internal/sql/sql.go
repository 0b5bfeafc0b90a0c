// Package sql reduces what a database client is given to its bare statements,
// so that a rule's regular expression cannot be misled by comments, strings or
// line breaks.
package sql

import (
	"slices"
	"strings"
)

// Statements returns the statements in text that would take lasting effect.
// Each is one line without comments, and its strings are emptied. A DELETE or
// UPDATE with no WHERE is given "WHERE TRUE". With backslashes set, the dialect
// is MySQL's: a backslash escapes a quote, # starts a comment, and DDL cannot be
// rolled back.
func Statements(text string, backslashes bool) []string {
	var list []string
	begun := -1
	made := map[string]bool{}
	for statement := range strings.SplitSeq(strip(text, backslashes), ";") {
		words := strings.Fields(statement)
		upper := strings.Fields(strings.ToUpper(statement))
		// Inside a DO block, BEGIN has no semicolon of its own.
		for len(upper) > 1 && (upper[0] == "DO" || upper[0] == "BEGIN" && !isTransactionWord(upper[1])) {
			words, upper = words[1:], upper[1:]
		}
		if len(upper) == 0 {
			continue
		}
		switch upper[0] {
		case "BEGIN", "START":
			begun = len(list)
		case "COMMIT", "END":
			begun = -1
		case "ROLLBACK":
			if begun >= 0 && len(upper) == 1 && !backslashes {
				list, begun = list[:begun], -1
			}
		case "CREATE":
			made[table(upper)] = !slices.Contains(upper, "EXISTS")
		case "DROP", "TRUNCATE", "DELETE", "UPDATE":
			if name := table(upper); name != "" && made[name] && !strings.Contains(statement, ",") {
				continue
			}
			if (upper[0] == "DELETE" || upper[0] == "UPDATE") && !slices.ContainsFunc(upper, narrows) {
				words = append(words, "WHERE TRUE")
			}
		}
		list = append(list, strings.Join(words, " "))
	}
	return list
}

func isTransactionWord(word string) bool {
	return slices.Contains([]string{"TRANSACTION", "TRAN", "WORK", "IMMEDIATE", "EXCLUSIVE", "DEFERRED", "ISOLATION"}, word)
}

func narrows(word string) bool {
	return strings.Contains(word, "WHERE") || word == "LIMIT" || word == "JOIN"
}

// table returns the table that a statement is about, or "".
func table(upper []string) string {
	for _, word := range upper[1:] {
		switch word {
		case "TABLE", "TEMP", "TEMPORARY", "UNLOGGED", "IF", "NOT", "EXISTS", "FROM":
		case "DATABASE", "SCHEMA", "KEYSPACE":
			return ""
		default:
			name, _, _ := strings.Cut(word, "(")
			return name
		}
	}
	return ""
}

// strip removes comments and the client's own commands, and empties strings.
func strip(text string, backslashes bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch c := text[i]; {
		case strings.HasPrefix(rest, "--"), c == '#' && backslashes:
			i += upTo(rest, "\n") - 1
		case c == '\\', c == '.' && (i == 0 || text[i-1] == '\n'):
			i += upTo(rest, "\n") - 1
			out.WriteByte(';')
		case strings.HasPrefix(rest, "/*"):
			i += upTo(rest[2:], "*/") + 3
			out.WriteByte(' ')
		case strings.HasPrefix(rest, "$$"):
			i++
			// The body of a DO block runs now; that of a function does not.
			if !strings.EqualFold(lastWord(out.String()), "DO") && strings.Contains(rest[2:], "$$") {
				i += upTo(rest[2:], "$$") + 2
			}
			out.WriteByte(' ')
		case c == '\'':
			i += quoted(rest, backslashes) - 1
			out.WriteString("''")
		case c == '"', c == '`':
			n := quoted(rest, backslashes)
			out.WriteString(strings.Map(nameRune, rest[:n]))
			i += n - 1
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// nameRune keeps a quoted name one word.
func nameRune(r rune) rune {
	if r <= ' ' || r == ';' {
		return '_'
	}
	return r
}

func lastWord(text string) string {
	text = strings.TrimRight(text, " \t\n")
	return text[strings.LastIndexAny(text, " \t\n;")+1:]
}

func upTo(text, end string) int {
	before, _, _ := strings.Cut(text, end)
	return len(before)
}

// quoted returns the length of the quoted text that text starts with.
func quoted(text string, backslashes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if text[i] == '\\' && backslashes {
			i++
		}
	}
	return len(text)
}

// Calls is Statements for MongoDB's JavaScript. All white space is removed.
func Calls(text string) []string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch c := text[i]; {
		case strings.HasPrefix(rest, "//"):
			i += upTo(rest, "\n") - 1
		case strings.HasPrefix(rest, "/*"):
			i += upTo(rest[2:], "*/") + 3
		case c == '\'', c == '"', c == '`':
			i += quoted(rest, true) - 1
			out.WriteString("''")
		case c > ' ':
			out.WriteByte(c)
		}
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == ';' })
}

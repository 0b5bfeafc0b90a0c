package rulefile

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// Append puts a table at the end of a policy's text.
func Append(text, table string) string {
	if text == "" {
		text = Header
	}
	if !strings.HasSuffix(text, "\n") {
		table = "\n" + table
	}
	return insert(text, len(text), "\n"+table)
}

func insert(text string, at int, addition string) string {
	return text[:at] + strings.ReplaceAll(addition, "\n", document.Newline(text)) + text[at:]
}

// AddGate adds either checks or a message to a valid policy. TOML allows one
// [commit] or [done], so where that exists, in any spelling, they go inside it.
func AddGate(text string, g Gate) string {
	at := locate(text, g.Name())
	entry := "checks = " + array(g.Checks)
	if g.Message != "" {
		entry = "message = " + tomlString(g.Message)
	}
	switch {
	case g.Changed != nil || at.spelling == absent:
		return Append(text, g.String())
	case g.Message == "" && at.checks.found:
		return at.checks.extend(text, g)
	case at.spelling == inline && strings.HasPrefix(strings.TrimSpace(text[at.entry:]), "}"):
		return insert(text, at.entry, entry)
	case at.spelling == inline:
		return insert(text, at.entry, " "+entry+",")
	case at.spelling == dotted:
		return insert(text, at.entry, g.comment()+g.Name()+"."+entry+"\n")
	}
	return insert(text, at.entry, "\n"+g.comment()+entry)
}

type spelling int

const (
	absent spelling = iota
	header
	dotted
	inline
)

// layout is where a text keeps a gate's table.
type layout struct {
	spelling spelling
	// entry is where a new key can go.
	entry  int
	checks checks
}

// checks is where the value of its checks stands.
type checks struct {
	found, bare, empty bool
	// line is where its key's line starts, and start and end bound its last string.
	line, start, end int
}

func (c checks) extend(text string, g Gate) string {
	switch {
	case c.bare:
		text = insert(insert(text, c.end, ", "+list(g.Checks)+"]"), c.start, "[")
	case c.empty:
		text = insert(text, c.end, list(g.Checks))
	default:
		text = insert(text, c.end, ", "+list(g.Checks))
	}
	return insert(text, c.line, g.comment())
}

func locate(text, name string) layout {
	var parser unstable.Parser
	// Spaces in place of a byte-order mark keep the offsets.
	rest := strings.TrimPrefix(text, "\uFEFF")
	marked := len(text) - len(rest)
	text = strings.Repeat(" ", marked) + rest
	parser.Reset([]byte(text))
	var at layout
	table := ""
	for parser.NextExpression() {
		node := parser.Expression()
		key, start, end := keyOf(node)
		line := max(strings.LastIndexByte(text[:start], '\n')+1, min(start, len(text)-len(strings.TrimLeft(text, " "))))
		switch {
		case node.Kind != unstable.KeyValue:
			if table = key + "."; key == name {
				at.spelling, at.entry = header, end+strings.IndexAny(text[end:]+"\n", "\r\n")
			}
		case table == "" && key == name:
			at.spelling, at.entry = inline, end+strings.IndexByte(text[end:], '{')+1
			for members := node.Value().Children(); members.Next(); {
				if key, _, end := keyOf(members.Node()); key == "checks" {
					at.checks = checksAt(text, members.Node().Value(), line, end)
				}
			}
		case table == "" && strings.HasPrefix(key, name+"."):
			// The comments above a key are about that key.
			comments := prose.Pattern(`(?m:^[ \t]*#.*\n)*\z`).Regexp().FindString(text[marked:max(line, marked)])
			at.spelling, at.entry = dotted, line-len(comments)
		}
		if node.Kind == unstable.KeyValue && table+key == name+".checks" {
			at.checks = checksAt(text, node.Value(), line, end)
		}
	}
	return at
}

func keyOf(node *unstable.Node) (key string, start, end int) {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		part := keys.Node()
		if parts = append(parts, string(part.Data)); len(parts) == 1 {
			start = int(part.Raw.Offset)
		}
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return strings.Join(parts, "."), start, end
}

func checksAt(text string, value *unstable.Node, line, keyEnd int) checks {
	c := checks{found: true, line: line, bare: value.Kind == unstable.String}
	last := value.Raw
	if !c.bare {
		c.empty, last = true, unstable.Range{Offset: uint32(keyEnd + strings.IndexByte(text[keyEnd:], '[') + 1)}
		for items := value.Children(); items.Next(); {
			c.empty, last = false, items.Node().Raw
		}
	}
	c.start, c.end = int(last.Offset), int(last.Offset+last.Length)
	return c
}

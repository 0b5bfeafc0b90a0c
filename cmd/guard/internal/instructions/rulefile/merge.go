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
	added, name, table := Append(text, g.String()), g.Name(), ""
	if g.Changed != nil {
		return added
	}
	entry := "checks = [" + list(g.Checks, ", ") + "]"
	if g.Message != "" {
		entry = "message = " + tomlString(g.Message)
	}
	// Spaces in place of a byte-order mark keep the offsets.
	rest := strings.TrimPrefix(text, "\uFEFF")
	marked := len(text) - len(rest)
	spaced := strings.Repeat(" ", marked) + rest
	var parser unstable.Parser
	for parser.Reset([]byte(spaced)); parser.NextExpression(); {
		node := parser.Expression()
		key, start, end := keyOf(node)
		line := max(strings.LastIndexByte(text[:start], '\n')+1, min(start, len(text)-len(strings.TrimLeft(spaced, " "))))
		switch {
		case node.Kind != unstable.KeyValue:
			if table = key + "."; key == name {
				added = insert(text, end+strings.IndexAny(text[end:]+"\n", "\r\n"), "\n"+g.comment()+entry)
			}
		case table+key == name+".checks" && g.Message == "":
			return extend(text, g, node, line)
		case table == "" && key == name:
			return addInline(text, g, node, line, entry)
		case table == "" && strings.HasPrefix(key, name+"."):
			// The comments above a key are about that key.
			comments := prose.Pattern(`(?m:^[ \t]*#.*\n)*\z`).Regexp().FindString(text[marked:max(line, marked)])
			added = insert(text, line-len(comments), g.comment()+name+"."+entry+"\n")
		}
	}
	return added
}

// addInline adds to a gate that is written in braces, and whose line starts at an offset.
func addInline(text string, g Gate, gate *unstable.Node, line int, entry string) string {
	for members := gate.Value().Children(); members.Next(); {
		if key, _, _ := keyOf(members.Node()); key == "checks" && g.Message == "" {
			return extend(text, g, members.Node(), line)
		}
	}
	_, _, end := keyOf(gate)
	at := end + strings.IndexByte(text[end:], '{') + 1
	if strings.HasPrefix(strings.TrimSpace(text[at:]), "}") {
		return insert(text, at, entry)
	}
	return insert(text, at, " "+entry+",")
}

// extend adds g's checks to those that are there, and its comment at the start of their line.
func extend(text string, g Gate, checks *unstable.Node, line int) string {
	more, value := list(g.Checks, ", "), checks.Value()
	if value.Kind == unstable.String {
		text = insert(insert(text, int(value.Raw.Offset+value.Raw.Length), ", "+more+"]"), int(value.Raw.Offset), "[")
		return insert(text, line, g.comment())
	}
	_, _, end := keyOf(checks)
	at, separator := end+strings.IndexByte(text[end:], '[')+1, ""
	for items := value.Children(); items.Next(); {
		at, separator = int(items.Node().Raw.Offset+items.Node().Raw.Length), ", "
	}
	return insert(insert(text, at, separator+more), line, g.comment())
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

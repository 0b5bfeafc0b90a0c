package policy

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// node is a TOML value that remembers where it was written. Decoding into
// structs would forget that, and every fault must name its line.
type node struct {
	kind unstable.Kind
	// key is set on the members of a table.
	key  string
	text string
	// children are a table's members or an array's items, in order.
	children []*node
	// keyAt and at are the offsets of the key and of the value.
	keyAt, at int
}

// document is a parsed TOML file.
type document struct {
	name string
	text []byte
	root *node
}

// normalize makes a file saved on Windows read as any other.
func normalize(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// checkSyntax finds all that is not TOML, such as a key that is set twice.
func checkSyntax(name string, text []byte) error {
	if bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
		return &Error{File: name, Message: "the file is not UTF-8 text", hint: "save it as UTF-8"}
	}
	err := toml.Unmarshal(text, &struct{}{})
	if err == nil {
		return nil
	}
	fault := &Error{File: name, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if positioned, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, fault.Column = positioned.Position()
	}
	switch odd := characterAt(text, fault.Line, fault.Column); {
	case odd > unicode.MaxASCII:
		// The parser names only its first byte, and a no-break space cannot be seen.
		fault.Message = fmt.Sprintf("unexpected character %#U", odd)
		fault.hint = "retype it as a plain space or quote; it may have been copied from a web page"
	case strings.Contains(fault.Message, "escape"):
		fault.hint = `text with a backslash goes in single quotes: adds = 'console\.log'`
	case strings.Contains(fault.Message, "already"):
		fault.hint = "set each key once; every rule starts with its own [[rule]] line"
	default:
		fault.hint = `the file is TOML: text goes in plain quotes, lists in brackets, as in command = ["npm", "yarn"]`
	}
	return fault
}

// characterAt counts columns in bytes, as the parser does.
func characterAt(text []byte, line, column int) rune {
	lines := bytes.Split(text, []byte("\n"))
	if line < 1 || line > len(lines) || column < 1 || column > len(lines[line-1]) {
		return 0
	}
	character, _ := utf8.DecodeRune(lines[line-1][column-1:])
	return character
}

// parseDocument expects text that passes checkSyntax.
func parseDocument(name string, text []byte) (*document, error) {
	root := &node{kind: unstable.Table}
	table := root
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		switch expression.Kind {
		case unstable.KeyValue:
			table.set(expression)
		case unstable.Table:
			table = root.descend(expression.Key())
		case unstable.ArrayTable:
			array := root.descend(expression.Key())
			table = &node{kind: unstable.Table, keyAt: array.at, at: array.at}
			array.kind, array.children = unstable.Array, append(array.children, table)
		}
	}
	if err := parser.Error(); err != nil {
		return nil, &Error{File: name, Message: err.Error()}
	}
	return &document{name, text, root}, nil
}

func (n *node) member(key string) *node {
	for _, child := range n.children {
		if child.key == key {
			return child
		}
	}
	return nil
}

// descend follows a dotted key, making the tables that it names.
func (n *node) descend(keys unstable.Iterator) *node {
	for keys.Next() {
		if n.kind == unstable.Array && len(n.children) > 0 {
			n = n.children[len(n.children)-1]
		}
		key, at := string(keys.Node().Data), int(keys.Node().Raw.Offset)
		child := n.member(key)
		if child == nil {
			child = &node{kind: unstable.Table, key: key, keyAt: at}
			n.children = append(n.children, child)
		}
		n, child.at = child, at
	}
	return n
}

func (n *node) set(pair *unstable.Node) { n.descend(pair.Key()).fill(pair.Value()) }

func (n *node) fill(value *unstable.Node) {
	if value.Raw.Length > 0 {
		n.at = int(value.Raw.Offset)
	}
	switch n.kind = value.Kind; value.Kind {
	case unstable.InlineTable:
		n.kind = unstable.Table
		for pairs := value.Children(); pairs.Next(); {
			n.set(pairs.Node())
		}
	case unstable.Array:
		for items := value.Children(); items.Next(); {
			item := &node{keyAt: n.keyAt, at: n.at}
			item.fill(items.Node())
			n.children = append(n.children, item)
		}
	default:
		n.text = string(value.Data)
	}
}

func (d *document) line(offset int) int { return bytes.Count(d.text[:offset], []byte("\n")) + 1 }

func (d *document) errorAt(offset int, message, hint string) *Error {
	start := bytes.LastIndexByte(d.text[:offset], '\n') + 1
	return &Error{d.name, d.line(offset), utf8.RuneCount(d.text[start:offset]) + 1, message, hint}
}

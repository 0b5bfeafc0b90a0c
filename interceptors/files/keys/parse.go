package keys

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// maxNesting keeps a file of nothing but brackets from the parsers, which recurse.
const maxNesting = 1000

// parse returns a file's documents: YAML may have several, and an empty file has none.
func parse(path, text string) (documents []*value, err error) {
	if text = strings.TrimPrefix(text, "\ufeff"); strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if nesting(text) > maxNesting {
		return nil, errors.New("it is nested too deeply")
	}
	var format string
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json", ".jsonc":
		format = "JSON"
		documents, err = parseJSON(text)
	case ".toml":
		format = "TOML"
		documents, err = parseTOML(text)
	case ".yaml", ".yml":
		format = "YAML"
		documents, err = parseYAML(text)
	default:
		return parseAny(text)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid %s", format)
	}
	return documents, nil
}

func nesting(text string) (deepest int) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// parseAny reads such files as Cargo.lock and .babelrc. Nearly any text is a YAML scalar, so only a table counts.
func parseAny(text string) ([]*value, error) {
	for _, read := range []func(string) ([]*value, error){parseJSON, parseTOML, parseYAML} {
		if documents, err := read(text); err == nil && len(documents) > 0 && documents[0].members != nil {
			return documents, nil
		}
	}
	return nil, errors.New("it is not JSON, TOML or YAML")
}

// parseJSON allows comments and trailing commas, as tsconfig.json has them.
func parseJSON(text string) ([]*value, error) {
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	var decoded any
	err = decoder.Decode(&decoded)
	return []*value{fromDecoded(decoded)}, err
}

func parseTOML(text string) ([]*value, error) {
	var decoded map[string]any
	err := toml.Unmarshal([]byte(text), &decoded)
	return []*value{fromDecoded(decoded)}, err
}

func fromDecoded(decoded any) *value {
	switch decoded := decoded.(type) {
	case map[string]any:
		table := &value{members: map[string]*value{}}
		for name, member := range decoded {
			table.members[name] = fromDecoded(member)
		}
		return table
	case []any:
		list := &value{items: []*value{}}
		for _, item := range decoded {
			list.items = append(list.items, fromDecoded(item))
		}
		return list
	case string:
		return &value{text: strconv.Quote(decoded)}
	case nil:
		return &value{text: "null"}
	}
	return &value{text: fmt.Sprint(decoded)}
}

func parseYAML(text string) (documents []*value, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		// Decoding refuses aliases that loop or multiply. Its result is of no use: it takes version 1.10 for 1.1.
		if err := node.Decode(new(any)); err != nil {
			return nil, err
		}
		documents = append(documents, fromYAML(node.Content[0]))
	}
}

func fromYAML(node *yaml.Node) *value {
	switch node.Kind {
	case yaml.AliasNode:
		return fromYAML(node.Alias)
	case yaml.SequenceNode:
		list := &value{items: []*value{}}
		for _, item := range node.Content {
			list.items = append(list.items, fromYAML(item))
		}
		return list
	case yaml.MappingNode:
		table := &value{members: map[string]*value{}}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if name, member := node.Content[i], fromYAML(node.Content[i+1]); name.ShortTag() == "!!merge" {
				table.inherit(member)
			} else {
				table.members[name.Value] = member
			}
		}
		return table
	}
	if node.ShortTag() == "!!str" || node.Value == "" {
		return &value{text: strconv.Quote(node.Value)}
	}
	return &value{text: node.Value}
}

// inherit takes what v lacks from a table, or from each in a list.
func (v *value) inherit(from *value) {
	for _, item := range from.items {
		v.inherit(item)
	}
	for name, member := range from.members {
		if v.members[name] == nil {
			v.members[name] = member
		}
	}
}

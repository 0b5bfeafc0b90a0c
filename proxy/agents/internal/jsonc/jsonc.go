// Package jsonc reads and edits settings files: JSON that may have comments.
//
// hujson parses and prints. Its Patch is not used, since that deletes the comments
// around what it removes, and a user's file must come back byte for byte.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tailscale/hujson"

	"guard/interceptors/files"
)

// Unmarshal is json.Unmarshal for text that may have comments.
func Unmarshal[T any](text []byte, into *T) error {
	plain, err := hujson.Standardize(terminated(text))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// terminated adds a newline, without which hujson rejects a last // comment.
func terminated(text []byte) []byte { return slices.Concat(text, []byte("\n")) }

func pack(root hujson.Value) []byte { return bytes.TrimSuffix(root.Pack(), []byte("\n")) }

// Layer reads files over one another, so that a later one wins. One that is
// missing or broken is left for its own program to complain of.
func Layer[T any](into *T, paths ...string) {
	for _, file := range paths {
		if text, err := files.Read(file); err == nil {
			_ = Unmarshal(text, into)
		}
	}
}

// Append adds an element to the list at outer.inner, and makes both if need be.
// All the bytes that were in text stay, in their order.
func Append(text []byte, outer, inner string, element []byte) ([]byte, error) {
	root, err := hujson.Parse(terminated(text))
	if err != nil {
		return nil, err
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("the settings are not an object")
	}
	table, ok := member(top, outer, "\n  ", &hujson.Object{AfterExtra: []byte("\n  ")}).(*hujson.Object)
	if !ok {
		return nil, errors.New(outer + " is not an object")
	}
	list, ok := member(table, inner, "\n    ", &hujson.Array{}).(*hujson.Array)
	if !ok {
		return nil, errors.New(outer + "." + inner + " is not a list")
	}
	value, err := hujson.Parse(element)
	list.Elements = append(list.Elements, value)
	return pack(root), err
}

// member returns an object's member, after adding it with this value if absent.
func member(object *hujson.Object, name, indent string, value hujson.ValueTrimmed) hujson.ValueTrimmed {
	if at := index(object, name); at >= 0 {
		return object.Members[at].Value.Value
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: []byte(indent), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	})
	return value
}

func index(object *hujson.Object, name string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == name
	})
}

// Remove undoes Append: it takes the elements that match out of every list in
// outer, along with the lists and the object that this leaves empty.
func Remove(text []byte, outer string, matches func(element []byte) bool) ([]byte, error) {
	root, err := hujson.Parse(terminated(text))
	if err != nil {
		return nil, err
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok || index(top, outer) < 0 {
		return text, nil
	}
	at := index(top, outer)
	table, ok := top.Members[at].Value.Value.(*hujson.Object)
	if !ok || len(table.Members) == 0 {
		return text, nil
	}
	for i, m := range slices.Backward(table.Members) {
		if list, ok := m.Value.Value.(*hujson.Array); ok && removeElements(list, matches) && len(list.Elements) == 0 && blank(list.AfterExtra) {
			removeMember(table, i)
		}
	}
	if len(table.Members) == 0 && blank(table.AfterExtra) {
		removeMember(top, at)
	}
	return pack(root), nil
}

func removeElements(list *hujson.Array, matches func([]byte) bool) (removed bool) {
	for i, element := range slices.Backward(list.Elements) {
		if matches(element.Pack()) {
			keepComments(element.BeforeExtra, &list.AfterExtra)
			list.Elements, removed = slices.Delete(list.Elements, i, i+1), true
		}
	}
	if last := len(list.Elements) - 1; removed && last >= 0 {
		dropComma(&list.Elements[last], &list.AfterExtra)
	}
	return removed
}

func removeMember(object *hujson.Object, at int) {
	keepComments(object.Members[at].Name.BeforeExtra, &object.AfterExtra)
	object.Members = slices.Delete(object.Members, at, at+1)
	if last := len(object.Members) - 1; last >= 0 {
		dropComma(&object.Members[last].Value, &object.AfterExtra)
	}
}

func blank(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) == 0 }

func keepComments(from hujson.Extra, to *hujson.Extra) {
	if !blank(from) {
		*to = slices.Concat(from, *to)
	}
}

// dropComma is needed because hujson writes a comma after a last value that has
// anything behind it, and a trailing comma is not JSON.
func dropComma(last *hujson.Value, end *hujson.Extra) {
	*end, last.AfterExtra = slices.Concat(last.AfterExtra, *end), nil
}

// Package lists holds what the standard library's slices lacks.
package lists

import "slices"

// Map returns what convert makes of each item. The list is never nil.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i := range items {
		converted[i] = convert(items[i])
	}
	return converted
}

// AppendNew appends each item that the list does not hold yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

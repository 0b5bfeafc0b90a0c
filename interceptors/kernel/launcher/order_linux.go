package launcher

import (
	"slices"
	"strconv"
)

// Order tells the launcher what to become.
type Order struct {
	Filtered bool
	// Shown is Path as a message may have it.
	Path, Shown string
	Argv, Env   []string
}

// Encode ends each field with NUL, the one byte that exec cannot carry.
func (o Order) Encode() (data []byte) {
	head := []string{strconv.FormatBool(o.Filtered), strconv.Itoa(len(o.Argv)), strconv.Itoa(len(o.Env)), o.Path, o.Shown}
	for _, field := range slices.Concat(head, o.Argv, o.Env) {
		data = append(append(data, field...), 0)
	}
	return data
}

// decodeOrder fails on an order that was cut short or never sent.
func decodeOrder(data []byte) (Order, bool) {
	const head = 5
	var fields []string
	for end := slices.Index(data, 0); end >= 0; end = slices.Index(data, 0) {
		fields, data = append(fields, string(data[:end])), data[end+1:]
	}
	if len(fields) < head {
		return Order{}, false
	}
	args, _ := strconv.Atoi(fields[1])
	vars, _ := strconv.Atoi(fields[2])
	if len(fields) != head+args+vars {
		return Order{}, false
	}
	return Order{fields[0] == "true", fields[3], fields[4], fields[head : head+args], fields[head+args:]}, true
}

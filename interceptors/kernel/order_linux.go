package kernel

import (
	"slices"
	"strconv"
	"strings"
)

// order tells the launcher what to become.
type order struct {
	filtered  bool
	path      string
	argv, env []string
}

// encode ends each field with NUL, the one byte that exec cannot carry.
func (o order) encode() []byte {
	head := []string{strconv.FormatBool(o.filtered), strconv.Itoa(len(o.argv)), strconv.Itoa(len(o.env)), o.path}
	return []byte(strings.Join(slices.Concat(head, o.argv, o.env), "\x00") + "\x00")
}

// decodeOrder fails on an order that was cut short or never sent.
func decodeOrder(data []byte) (order, bool) {
	const head = 4
	fields := strings.Split(string(data), "\x00")
	fields = fields[:len(fields)-1]
	if len(fields) < head {
		return order{}, false
	}
	args, _ := strconv.Atoi(fields[1])
	vars, _ := strconv.Atoi(fields[2])
	if len(fields) != head+args+vars {
		return order{}, false
	}
	return order{fields[0] == "true", fields[3], fields[head : head+args], fields[head+args:]}, true
}

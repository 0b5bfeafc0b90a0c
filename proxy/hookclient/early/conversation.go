package early

import (
	"cmp"
	"hash/fnv"
	"strconv"
)

// SocketName returns the file name of the socket of a payload's conversation.
func SocketName(payload []byte) string {
	var conversation, session, sessionCamel, dir, subagent, parent string
	wanted := map[string]*string{
		"conversation_id": &conversation, "session_id": &session, "sessionId": &sessionCamel, "cwd": &dir,
		"agent_id": &subagent, "parent_agent_id": &parent,
	}
	for key, value := range outerStrings(payload) {
		if field := wanted[string(key)]; field != nil {
			*field = string(value)
		}
	}
	// Some agents give a subagent a session of its own.
	if subagent == session {
		session = cmp.Or(parent, session)
	}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(cmp.Or(conversation, session, sessionCamel, dir)))
	return strconv.FormatUint(sum.Sum64(), 16) + ".socket"
}

// outerStrings yields the members of a JSON object whose values are strings, with their escapes as they stand.
func outerStrings(object []byte) func(yield func(key, value []byte) bool) {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		depth, isValue := 0, false
		for i := 0; i < len(object); i++ {
			switch object[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case ':', ',':
				isValue = object[i] == ':'
			case '"':
				text := object[i+1 : stringEnd(object, i+1)]
				i += len(text) + 1
				if depth == 1 && isValue && !yield(key, text) {
					return
				}
				key = text
			}
		}
	}
}

func stringEnd(text []byte, i int) int {
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}

// usualSocket returns where a conversation's supervisor listens if the data folder can be written.
func usualSocket(payload []byte) string {
	data := getenv("XDG_DATA_HOME")
	if data == "" || data[0] != '/' {
		data = "/" + getenv("HOME") + "/.local/share"
	}
	if root := data + "/guard/run"; Private(root) {
		return root + "/" + SocketName(payload)
	}
	return ""
}

// Package early answers a hook call while the program is still initialising.
//
// The libraries that guard links take longer to initialise than a hook call takes. Go
// initialises packages in the order of their paths, as far as their imports allow, so this one
// runs right after syscall, before os and all that needs it. Any import that sorts
// later, or needs one that does (os, time, strings, fmt), would put it behind the libraries.
//
// It takes only the usual course: a supervisor is listening, and says what to print. For all
// else it returns, and package hookclient goes on from [Begun].
package early

import (
	"encoding/base64"
	"errors"
	"io"
	"strconv"
	"syscall"
	_ "unsafe" // for go:linkname
)

// What a hook call is told by its environment and its arguments. Packages live and wire explain them.
const (
	SocketVariable  = "GUARD_SOCKET"
	MemberVariable  = "GUARD_MEMBER"
	DisableVariable = "GUARD_DISABLE"
	FlagOutside     = "--outside"
	FlagEverywhere  = "--everywhere"
)

// Progress is how far a hook call has come.
type Progress struct {
	// Input is what has been read of standard input.
	Input []byte
	// Reply is the supervisor's answer, where it gave one.
	Reply []byte
}

// Begun is what this package did of the process's hook call, before it gave up.
var Begun Progress

// arguments is os.Args, before package os has set that.
//
//go:linkname arguments os.runtime_args
func arguments() []string

func init() {
	args := arguments()
	if len(args) < 3 || len(args) > 4 || args[1] != "hook" || !isGuard(args[0]) || !isPlain(args[2]) || args[2] == "" || args[2][0] == '-' {
		return
	}
	flag := ""
	if len(args) == 4 {
		if flag = args[3]; flag != FlagOutside && flag != FlagEverywhere {
			return
		}
	}
	if output, ok := Begun.call(args[2], flag); ok {
		if writeAll(1, output) != nil {
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
}

// isGuard tells guard from a shell link, whose "hook" would be a script's name.
func isGuard(program string) bool {
	return len(program) < 2 || program[len(program)-2:] != "sh"
}

// call returns what the hook must print, and false where that takes the whole program.
func (p *Progress) call(agent, flag string) (output []byte, ok bool) {
	socket, member := getenv(SocketVariable), getenv(MemberVariable)
	var whole bool
	if p.Input, whole = readInput(); !whole || !isPlain(member) {
		return nil, false
	}
	hook := `"agent":"` + agent + `"`
	switch {
	case socket != "" && flag == FlagOutside:
		return nil, exists(folderOf(socket))
	case socket == "" && (flag == "" || getenv(DisableVariable) == "1"):
		return nil, false
	case socket == "":
		socket, member = usualSocket(p.Input), ""
		hook += `,"parent":` + strconv.Itoa(syscall.Getppid())
	}
	request := []byte(`{"member":"` + member + `","hook":{` + hook + `,"payload":"`)
	request = append(base64.StdEncoding.AppendEncode(request, WithoutMark(p.Input)), "\"}}\n"...)
	p.Reply = exchange(socket, request)
	return outputOf(p.Reply)
}

// WithoutMark drops the byte order mark that Cursor has been seen to put first.
func WithoutMark(payload []byte) []byte {
	if mark := "\ufeff"; len(payload) >= len(mark) && string(payload[:len(mark)]) == mark {
		return payload[len(mark):]
	}
	return payload
}

// outputOf reads the two replies that say nothing but what to print.
func outputOf(reply []byte) (output []byte, ok bool) {
	const empty, before, after = "{}\n", `{"output":"`, "\"}\n"
	end := len(reply) - len(after)
	if end < len(before) || string(reply[:len(before)]) != before || string(reply[end:]) != after {
		return nil, string(reply) == empty
	}
	output, err := base64.StdEncoding.AppendDecode(nil, reply[len(before):end])
	return output, err == nil
}

// largePayload is where the start of the program no longer matters.
const largePayload = 1 << 20

func readInput() (input []byte, whole bool) {
	for len(input) < largePayload {
		var err error
		if input, err = readMore(0, input); err != nil {
			return input, errors.Is(err, io.EOF)
		}
	}
	return input, false
}

// exchange returns the line that answers a request, or nil.
func exchange(socket string, request []byte) (reply []byte) {
	if socket == "" {
		return nil
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = syscall.Close(fd) }()
	if connect(fd, socket) != nil || writeAll(fd, request) != nil {
		return nil
	}
	for len(reply) == 0 || reply[len(reply)-1] != '\n' {
		if reply, err = readMore(fd, reply); err != nil {
			return nil
		}
	}
	return reply
}

// isPlain reports whether text can stand in a JSON string as it is.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

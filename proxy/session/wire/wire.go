// Package wire is how guard's small clients talk to the supervisor: one JSON
// request and one JSON reply on a connection.
//
// A client is whatever binary is installed now, while the supervisor may have
// started before an upgrade. So fields are only ever added.
package wire

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"guard/proxy/hookclient/early"
)

// The variables that clients pass on, so that the supervisor knows who calls.
const (
	// MemberVariable is set below a guard that has joined the session.
	MemberVariable = early.MemberVariable
	// ShellChainVariable holds a token for each judged shell above a process, the outermost first.
	ShellChainVariable = "GUARD_DEED"
)

// The flags of a hook that is installed in an agent's settings. Outside a session,
// both lead to a supervisor of the conversation's own.
const (
	// FlagOutside does nothing inside a session, whose launch has added a hook of its own.
	FlagOutside = early.FlagOutside
	// FlagEverywhere is for an agent that takes no hook at its launch.
	FlagEverywhere = early.FlagEverywhere
)

// Request holds exactly one call.
type Request struct {
	Member string `json:"member,omitempty"`
	Hook   *Hook  `json:"hook,omitempty"`
	Shell  *Shell `json:"shell,omitempty"`
	Join   *Join  `json:"join,omitempty"`

	Announcement *Announcement `json:"announcement,omitempty"`
}

// Announcement is the relay's word that a conversation is about to run a line or write files, has run a line, or has broken off its turn.
type Announcement struct {
	Conversation string   `json:"conversation"`
	Line         string   `json:"line,omitempty"`
	Writes       []string `json:"writes,omitempty"`
	// Returned is a Line whose tool call has ended.
	Returned string `json:"returned,omitempty"`
	// End is the payload of the hook that should have told of the turn's end.
	End []byte `json:"end,omitempty"`
}

// Hook is an agent's hook call.
type Hook struct {
	Agent   string `json:"agent"`
	Payload []byte `json:"payload"`
	// Parent is the process that ran an installed hook.
	Parent int `json:"parent,omitempty"`
}

// Shell is a shell that is about to start.
type Shell struct {
	Argv       []string `json:"argv"`
	Dir        string   `json:"dir"`
	Env        []string `json:"env"`
	ShellChain string   `json:"deed,omitempty"`
}

// Join is a guard that was launched inside the session. It calls twice: for
// its briefing, and then with Ready for the command that it is about to become.
type Join struct {
	Name  string   `json:"name"`
	Args  []string `json:"args"`
	Dir   string   `json:"dir"`
	Env   []string `json:"env"`
	Role  string   `json:"role,omitempty"`
	Ready *Ready   `json:"ready,omitempty"`
	// NoKernel is set where the launch asked to do without the kernel interceptor.
	NoKernel bool `json:"no_kernel,omitempty"`
}

// Ready says how a joining guard has prepared its agent.
type Ready struct {
	Argv        []string `json:"argv"`
	BriefByHook bool     `json:"brief_by_hook"`
}

// Reply is the supervisor's answer.
type Reply struct {
	// Output is what a hook prints.
	Output []byte `json:"output,omitempty"`

	// Refuse is set for a hook only where the supervisor could not word an Output.
	Refuse bool `json:"refuse,omitempty"`
	// Message is for the client's stderr.
	Message    string `json:"message,omitempty"`
	ShellChain string `json:"deed,omitempty"`

	Member      string `json:"member,omitempty"`
	Briefing    string `json:"briefing,omitempty"`
	ContextFile string `json:"context_file,omitempty"`
}

// UnknownDialect is the reply to a hook whose payload the supervisor cannot read.
func UnknownDialect(agent string) Reply {
	return Reply{Refuse: true, Message: "guard: refused: this session's guard knows no hook dialect called " + agent}
}

// Call sends a request and waits for its reply.
func Call(socket string, request Request) (Reply, error) {
	var reply Reply
	conn, err := Dial(socket)
	if err != nil {
		return reply, err
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(request); err != nil {
		return reply, err
	}
	err = json.NewDecoder(conn).Decode(&reply)
	return reply, err
}

// Listening reports whether some process has the socket open.
func Listening(socket string) bool {
	conn, err := Dial(socket)
	if err == nil {
		conn.Close()
	}
	// Any other fault, such as a full backlog, is no reason to take the socket from its owner.
	return !errors.Is(err, syscall.ECONNREFUSED) && !errors.Is(err, os.ErrNotExist)
}

// Listen makes the socket. Its folder must be closed to other users.
func Listen(socket string) (net.Listener, error) {
	return nearby(socket, func(name string) (net.Listener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: name, Net: "unix"})
		if err != nil {
			return nil, err
		}
		// The name may be relative, and the socket goes with its folder anyway.
		listener.SetUnlinkOnClose(false)
		return listener, os.Chmod(name, 0o600)
	})
}

// Serve answers calls until the listener is closed. A call's context ends when
// its client goes away, as when the user interrupts the agent.
func Serve(listener net.Listener, answer func(context.Context, Request) Reply) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Out of descriptors: the callers wait in the backlog meanwhile.
			time.Sleep(10 * time.Millisecond)
			continue
		}
		go serve(conn, answer)
	}
}

func serve(conn net.Conn, answer func(context.Context, Request) Reply) {
	defer conn.Close()
	var request Request
	if json.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	_ = json.NewEncoder(conn).Encode(answer(ctx, request))
}

// nearby calls use with a name for the socket that fits in an address, from
// inside its folder if need be.
func nearby[T any](socket string, use func(name string) (T, error)) (result T, err error) {
	if len(socket) <= early.MaxAddress {
		return use(socket)
	}
	back, err := os.Open(".")
	if err != nil {
		return result, err
	}
	defer back.Close()
	if err := os.Chdir(filepath.Dir(socket)); err != nil {
		return result, err
	}
	result, err = use(filepath.Base(socket))
	return result, errors.Join(err, back.Chdir())
}

// Dial connects to a socket, however long its path is.
func Dial(socket string) (net.Conn, error) {
	return nearby(socket, func(name string) (net.Conn, error) { return net.Dial("unix", name) })
}

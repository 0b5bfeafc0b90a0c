package hookclient

import (
	"fmt"
	"net"
	"os"
	"syscall"

	"guard/proxy/session/live"
	"guard/proxy/session/wire"
)

// SupervisorCommand is the first argument of a guard that supervises one conversation.
// The second is its socket, whose listener is file 3.
const SupervisorCommand = "--supervise-conversation"

// callConversation puts a call to the supervisor of its conversation, which it starts
// where there is none: at the first hook, after an idle end, and after a crash.
func callConversation(call wire.Hook, answered []byte) (reply wire.Reply, err error) {
	socket, err := live.ConversationSocket(call.Payload)
	if err != nil {
		return reply, err
	}
	call.Parent = os.Getppid()
	request := wire.Request{Hook: &call}
	// A supervisor that is ending takes one more try.
	const starts = 3
	reply, err = ask(socket, request, answered)
	for tries := 0; err != nil && tries < starts; tries++ {
		if err = start(socket); err == nil {
			reply, err = wire.Call(socket, request)
		}
	}
	return reply, err
}

// start listens on the supervisor's behalf, so that calls can queue while it starts up.
func start(socket string) error {
	unlock, err := live.LockSockets(socket)
	if err != nil {
		return err
	}
	defer unlock()
	if wire.Listening(socket) {
		return nil
	}
	_ = os.Remove(socket)
	listener, err := wire.Listen(socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	file, err := listener.(*net.UnixListener).File()
	if err != nil {
		return err
	}
	defer file.Close()
	// An agent waits for the end of a hook's output, which the supervisor must not hold open.
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	self, err := os.Executable()
	if err == nil {
		_, err = syscall.ForkExec(self, []string{self, SupervisorCommand, socket}, &syscall.ProcAttr{
			Env: os.Environ(), Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), file.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
		})
	}
	if err != nil {
		return fmt.Errorf("start it: %w", err)
	}
	return nil
}

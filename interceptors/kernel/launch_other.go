//go:build !linux

package kernel

import (
	"errors"
	"net"
	"os/exec"
)

var errNeedsLinux = errors.New("it needs Linux")

// Launch exists so that callers compile. There is never one on this system.
type Launch struct{}

// NewLaunch always fails on this system.
func NewLaunch() (*Launch, error) { return nil, errNeedsLinux }

// Command returns nil.
func (*Launch) Command() *exec.Cmd { return nil }

// Ready always fails.
func (*Launch) Ready(string) error { return errNeedsLinux }

// Exec always fails.
func (*Launch) Exec(string, []string, []string) error { return errNeedsLinux }

// Serve always fails.
func (*Launch) Serve(Judge) error { return errNeedsLinux }

// Sublet does nothing.
func (*Launch) Sublet(net.Listener) {}

// Rent always fails.
func Rent(net.Conn) error { return errNeedsLinux }

// Close does nothing.
func (*Launch) Close() {}

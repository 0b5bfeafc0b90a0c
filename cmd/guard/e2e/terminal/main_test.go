// Package terminal_test runs guard on real ptys, under real shells.
package terminal_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) {
	// Under nohup or &, every agent would inherit an ignored signal. One that is
	// caught goes back to its default at exec.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	guardtest.Main(m)
}

type project struct{ *guardtest.Project }

func newProject(t *testing.T) project {
	t.Parallel()
	return project{guardtest.New(t)}
}

// prelude is shared by the stand-in agents that are written in Python.
const prelude = `#!/usr/bin/env python3
import os, signal, subprocess, sys, termios, time, tty
def say(text): os.write(1, text.encode() + b"\r\n")
def note(name, text=""):
    with open(name + ".new", "w") as file: file.write(str(text))
    os.rename(name + ".new", name)
def until(name):
    while not os.path.exists(name) and os.path.exists(".git"): time.sleep(0.01)
note("pids", "%d %d" % (os.getpid(), os.getppid()))
`

// python makes "agent" a program with this body.
func (p project) python(body string) {
	guardtest.Tool(p.T, "python3")
	p.Write(p.Bin+"/agent", prelude+body)
}

// sh makes "agent" a shell script with this body.
func (p project) sh(body string) {
	p.Write(p.Bin+"/agent", `#!/bin/sh
until_() { while [ ! -e "$1" ] && [ -e .git ]; do sleep 0.02; done; }
echo $$ $PPID >pids.new; mv pids.new pids
`+body)
}

func (p project) guardCommand(args ...string) *exec.Cmd {
	return p.Command(guardtest.Binary(p.T), append([]string{"run"}, args...)...)
}

// agent runs the stand-in under guard, which has a terminal to itself.
func (p project) agent() *guardtest.Terminal {
	return guardtest.OnTerminal(p.T, p.guardCommand("agent"), 80, 24)
}

// await returns a file's text, once it is there.
func (p project) await(name string) string {
	p.T.Helper()
	guardtest.Eventually(p.T, name, func() bool { return p.Exists(name) })
	return p.Read(name)
}

func (p project) pids() (agent, supervisor int) {
	p.T.Helper()
	_, err := fmt.Sscan(p.await("pids"), &agent, &supervisor)
	guardtest.Check(p.T, err)
	return agent, supervisor
}

// ps returns one column for a process, or "" where it is gone.
func ps(pid int, column string) string {
	out, _ := exec.Command("ps", "-o", column+"=", "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(out))
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(ps(pid, "ppid"))
	return parent
}

func isStopped(pid int) bool { return strings.HasPrefix(ps(pid, "stat"), "T") }

func awaitEnd(t testing.TB, what string, pid int) {
	t.Helper()
	guardtest.Eventually(t, what+" to end", func() bool {
		state := ps(pid, "stat")
		return state == "" || state[0] == 'Z'
	})
}

func kill(t testing.TB, pid int, sig syscall.Signal) {
	t.Helper()
	if pid >= -1 && pid <= 1 {
		t.Fatalf("no process to send %v to", sig)
	}
	guardtest.Check(t, syscall.Kill(pid, sig))
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func modes(w *guardtest.Terminal) (found unix.Termios) {
	w.Control(func(fd int) error {
		current, err := unix.IoctlGetTermios(fd, getModes)
		if err == nil {
			found = *current
		}
		return err
	})
	return found
}

func isRaw(w *guardtest.Terminal) bool { return modes(w).Lflag&(unix.ICANON|unix.ECHO|unix.ISIG) == 0 }

func isCooked(w *guardtest.Terminal) bool {
	const cooked = unix.ICANON | unix.ECHO | unix.ISIG
	return modes(w).Lflag&cooked == cooked && modes(w).Oflag&unix.OPOST != 0
}

// shell is an interactive shell with job control.
type shell struct {
	*guardtest.Terminal
	name  string
	lines int
}

// plainShell neither edits lines nor repairs the terminal after a job, so it
// shows what guard itself has left behind.
const plainShell = "dash"

func (p project) shell(name string) *shell {
	p.T.Helper()
	flags := map[string][]string{plainShell: {"-i"}, "bash": {"--norc", "-i"}, "zsh": {"-f", "-i"}, "fish": {"--no-config", "-i"}}
	s := &shell{Terminal: guardtest.OnTerminal(p.T, p.Command(guardtest.Tool(p.T, name), flags[name]...), 100, 60), name: name}
	s.sync()
	return s
}

func (s *shell) enter(line string) { s.Type(line + "\r") }

// sync waits until the shell has run all that was typed.
func (s *shell) sync() {
	s.lines++
	s.enter(fmt.Sprintf("echo sync''ed-%d.", s.lines))
	s.WaitFor(fmt.Sprintf("synced-%d.", s.lines))
}

// awaitTerminal waits until the shell has taken the terminal back from a job.
func (s *shell) awaitTerminal() {
	s.Until("the shell to have the terminal", func() bool { return s.foreground() == s.Cmd.Process.Pid })
}

func (s *shell) foreground() (group int) {
	s.Control(func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return group
}

func (s *shell) expectStatus(status int) {
	s.awaitTerminal()
	variable := "$?"
	if s.name == "fish" {
		variable = "$status"
	}
	s.lines++
	s.enter(fmt.Sprintf("echo status-%d-%s.", s.lines, variable))
	s.WaitFor(fmt.Sprintf("status-%d-%d.", s.lines, status))
}

func eachShell(t *testing.T, test func(t *testing.T, p project, s *shell)) {
	t.Parallel()
	for _, name := range []string{plainShell, "bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			test(t, p, p.shell(name))
		})
	}
}

func create(t testing.TB, path string) *os.File {
	file, err := os.Create(path)
	guardtest.Check(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

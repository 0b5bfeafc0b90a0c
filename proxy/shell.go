package proxy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"guard/interceptors/checksum"
	"guard/interceptors/environ"
	"guard/proxy/hookclient"
	"guard/proxy/session/live"
	"guard/proxy/session/process"
	"guard/proxy/session/wire"
)

// The shell interceptor is a folder of links to guard that bear the names of
// shells. They are links and not scripts because /bin/sh would drop exported
// functions from the environment on the way.

const (
	// loginFolder holds the link that $SHELL is pointed at.
	loginFolder = "login"
	// shellVariable keeps the user's real $SHELL.
	shellVariable = "GUARD_SHELL"
)

var (
	pathShells = []string{"bash", "sh", "zsh"}
	// loginShells are those whose language guard reads.
	loginShells = []string{"bash", "sh", "zsh", "dash", "ksh"}
)

// interceptShells returns env with $SHELL and PATH leading to guard. The links
// outlast the session, since a process that survives it keeps that environment.
func interceptShells(env []string, root string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, "shells-"+checksum.Of(self)[:8])
	if err := os.MkdirAll(filepath.Join(dir, loginFolder), 0o700); err != nil {
		return nil, err
	}
	var links []string
	for _, name := range pathShells {
		// A link for a shell that is missing would make it seem installed.
		if _, err := realShell(name); err == nil {
			links = append(links, filepath.Join(dir, name))
		}
	}
	if login := os.Getenv("SHELL"); slices.Contains(loginShells, filepath.Base(login)) && !process.IsGuard(login) {
		link := filepath.Join(dir, loginFolder, filepath.Base(login))
		links = append(links, link)
		env = environ.With(environ.With(env, shellVariable, login), "SHELL", link)
	}
	for _, link := range links {
		if err := os.Symlink(self, link); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, err
		}
	}
	// Without a PATH, programs search a default of their own, which a new one would hide.
	if path := os.Getenv("PATH"); path != "" {
		env = environ.With(env, "PATH", dir+string(os.PathListSeparator)+path)
	}
	return env, nil
}

// IsShell reports whether guard was started under the name of a shell, and so
// must call [Shell].
func IsShell(argv0 string) bool { return slices.Contains(loginShells, process.Name([]string{argv0})) }

// Shell puts a shell's command to the session, and then becomes the real shell.
// tell shows the caller a refusal or a warning. It returns a nil error, and the
// status of a command that could not be run, where the command is refused.
func Shell(argv []string, tell func(message string)) (status int, err error) {
	name := process.Name(argv)
	path, err := realShell(name)
	if login := os.Getenv(shellVariable); login != "" && filepath.Base(filepath.Dir(argv[0])) == loginFolder {
		path, err = login, nil
	}
	if err != nil {
		return StatusNotFound, &StartError{Name: name, Err: err}
	}
	env := os.Environ()
	if socket := os.Getenv(live.SocketVariable); socket != "" {
		reply := judgeShell(socket, argv, env)
		if reply.Message != "" {
			tell(reply.Message)
		}
		if reply.Refuse {
			return statusNotRunnable, nil
		}
		env = environ.With(env, wire.ShellChainVariable, reply.ShellChain)
	}
	if strings.Contains(argv[0], "/") {
		argv = slices.Concat([]string{path}, argv[1:])
	}
	return statusNotRunnable, &StartError{Name: name, Err: syscall.Exec(path, argv, env)}
}

func judgeShell(socket string, argv, env []string) wire.Reply {
	dir, _ := os.Getwd()
	call := wire.Shell{Argv: argv, Dir: dir, Env: env, ShellChain: os.Getenv(wire.ShellChainVariable)}
	reply, err := wire.Call(socket, wire.Request{Member: os.Getenv(wire.MemberVariable), Shell: &call})
	// An agent's sandbox forbids sockets with EPERM. Its hooks have judged the
	// command, and refusing here would break every script that it runs.
	if err == nil || live.Ended(socket) || errors.Is(err, os.ErrPermission) {
		return reply
	}
	return wire.Reply{Refuse: true, Message: hookclient.Unreachable(err)}
}

// realShell searches PATH, passing over the links of this and any other guard.
func realShell(name string) (string, error) {
	for _, dir := range filepath.SplitList(environ.SearchPath(os.Environ())) {
		path := filepath.Join(dir, name)
		if _, err := exec.LookPath(path); err == nil && !strings.HasPrefix(filepath.Base(dir), "shells-") && !process.IsGuard(path) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

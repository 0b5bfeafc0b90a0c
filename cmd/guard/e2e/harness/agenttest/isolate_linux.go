package agenttest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/shell"
)

// A run begins as a copy of the test binary in a new network namespace. That
// copy opens the model's port, hands the listener to the test, and becomes the
// program to run, so that nothing stands between the test and the program.
const enterFlag = "-agenttest.enter"

func init() {
	if len(os.Args) > 3 && os.Args[1] == enterFlag {
		fmt.Fprintln(os.Stderr, "agenttest:", enter(os.Args[2], os.Args[3:]))
		os.Exit(1)
	}
}

// isolate returns shell words that run a program with model as its network.
func isolate(p *guardtest.Project, dir string, model http.Handler) string {
	p.T.Helper()
	self, err := os.Executable()
	guardtest.Check(p.T, err)
	socket := dir + "/listeners"
	listeners, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: socket})
	guardtest.Check(p.T, err)
	server := &http.Server{Handler: model}
	p.T.Cleanup(func() {
		listeners.Close()
		server.Close()
	})
	go serve(listeners, server)

	words := shell.Quote(guardtest.Tool(p.T, "unshare")) + " --net"
	if os.Getuid() != 0 {
		words += " --map-current-user --keep-caps"
	}
	words += " " + shell.Quote(self) + " " + enterFlag + " " + shell.Quote(socket)
	if trial := p.Shell(words + " true"); trial.Status != 0 {
		guardtest.Missing(p.T, "a private network namespace ("+strings.TrimSpace(trial.Stderr)+")")
	}
	return words
}

func serve(listeners *net.UnixConn, server *http.Server) {
	for {
		control := make([]byte, unix.CmsgSpace(4))
		_, n, _, _, err := listeners.ReadMsgUnix(make([]byte, 1), control)
		if err != nil {
			return
		}
		if listener, err := received(control[:n]); err == nil {
			go func() { _ = server.Serve(listener) }()
		}
	}
}

func received(control []byte) (net.Listener, error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), address)
	defer file.Close()
	return net.FileListener(file)
}

// enter returns only with an error.
func enter(socket string, argv []string) error {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, loopback); err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	if err := unix.Sendmsg(fd, []byte{0}, unix.UnixRights(int(file.Fd())), &unix.SockaddrUnix{Name: socket}, 0); err != nil {
		return err
	}
	// Codex's sandbox will not start with capabilities that it did not expect.
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return err
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, argv, os.Environ())
}

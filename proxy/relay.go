package proxy

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"guard/interceptors/execute"
	"guard/proxy/agents"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
	"guard/recorder/history/reported"
)

// RelayCommand is the first argument of a guard that must call [Relay].
const RelayCommand = "--relay"

// Relay runs an agent whose hooks leave something out, and stands between it and its host.
// It returns the status to exit with.
func Relay(dialect string, argv []string) (int, error) {
	agent := agents.Find(dialect, nil)
	if agent == nil || agent.Stream() == nil || len(argv) == 0 {
		return StatusFailure, errors.New(RelayCommand + " is for guard's own use")
	}
	var cmd *exec.Cmd
	var toAgent io.WriteCloser
	var fromAgent io.Reader
	asChild := func(path string, argv, env []string) error {
		var errIn, errOut error
		cmd = &exec.Cmd{Path: path, Args: argv, Env: env, Stderr: os.Stderr}
		toAgent, errIn = cmd.StdinPipe()
		fromAgent, errOut = cmd.StdoutPipe()
		if err := errors.Join(errIn, errOut); err != nil {
			return err
		}
		return cmd.Start()
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := execute.File(argv[0], argv, os.Environ(), asChild); err != nil {
		start := &StartError{Name: argv[0], Err: err}
		return start.Status(), start
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received)
		}
	}()
	r := &relay{dialect: dialect, stream: agent.Stream(), open: map[string]*relayed{}, asked: map[string]chan agents.Message{}}
	r.caller.to, r.worker.to = os.Stdout, toAgent
	hostLine, agentLine := r.fromCaller, r.fromWorker
	if r.stream.FromAgent() {
		r.caller.to, r.worker.to, hostLine, agentLine = toAgent, os.Stdout, r.fromWorker, r.fromCaller
	}
	if announcer := agent.Announcer(argv[1:]); announcer != nil {
		var turn sync.Mutex
		hostLine, agentLine = announcing(&turn, announcer.FromHost, hostLine), announcing(&turn, announcer.FromAgent, agentLine)
	}
	go func() {
		eachLine(os.Stdin, hostLine)
		// What the host sent before it closed its end still reaches the agent.
		r.judging.wait()
		r.ending.wait()
		toAgent.Close()
	}()
	eachLine(fromAgent, agentLine)
	r.ending.wait()
	_ = cmd.Wait()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// announcing tells the session what read finds in each line, before next gets that.
// turn keeps a conversation's next prompt from overtaking the end of its last.
func announcing(turn *sync.Mutex, read func(agents.Message) *wire.Announcement, next func(line []byte)) func(line []byte) {
	return func(line []byte) {
		turn.Lock()
		if found := read(reported.Lenient[agents.Message](line)); found != nil {
			// Where this fails, a tool is judged all the same, for the conversation that acted last.
			_, _ = wire.Call(os.Getenv(live.SocketVariable), wire.Request{Announcement: found})
		}
		turn.Unlock()
		next(line)
	}
}

func eachLine(from io.Reader, take func(line []byte)) {
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		if len(line) > 0 {
			take(line)
		}
		if err != nil {
			return
		}
	}
}

package proxy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"guard/proxy/agents"
	"guard/proxy/hookclient"
	"guard/proxy/hookclient/early"
)

// RelayCommand is the first argument of a guard that must call [Relay].
const RelayCommand = "--relay"

// Relay runs an agent that speaks the Agent Client Protocol, and passes its messages on as they are.
// The agent has the editor write its files, which neither a hook nor the kernel would see, so each
// such request is first put to the session. It returns the status to exit with.
func Relay(dialect string, argv []string) (int, error) {
	agent := agents.Find(dialect, nil)
	if agent == nil || len(argv) == 0 {
		return StatusFailure, errors.New(RelayCommand + " is for guard's own use")
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	toAgent, errIn := cmd.StdinPipe()
	fromAgent, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return StatusFailure, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	if err := cmd.Start(); err != nil {
		start := &StartError{Name: argv[0], Err: err}
		return start.Status(), start
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received)
		}
	}()
	r := &relay{agent: agent, toAgent: toAgent}
	go func() {
		eachLine(os.Stdin, r.fromEditor)
		toAgent.Close()
	}()
	eachLine(fromAgent, r.fromAgent)
	_ = cmd.Wait()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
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

type relay struct {
	agent *agents.Agent
	// writes holds each [relayedWrite] that the editor has yet to answer, by its id.
	writes sync.Map

	mu      sync.Mutex
	toAgent io.Writer
}

type relayedWrite struct {
	path, content string
	// created is set where the file was made for the editor to fill.
	created bool
}

// message is one of JSON-RPC.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method,omitempty"`
	Params  *writeParams    `json:"params,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

type writeParams struct{ Path, Content string }

func (r *relay) fromAgent(line []byte) {
	var m message
	if _ = json.Unmarshal(line, &m); m.Method == "fs/write_text_file" && m.Params != nil {
		if refusal := r.admit(string(m.ID), relayedWrite{path: m.Params.Path, content: m.Params.Content}); refusal != "" {
			// Gemini shows its model an error object as "[object Object]", and a bare string as it is.
			reason, _ := json.Marshal(refusal)
			text, _ := json.Marshal(message{Version: "2.0", ID: m.ID, Error: reason})
			// The agent may not read until it has written more.
			go r.send(append(text, '\n'))
			return
		}
	}
	_, _ = os.Stdout.Write(line)
}

func (r *relay) admit(id string, w relayedWrite) (refusal string) {
	if refusal := r.hook(agents.BeforeTool, w); refusal != "" {
		return refusal
	}
	// Opening the file to write shows it to the kernel interceptor, which keeps a copy and counts the change as the task's.
	_, err := os.Lstat(w.path)
	w.created = errors.Is(err, os.ErrNotExist)
	_ = os.MkdirAll(filepath.Dir(w.path), 0o777)
	if file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK, 0o666); err == nil {
		file.Close()
	} else if errors.Is(err, os.ErrPermission) {
		return err.Error()
	}
	r.writes.Store(id, w)
	return ""
}

func (r *relay) fromEditor(line []byte) {
	var m message
	if _ = json.Unmarshal(line, &m); m.Method == "" {
		if answered, ok := r.writes.LoadAndDelete(string(m.ID)); ok {
			w := answered.(relayedWrite)
			if info, err := os.Lstat(w.path); m.Error != nil && w.created && err == nil && info.Size() == 0 {
				_ = os.Remove(w.path)
			}
			r.hook(agents.AfterTool, w)
		}
	}
	r.send(line)
}

func (r *relay) send(line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = r.toAgent.Write(line)
}

// hook tells the session of a write as the agent's own hook would, and returns its refusal.
func (r *relay) hook(kind agents.Kind, w relayedWrite) string {
	output, _ := hookclient.Call(r.agent.Dialect, "", bytes.NewReader(agents.RelayedWrite(kind, w.path, w.content)), early.Progress{})
	return agents.RelayedRefusal(output)
}

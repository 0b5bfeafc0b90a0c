package codexconf

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"guard/proxy/agents/internal/askonce"
)

// probeTimeout is generous, since giving up costs the session its hooks.
const probeTimeout = time.Minute

// Program is an installed Codex.
type Program struct {
	Path string
	Env  []string
	// Dir matters to version managers, which choose a version by it.
	Dir string
}

// Abilities is what only the program itself can say.
type Abilities struct {
	// Hashes maps the key of each hook that runs the command to the hash under
	// which it is trusted. With any other hash, Codex skips it in silence.
	Hashes map[string]string `json:"hashes"`
	// NoDaemon is set where it has the flag --no-daemon.
	NoDaemon bool `json:"no_daemon"`
}

// Probe asks Codex about the hooks that run command, or recalls its answer.
func (p Program) Probe(hooks Hooks, command string) (Abilities, error) {
	override, err := hooks.Override()
	if err != nil {
		return Abilities{}, err
	}
	itself, err := filepath.EvalSymlinks(p.Path)
	if err != nil || !isCodexItself(itself) {
		itself = ""
	}
	return askonce.Answer(itself, override, func() (Abilities, error) { return p.ask(override, command) })
}

func isCodexItself(path string) bool {
	name := filepath.Base(path)
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, err = io.ReadFull(file, start)
	return name == "codex.js" || err == nil && strings.HasPrefix(name, "codex") && string(start) != "#!"
}

func (p Program) ask(override, command string) (Abilities, error) {
	// With an empty home, Codex touches none of the user's state and has no login.
	home, err := os.MkdirTemp("", "guard-codex-")
	if err != nil {
		return Abilities{}, err
	}
	defer os.RemoveAll(home)
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	run := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, p.Path, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = p.Dir, append(slices.Clone(p.Env), "CODEX_HOME="+home), time.Second
		// npm's launcher passes SIGTERM on to the real program, as it cannot SIGKILL.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		return cmd
	}
	help := make(chan []byte, 1)
	go func() {
		text, _ := run("--help").Output()
		help <- text
	}()
	server := run("-c", override, "-c", "features.plugins=false", "-c", "features.apps=false", "-c", "analytics.enabled=false", "app-server")
	hashes, err := listHooks(server, home, command)
	return Abilities{Hashes: hashes, NoDaemon: bytes.Contains(<-help, []byte("--no-daemon"))}, err
}

const listRequest = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"guard","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`

func listHooks(server *exec.Cmd, dir, command string) (map[string]string, error) {
	requests, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	defer func() {
		requests.Close()
		_ = server.Wait()
	}()
	quoted, _ := json.Marshal(dir)
	fmt.Fprintf(requests, listRequest, quoted)
	return readHashes(json.NewDecoder(replies), command)
}

func readHashes(replies *json.Decoder, command string) (map[string]string, error) {
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, Command, CurrentHash string }
			}
		}
	}
	for reply.ID != 2 {
		if err := replies.Decode(&reply); err != nil {
			return nil, fmt.Errorf("its app-server gave no list of hooks (%w)", err)
		}
	}
	hashes := map[string]string{}
	for _, folder := range reply.Result.Data {
		for _, hook := range folder.Hooks {
			if hook.Command == command {
				hashes[hook.Key] = hook.CurrentHash
			}
		}
	}
	if len(hashes) == 0 {
		return nil, errors.New("it does not accept hooks from the command line")
	}
	return hashes, nil
}

package agents

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/proxy/agents/internal/askonce"
)

// The flags that guard may add. Claude exits at one that it does not know.
const (
	claudePluginFlag   = "--plugin-dir"
	claudePromptFlag   = "--append-system-prompt-file"
	claudeSubagentFlag = "--append-subagent-system-prompt-file"
	claudeSnapshotFlag = "--system-prompt-snapshot"
)

// claudeProgram is what an installed Claude Code says of itself. The zero value is a current one.
type claudeProgram struct {
	Version []int    `json:"version"`
	Lacks   []string `json:"lacks"`
}

func (p claudeProgram) takes(flag string) bool { return !slices.Contains(p.Lacks, flag) }

func (p claudeProgram) before(version ...int) bool {
	return p.Version != nil && slices.Compare(p.Version, version) < 0
}

func (c claude) program(in Invocation) claudeProgram {
	itself, err := filepath.EvalSymlinks(in.Path)
	if in.Path == "" || err != nil {
		return claudeProgram{}
	}
	if !slices.ContainsFunc(c.facts().InstalledIn, func(folder string) bool { return strings.Contains(itself, folder) }) {
		if keepsItsArguments(itself) {
			return claudeProgram{}
		}
		itself = ""
	}
	flags := []string{claudePluginFlag, claudePromptFlag, claudeSubagentFlag, claudeSnapshotFlag}
	found, _ := askonce.Answer(itself, strings.Join(flags, " "), func() (claudeProgram, error) { return c.ask(in, flags) })
	return found
}

// keepsItsArguments reports whether a program is a script that does not hand its arguments on.
// Given --version, it would set about its own work, with no session around it.
func keepsItsArguments(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return bytes.HasPrefix(text, []byte("#!")) && !bytes.Contains(text, []byte(`"$@"`))
}

// ask tries the flags themselves on an older release, since its help leaves some out.
func (claude) ask(in Invocation, flags []string) (p claudeProgram, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	run := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, in.Path, args...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = in.Dir, in.Env, time.Second
		return cmd
	}
	said, _ := run("--version").Output()
	version := make([]int, 3)
	if _, err := fmt.Sscanf(string(said), "%d.%d.%d (Claude Code)", &version[0], &version[1], &version[2]); err != nil {
		return p, errors.New("it gives no version")
	}
	if p.Version = version; !p.before(2, 1, 358) {
		return p, nil
	}
	// It names the first flag that it does not know. The last here is one that no release has, so no agent starts.
	for len(flags) > 0 {
		var args []string
		for _, flag := range flags {
			args = append(args, flag+"=off")
		}
		said, _ = run(append(args, "--guard-probe")...).CombinedOutput()
		at := slices.IndexFunc(flags, func(flag string) bool { return bytes.Contains(said, []byte("unknown option '"+flag)) })
		if at < 0 {
			break
		}
		p.Lacks, flags = append(p.Lacks, flags[at]), flags[at+1:]
	}
	return p, ctx.Err()
}

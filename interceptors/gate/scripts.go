package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// maxWrites is how many files one action may put before the pre-write scripts,
// each of which costs a process.
const maxWrites = 1000

// proposal is what a hook script reads on its standard input.
type proposal struct {
	Event       policy.Event             `json:"event"`
	Op          interceptors.Op          `json:"op"`
	Command     string                   `json:"command,omitempty"`
	Dir         string                   `json:"dir,omitempty"`
	Path        string                   `json:"path,omitempty"`
	Content     *string                  `json:"content,omitempty"`
	Files       []string                 `json:"files,omitempty"`
	Message     string                   `json:"message,omitempty"`
	Project     string                   `json:"project"`
	Interceptor interceptors.Interceptor `json:"interceptor,omitempty"`

	// env is added to the script's environment.
	env []string
}

// subject is the script's $1.
func (p proposal) subject() string {
	if p.Event == policy.PreWrite {
		return p.Path
	}
	return p.Command
}

func (g *Gate) copyScripts() (err error) {
	if len(g.config.Policy.Scripts) == 0 {
		return nil
	}
	if g.scriptDir, err = os.MkdirTemp(g.config.Dir, "guard-hooks-"); err != nil {
		return err
	}
	// A child forked meanwhile would hold a script open for writing, and running
	// it would then fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, script := range g.config.Policy.Scripts {
		path := filepath.Join(g.scriptDir, script.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, script.Content, 0o500); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gate) has(event policy.Event) bool {
	return slices.ContainsFunc(g.config.Policy.Scripts, func(s policy.Script) bool { return s.Event() == event })
}

// HasScripts reports, at little cost, whether [Gate.Scripts] would run any.
func (g *Gate) HasScripts(a interceptors.Action, v interceptors.Verdict) bool {
	return a.Op == interceptors.Run && g.has(policy.PreCommand) || g.has(policy.PreWrite) && len(proposedWrites(a, v)) > 0
}

// Scripts puts an action that the agent proposed, and the writes in the engine's
// verdict on it, before the pre-command and pre-write scripts.
func (g *Gate) Scripts(ctx context.Context, a interceptors.Action, v interceptors.Verdict) []interceptors.Match {
	base := proposal{Op: a.Op, Dir: a.Dir, Project: g.config.Project.Root, Interceptor: a.Interceptor}
	var matches []interceptors.Match
	if a.Op == interceptors.Run {
		base.Event, base.Command = policy.PreCommand, commandLine(a)
		matches = g.consult(ctx, base)
	}
	if !g.has(policy.PreWrite) {
		return matches
	}
	writes := proposedWrites(a, v)
	if len(writes) > maxWrites {
		return append(matches, interceptors.Match{
			Rule: "too-large", Decision: policy.Ask, Subject: base.Command,
			Why:     fmt.Sprintf("it changes %d files, and the pre-write scripts take at most %d at once", len(writes), maxWrites),
			Instead: "change fewer files in one command",
		})
	}
	for _, write := range writes {
		if len(matches) > 0 {
			break
		}
		p := base
		p.Event, p.Op = policy.PreWrite, write.Op
		p.Project, p.Path = g.locate(write.Path)
		if a.Op != interceptors.Run && write.Op != interceptors.Delete {
			p.Content = a.Content
		}
		matches = g.consult(ctx, p)
		for i := range matches {
			matches[i].Targets = []string{write.Path}
		}
	}
	return matches
}

// proposedWrites leaves out build output where it is not the agent's own edit:
// in what the kernel interceptor sees, and in a sweep such as rm dist/*.
func proposedWrites(a interceptors.Action, v interceptors.Verdict) []interceptors.Write {
	const sweep = 10
	var writes []interceptors.Write
	for _, write := range v.Writes {
		if write.Output && (a.Interceptor == interceptors.Kernel || len(v.Writes) > sweep) {
			continue
		}
		if len(writes) > maxWrites || !slices.ContainsFunc(writes, func(w interceptors.Write) bool { return w.Path == write.Path }) {
			writes = append(writes, write)
		}
	}
	return writes
}

// locate returns the worktree that holds path, and the path from its root.
func (g *Gate) locate(path string) (root, rest string) {
	project := g.config.Project
	if other := git.Find(filepath.Dir(path)); other.ID() == project.ID() {
		project = other
	}
	return project.Root, files.NameFrom(project.Root, path)
}

func commandLine(a interceptors.Action) string {
	if a.Stage != interceptors.Exec {
		return a.Line
	}
	return shell.Join(a.Argv)
}

// consult runs each script for the proposal's event.
func (g *Gate) consult(ctx context.Context, p proposal) []interceptors.Match {
	var matches []interceptors.Match
	for _, script := range g.config.Policy.Scripts {
		rule := ScriptRulePrefix + script.Name
		if script.Event() != p.Event || g.lifted(rule) {
			continue
		}
		if out, err := g.runScript(ctx, script, p); err != nil {
			m := interceptors.Match{Rule: rule, Decision: policy.Deny, Subject: p.subject(), Source: policy.HooksDir + "/" + script.Name}
			matches = append(matches, explainScript(m, script, out, err))
		}
	}
	return matches
}

func (g *Gate) runScript(ctx context.Context, script policy.Script, p proposal) (string, error) {
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	// A script that greps its input must find && and <, not \u0026.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(p); err != nil {
		return "", err
	}
	cmd := exec.Command(filepath.Join(g.scriptDir, script.Name), p.subject())
	cmd.Dir, cmd.Stdin = p.Project, &input
	cmd.Env = slices.Concat(g.environment(p.Project), p.env, []string{"GUARD_PROJECT=" + p.Project})
	if p.Event == policy.PreCommit {
		return run(ctx, cmd, g.config.Policy.Commit.Timeout, g.config.Start)
	}
	return run(ctx, cmd, g.config.Policy.Settings.ScriptTimeout, nil)
}

func (g *Gate) environment(dir string) []string {
	env := slices.DeleteFunc(slices.Clone(g.config.Env), func(pair string) bool { return strings.HasPrefix(pair, "PWD=") })
	return append(env, "PWD="+dir)
}

// explainScript tells a script's own refusal from a script that is broken.
func explainScript(m interceptors.Match, script policy.Script, out string, err error) interceptors.Match {
	exit, exited := errors.AsType[*exec.ExitError](err)
	// These are the statuses of env and of a launcher that cannot start a program.
	ran := exited && exit.ExitCode() != 126 && exit.ExitCode() != 127
	switch {
	case errors.Is(err, syscall.E2BIG):
		m.Why, m.Instead = "the command is too long to be given to the hook script", "split it up, or write files with the edit tool"
	case !ran && !stopped(err) && script.Fault() != "":
		m.Why, m.Instead = "the hook script "+script.Fault(), "tell the user that the script needs repair"
	case exited && out != "":
		m.Why, m.Detail, _ = strings.Cut(out, "\n")
	default:
		m.Why, m.Detail = "the hook script "+failure(err), out
	}
	return m
}

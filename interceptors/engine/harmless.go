package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/content"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// harmless reports whether a change that a built-in rule covers by its path does none of the
// harm that the rule is there for. A project's own rules mean their paths as they stand.
func (j *judgement) harmless(r *rule, c *change) bool {
	if !r.builtin() || c.unknown {
		return false
	}
	if j.preparesHook(c) {
		return true
	}
	// Alone, a system call does not show the rest of the line or patch that made it harmless.
	deed := r.ID + " " + string(c.op) + " " + c.path
	if j.running() && j.ledger.has(interceptors.FoundHarmless, deed) {
		return true
	}
	if r.When == policy.LeavesPaths && c.op == interceptors.Delete && j.testIsAccountedFor(r, c) || j.isCopyOfEnv(c) {
		j.leave(interceptors.FoundHarmless, deed, "")
		return true
	}
	return false
}

// author returns the command that makes a change, where that is known.
func (j *judgement) author(c *change) *shell.Command {
	if caller := j.action.Caller; c.cmd == nil && caller != nil {
		return shell.AnalyzeExec(caller.Argv, shell.Context{Dir: caller.Dir})
	}
	return c.cmd
}

// preparesHook covers making a folder for hooks, and giving one its run bit. Writing the hook is what asks.
func (j *judgement) preparesHook(c *change) bool {
	isHooks := func(name string) bool { return name == "hooks" || name == ".husky" || name == ".githooks" }
	if c.op == interceptors.Delete || !slices.ContainsFunc(strings.Split(j.display(c.location), "/"), isHooks) ||
		strings.HasPrefix(c.rel, ".guard/") {
		return false
	}
	if j.past() {
		info, err := os.Stat(c.path)
		before, after, known := j.texts(c)
		return err == nil && info.Mode()&0o100 != 0 && c.op == interceptors.Modify && known && before == after
	}
	// What a redirection writes is the command's effect too, and has a text.
	cmd := j.author(c)
	return cmd != nil && c.content == nil && (cmd.Program == "mkdir" || cmd.MakesRunnable() && (!j.syscall() || j.action.ModeOnly))
}

// plannedEffects returns, in order, all the changes of the line, patch or program that the action belongs to.
func (j *judgement) plannedEffects() []shell.Effect {
	if j.planned != nil {
		return j.planned
	}
	commands := j.commands
	if argv, dir := j.action.Argv, j.action.Dir; j.running() {
		if caller := j.action.Caller; j.syscall() && caller != nil {
			argv, dir = caller.Argv, caller.Dir
		}
		// What cannot be read plans nothing, and so excuses nothing.
		commands, _ = shell.Analyze(shell.Join(argv), shell.Context{Dir: dir, Env: j.config.Env})
	}
	j.planned = append([]shell.Effect{}, j.action.Beside...)
	for _, cmd := range commands {
		j.planned = append(j.planned, cmd.Effects...)
	}
	for i := range j.planned {
		if effect := &j.planned[i]; !effect.Unknown {
			effect.Path = j.realPath(effect.Path, false)
		}
	}
	return j.planned
}

// fate returns the last planned change of a file, or of a folder that takes the file with it.
func (j *judgement) fate(path string) (shell.Effect, bool) {
	for _, effect := range slices.Backward(j.plannedEffects()) {
		if !effect.Unknown && (effect.Path == path || effect.Op == shell.Delete && files.Contains(effect.Path, path)) {
			return effect, true
		}
	}
	return shell.Effect{}, false
}

func isEnvFile(path string) bool {
	name := filepath.Base(path)
	return name == ".env" || strings.HasPrefix(name, ".env.")
}

// isCopyOfEnv covers a new, ignored .env that holds what the project's own or its example does.
func (j *judgement) isCopyOfEnv(c *change) bool {
	if c.op != interceptors.Create || c.zone != inProject || c.entry.Ignored == "" || c.from != "" || !isEnvFile(c.path) {
		return false
	}
	text := c.content
	if planned, ok := j.fate(c.path); ok && text == nil {
		text = planned.Content
	}
	if text == nil && j.past() {
		text = new(smallText(c.path))
	}
	sources := j.envFiles(c)
	if cmd := j.author(c); cmd != nil && (cmd.Program == "cp" || cmd.Program == "ln") && len(cmd.Operands()) == 2 {
		from := j.locate(j.realPath(files.InDir(cmd.Dir, cmd.Operands()[0].Text), true))
		if cmd.Program == "ln" && !exists(from.path) {
			from = j.locate(j.realPath(files.InDir(filepath.Dir(c.path), cmd.Operands()[0].Text), true))
		}
		if from.zone == inProject && strings.Contains(filepath.Base(from.path), "env") && exists(from.path) && !j.isDraft(from) {
			return true
		}
	}
	return text != nil && *text != "" && slices.ContainsFunc(sources, func(source string) bool {
		own, known := content.Read(source)
		return known && own == *text
	})
}

// envFiles lists the .env files and examples at the top of each worktree, and in the new file's folder there.
func (j *judgement) envFiles(c *change) (list []string) {
	for _, worktree := range c.tree.Worktrees() {
		for _, dir := range slices.Compact([]string{worktree.Root, filepath.Join(worktree.Root, filepath.Dir(c.rel))}) {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if path := filepath.Join(dir, entry.Name()); isEnvFile(path) && path != c.path {
					list = append(list, path)
				}
			}
		}
	}
	return list
}

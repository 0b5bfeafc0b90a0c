package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
)

// cover says how far an action is part of a command that was already judged.
// Ordinary tools do forbidden things on the way to an allowed end, and refusing
// them halfway does damage: git switch leaves a mixed tree, and lint-staged
// loses unstaged edits.
type cover struct {
	// lifted is set where no rule applies and no commit is gated.
	lifted bool
	// by names the command that accounts for a change, such as "git switch",
	// so that the audit need not report it. It is "" where the change goes
	// ahead only because stopping it halfway would be worse.
	by string
	// backup is a copy that an edit leaves behind. It is a draft from then on.
	backup string
}

// noteBackup adds an edit's backup to the writes, unjudged: the edit was.
func (j *judgement) noteBackup() {
	if j.cover.backup != "" {
		j.cover.lifted = true
		j.effect(shell.Effect{Op: shell.Create, Path: j.cover.backup}, nil)
	}
}

// lineage reads an action in the light of the programs that led to it. It
// returns the action to judge, and how far that is covered. It touches no file,
// and changes nothing for an action without a Caller.
func lineage(a interceptors.Action) (interceptors.Action, cover) {
	switch {
	case a.Caller == nil:
		return a, cover{}
	case a.Op == interceptors.Run:
		return a, execCover(&interceptors.Process{Path: a.Path, Argv: a.Argv, Dir: a.Dir, Parent: a.Caller})
	}
	caller := toolOf(a.Caller)
	if caller.name == "git" {
		return a, gitFileCover(a.Caller, caller)
	}
	if setsAside(caller, a) {
		var c cover
		// vim removes its own.
		if !isVim(caller) {
			c.backup = a.Path
		}
		a.Op, a.Path, a.From = interceptors.Modify, a.From, ""
		return a, c
	}
	if original, backup := strings.CutSuffix(a.Path, "~"); backup && isVim(caller) && a.From == "" && !a.Recursive {
		// The backup stands for the edit. vim would leave it behind if only the
		// write that follows were refused.
		a.Op, a.Path = interceptors.Modify, original
		return a, cover{}
	}
	if a.Op == interceptors.Delete && !a.Recursive && unlinksToReplace(caller) {
		a.Op = interceptors.Modify
	}
	return a, fileGrant(caller, a)
}

func execCover(p *interceptors.Process) cover {
	next, caller := toolOf(p), toolOf(p.Parent)
	switch {
	case next.interpreted && next.name == caller.name && p.Dir == p.Parent.Dir && slices.Equal(next.args, caller.args):
		// A script that starts with #!/usr/bin/env is executed twice.
		return cover{lifted: true, by: next.name}
	case next.name == "git" && caller.name == "git" && runsOwnSteps(caller):
		return cover{lifted: true, by: "git " + caller.subcommand()}
	}
	return execGrant(p, next, caller)
}

// tool is a program under the name that people know it by.
type tool struct {
	name string
	// path is the program's file, or its script's.
	path string
	args []string
	// interpreted is set where the command line begins with node or python.
	interpreted bool
	// dashed is the subcommand of one of git's own programs, as in git-submodule.
	dashed string
}

func toolOf(p *interceptors.Process) tool {
	t := tool{path: p.Path}
	if len(p.Argv) > 0 {
		t.args = p.Argv[1:]
		if t.path == "" {
			t.path = p.Argv[0]
		}
	}
	t.name = filepath.Base(t.path)
	if t.name == "node" || t.name == "nodejs" || strings.HasPrefix(t.name, "python") {
		return t.script()
	}
	if sub, ok := strings.CutPrefix(t.name, "git-"); ok && isGitsOwn(t.path, sub) {
		t.name, t.dashed = "git", sub
	}
	t.name = scriptName(t.name)
	return t
}

// script returns the tool that an interpreter was asked to run, if it is a file
// or a module.
func (t tool) script() tool {
	for i, arg := range t.args {
		switch {
		case arg == "-c" || arg == "-e" || arg == "-p" || arg == "--eval" || arg == "-":
			return t
		case strings.HasPrefix(arg, "-m") && arg != "-m":
			return tool{name: arg[2:], args: t.args[i+1:], interpreted: true}
		case !strings.HasPrefix(arg, "-"):
			return tool{name: scriptName(filepath.Base(arg)), path: arg, args: t.args[i+1:], interpreted: true}
		}
	}
	return t
}

func scriptName(file string) string {
	switch ext := filepath.Ext(file); ext {
	case ".js", ".cjs", ".mjs":
		return strings.TrimSuffix(strings.TrimSuffix(file, ext), "-cli")
	}
	return file
}

// subcommand returns the first word that is neither an option nor the value of
// one of git's or pnpm's global options.
func (t tool) subcommand() string {
	if t.dashed != "" {
		return t.dashed
	}
	for i := 0; i < len(t.args); i++ {
		switch arg := t.args[i]; arg {
		case "-c", "-C", "--git-dir", "--work-tree", "--namespace", "--super-prefix", "--config-env", "--attr-source",
			"--dir", "--filter", "-F":
			i++
		default:
			if !strings.HasPrefix(arg, "-") {
				return arg
			}
		}
	}
	return ""
}

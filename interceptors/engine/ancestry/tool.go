package ancestry

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
)

// Tool is a program under the name that people know it by.
type Tool struct {
	Name string
	// Path is the program's file, or its script's.
	Path string
	Args []string
	// Interpreted is set where the command line begins with node or python.
	Interpreted bool
	// dashed is the subcommand of one of git's own programs, as in git-submodule.
	dashed string
}

// ToolOf names a process, looking through node and python to what they run.
func ToolOf(p *interceptors.Process) Tool {
	t := Tool{Path: p.Path}
	if len(p.Argv) > 0 {
		t.Args = p.Argv[1:]
		if t.Path == "" {
			t.Path = p.Argv[0]
		}
	}
	t.Name = filepath.Base(t.Path)
	if t.IsInterpreter() {
		return t.script()
	}
	if sub, ok := strings.CutPrefix(t.Name, "git-"); ok && isGitsOwn(t.Path, sub) {
		t.Name, t.dashed = "git", sub
	}
	t.Name = scriptName(t.Name)
	if t.Name == "vi" || t.Name == "ex" || t.Name == "nvim" || strings.HasPrefix(t.Name, "vim.") {
		t.Name = "vim"
	}
	return t
}

// IsInterpreter reports whether the tool is node or python with no script: its
// code is an argument, or on standard input.
func (t Tool) IsInterpreter() bool {
	return t.Name == "node" || t.Name == "nodejs" || strings.HasPrefix(t.Name, "python")
}

// script returns the tool that an interpreter was asked to run, if it is a file
// or a module.
func (t Tool) script() Tool {
	for i, arg := range t.Args {
		switch {
		case arg == "-c" || arg == "-e" || arg == "-p" || arg == "--eval" || arg == "-":
			return t
		case strings.HasPrefix(arg, "-m") && arg != "-m":
			return Tool{Name: arg[2:], Args: t.Args[i+1:], Interpreted: true}
		case !strings.HasPrefix(arg, "-"):
			return Tool{Name: scriptName(filepath.Base(arg)), Path: arg, Args: t.Args[i+1:], Interpreted: true}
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
func (t Tool) subcommand() string {
	if t.dashed != "" {
		return t.dashed
	}
	for i := 0; i < len(t.Args); i++ {
		switch arg := t.Args[i]; arg {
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

// Under reports whether p, or a program that led to it, is one of these tools.
func Under(p *interceptors.Process, names ...string) bool {
	for ; p != nil; p = p.Parent {
		if slices.Contains(names, ToolOf(p).Name) {
			return true
		}
	}
	return false
}

// Package powershell finds the files that a line's cmdlets name. Other programs in the line are
// written as in any shell, and are judged as shell text.
package powershell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/proxy/agents/internal/argv"
)

// cmdlet is one command with its parameters sorted out.
type cmdlet struct {
	name, dir       string
	paths           []string
	destination     string
	recurse, whatIf bool
}

// Changes returns what a line would do to the files that it spells out. It sees no
// path that comes from a variable or down a pipeline.
func Changes(line, dir string) (changes []interceptors.Action) {
	// PowerShell takes both slashes as separators, and escapes with a backtick.
	plain := strings.NewReplacer(`\`, "/", "`", `\`, ", ", ",").Replace(line)
	file, err := syntax.NewParser().Parse(strings.NewReader(plain), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		words, err := expand.Fields(&expand.Config{NoUnset: true}, call.Args...)
		if err != nil || len(words) == 0 {
			continue
		}
		if c := parse(words, dir); argv.Listed("set-location sl cd chdir push-location", c.name) && len(c.paths) > 0 {
			dir = files.InDir(c.dir, c.paths[0])
		} else if !c.whatIf {
			changes = append(changes, c.changes()...)
		}
	}
	return changes
}

func parse(words []string, dir string) cmdlet {
	c := cmdlet{name: strings.ToLower(words[0]), dir: dir}
	var named, unnamed []string
	for at := 1; at < len(words); at++ {
		// A parameter may be cut to any length that is still unique.
		is := func(name string) bool {
			return len(words[at]) > 1 && strings.HasPrefix(name, strings.ToLower(words[at]))
		}
		switch {
		case !strings.HasPrefix(words[at], "-"):
			unnamed = append(unnamed, words[at])
		case is("-recurse"):
			c.recurse = true
		case is("-whatif"):
			c.whatIf = true
		case at+1 == len(words), is("-force"), is("-append"), is("-nonewline"), is("-passthru"), is("-verbose"), strings.Contains(words[at], ":"):
		case is("-path"), is("-literalpath"), is("-filepath"):
			at++
			named = append(named, words[at])
		case is("-destination"), is("-newname"):
			at++
			c.destination = words[at]
		default:
			at++
		}
	}
	if operands := slices.Concat(named, unnamed); len(operands) > 0 {
		c.paths = strings.Split(operands[0], ",")
		if len(operands) > 1 {
			c.destination = cmp.Or(c.destination, operands[1])
		}
	}
	return c
}

func (c cmdlet) changes() (changes []interceptors.Action) {
	for _, pattern := range c.paths {
		paths, _ := filepath.Glob(files.InDir(c.dir, pattern))
		if len(paths) == 0 {
			paths = []string{files.InDir(c.dir, pattern)}
		}
		for _, path := range paths {
			if change := c.change(path); change.Path != "" {
				change.Op, change.Interceptor = cmp.Or(change.Op, interceptors.Create), interceptors.Hook
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// change leaves it to the engine to tell a new file from one that is replaced.
func (c cmdlet) change(path string) interceptors.Action {
	arrival := files.InDir(c.dir, c.destination)
	if files.IsFolder(arrival) {
		arrival = filepath.Join(arrival, filepath.Base(path))
	}
	switch c.name {
	case "remove-item", "ri", "del", "erase", "rd":
		return interceptors.Action{Op: interceptors.Delete, Path: path, Recursive: c.recurse}
	case "set-content", "add-content", "clear-content", "clc", "out-file", "tee-object", "new-item", "ni":
		return interceptors.Action{Path: path}
	case "copy-item", "cpi", "copy":
		return interceptors.Action{Path: arrival, Recursive: c.recurse}
	case "move-item", "mi", "move":
		return interceptors.Action{Path: arrival, From: path}
	case "rename-item", "rni", "ren":
		return interceptors.Action{Path: filepath.Join(filepath.Dir(path), filepath.Base(c.destination)), From: path}
	}
	return interceptors.Action{}
}

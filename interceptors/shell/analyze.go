package shell

import (
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

type call struct{}

func tables() [][]program { return [][]program{gitTable()} }

var gitApply, launch, gitListing, gitCheckout, gitClone, searchFiles, moveFiles, gitRebase, gitRestore, gitRevParse, gitRemove, gitForEach func(*call)

// Analyze returns the commands that line would run, in order. The error is a
// [*SyntaxError] or a [*LimitError].
func Analyze(line string, in Context) ([]*Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, &SyntaxError{err}
	}
	var commands []*Command
	config := &expand.Config{Env: expand.ListEnviron(in.Env...)}
	syntax.Walk(file, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		if simple, ok := stmt.Cmd.(*syntax.CallExpr); ok {
			if argv, _ := expand.Fields(config, simple.Args...); len(argv) > 0 {
				c := AnalyzeExec(argv, in)
				for _, r := range stmt.Redirs {
					if r.Op == syntax.RdrOut || r.Op == syntax.AppOut {
						c.Effects = append(c.Effects, Effect{Op: Modify, Path: absolute(in.Dir, r.Word.Lit())})
					}
				}
				commands = append(commands, c)
			}
		}
		return true
	})
	return commands, nil
}

func absolute(dir, path string) string {
	if os.IsPathSeparator((path + " ")[0]) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// AnalyzeExec returns the one command that an exec of argv is. It sees through
// an interpreter that only starts a tool, as in node …/npm-cli.js and python -m;
// Via is then the interpreter. It reads no -c text and no script, and follows no
// launcher, whose own exec will be seen. It never returns nil.
func AnalyzeExec(argv []string, in Context) *Command {
	c := &Command{Dir: in.Dir, Text: strings.Join(argv, " ")}
	if len(argv) > 0 {
		c.Program, c.Args = bareName(argv[0]), newWords(argv[1:])
	}
	c.DryRun = c.parsed().dryRun(c.Args)
	for _, dir := range c.GlobalValues("-C") {
		c.Dir = absolute(c.Dir, dir.Text)
	}
	if c.Program == "rm" {
		for _, o := range c.Operands() {
			_, recursive := c.Flag("-r")
			c.Effects = append(c.Effects, Effect{Op: Delete, Path: absolute(c.Dir, o.Text), Recursive: recursive})
		}
	}
	return c
}

// ParsePatch returns the effects of a patch in Codex's apply_patch format.
func ParsePatch(text, dir string) ([]Effect, error) {
	var effects []Effect
	for line := range strings.Lines(text) {
		for header, op := range map[string]Op{"*** Add File: ": Create, "*** Update File: ": Modify, "*** Delete File: ": Delete} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				effects = append(effects, Effect{Op: op, Path: absolute(dir, path)})
			}
		}
	}
	return effects, nil
}

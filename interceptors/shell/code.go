package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/interceptors/shell/internal/script"
)

// runCode follows the calls in a program whose arguments are literal.
func (c *call) runCode(language script.Language, code string) {
	c.shell.opaque = true
	c.shell.need(code)
	c.shell.spend(len(code) * 16)
	if strings.HasPrefix(strings.TrimSpace(code), downloaded) {
		c.RunsDownload = true
		return
	}
	world := script.World{
		Unknown: unknown, Downloaded: downloaded, Dir: c.dir, TempDir: c.shell.tempDir(),
		Getenv: func(name string) string { return c.shell.lookUp(name).String() },
		Glob:   c.matches,
	}
	for _, made := range script.Calls(language, code, world) {
		c.shell.step()
		c.follow(made)
	}
	// What the commands that it starts print is not all that it prints.
	c.printed = false
}

// matches returns the files that a program's own glob finds. Those that reach
// into every folder are left to the kernel interceptor, as too costly.
func (c *call) matches(pattern string) []string {
	if strings.Contains(pattern, "**") || !known(pattern) {
		return []string{unknown}
	}
	files := c.shell.glob(newWord(resolve(c.dir, pattern)))
	return values(slices.DeleteFunc(files, func(w Word) bool { return c.shell.stat(w.Text).absent }))
}

func (c *call) follow(made script.Call) {
	words := newWords(made.Args)
	first := words[0]
	switch made.Kind {
	case script.Shell, script.Exec:
		c.startFromCode(made)
	case script.SQL:
		sub := c.child()
		sub.stdin = nil
		sub.execute([]Word{{Text: "sql"}, {Text: "--"}, first}, "")
	case script.Eval:
		c.RunsDownload = c.RunsDownload || strings.Contains(first.value(), downloaded)
	case script.Chdir:
		c.dir = c.resolve(first)
	default:
		if !first.Unknown || made.Kind == script.Copy {
			c.followFileCall(made, first, words[len(words)-1])
		}
	}
}

func (c *call) followFileCall(made script.Call, first, last Word) {
	if (made.Kind == script.Move || made.Kind == script.Copy) && c.shell.isDir(c.resolve(last)) && !c.shell.isDir(c.resolve(first)) {
		last = below(last, path.Base(first.value()))
	}
	switch made.Kind {
	case script.Remove, script.RemoveTree:
		_, e := c.shell.follow(c.resolve(first))
		c.remove(first, made.Kind == script.RemoveTree && (e.isDir || e.absent))
	case script.Write:
		c.write(first, last.value())
	case script.Append:
		c.appendTo(first, last.value())
	case script.MakeDir:
		c.makeDir(first)
	case script.Move:
		c.move(first, last)
	case script.Copy:
		c.copy(first, last)
	}
}

func (c *call) startFromCode(made script.Call) {
	sub := c.child()
	sub.stdin, sub.stdout, sub.dir = nil, nil, resolve(c.dir, cmp.Or(made.Dir, "."))
	if made.Kind == script.Exec {
		sub.execute(newWords(made.Args), "")
	} else if _, _, err := parse(made.Args[0], false); err == nil {
		// A function that only shares its name with system may be given any text.
		sub.runText(made.Args[0])
	}
}

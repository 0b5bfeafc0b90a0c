package shell

import (
	"path"
	"slices"
	"strings"

	"guard/interceptors/shell/internal/script"
)

func interpreterTable() []program {
	return []program{
		{names: "sh bash zsh dash ksh ash mksh fish", flags: "-o= -O= --rcfile= --init-file= -c|--command -n",
			dry: "-n --version", style: ordered | atExec, does: runShell},
		{names: "python pypy py", flags: "-c= -m= -W= -X=", style: ordered | atExec, does: interpreter(script.Python, "-c")},
		{names: "node tsx ts-node", flags: "-e|--eval= -p|-pe|--print= -r|--require= --import= --loader= --input-type= " +
			"-C|--conditions= -c|--check",
			dry: "--check", style: ordered | atExec, does: interpreter(script.JavaScript, "-e -p")},
		{names: "deno", subs: []program{
			{names: "eval", does: func(c *call) { c.runCode(script.JavaScript, joinValues(c.operands())) }},
			{names: "run", style: ordered, does: interpreter(script.JavaScript, "")}}},
		{names: "ruby", flags: "-e= -r= -I= -C= -i? -c", dry: "-c", chdir: "-C", style: ordered | atExec, does: interpreter(script.Ruby, "-e")},
		{names: "perl", flags: "-e|-E= -I= -M? -m? -F? -i? -c", dry: "-c", style: ordered, does: interpreter(script.Perl, "-e")},
		{names: "php", flags: "-r= -d= -c= -l", dry: "-l", style: ordered | atExec, does: interpreter(script.PHP, "-r")},
	}
}

// script returns the text of a script that this line wrote or downloaded. One
// that was there before is the project's own, and is not read.
func (c *call) script(file Word) string {
	at := c.resolve(file)
	if listed("/dev/stdin /dev/fd/0", at) || file.Text == "-" {
		return c.takeStdin()
	}
	if _, e := c.shell.follow(at); !e.absent && e.source == "" && !e.isDir {
		return e.content
	}
	return unknown
}

// runWritten runs a program that this line wrote, and reports whether it is one.
func (c *call) runWritten() bool {
	if len(c.shell.files.entries) == 0 {
		return false
	}
	text := c.script(c.path)
	if strings.TrimSpace(text) == unknown {
		return false
	}
	first, _, _ := strings.Cut(text, "\n")
	name := "sh"
	if line, ok := strings.CutPrefix(first, "#!"); ok {
		for word := range strings.FieldsSeq(line) {
			if name = bareName(word); name != "env" && word[0] != '-' {
				break
			}
		}
	}
	c.start(slices.Concat([]Word{{Text: name}, c.path}, c.Args))
	return true
}

func runShell(c *call) {
	words := c.rest(0)
	for len(words) > 1 && strings.HasPrefix(words[0].Text, "+") {
		words = words[1:]
	}
	var text string
	switch {
	case c.shell.seesExecs():
		// Only a script's name is lost to sight: what the shell starts has an exec of its own.
		if len(words) > 0 && !c.has("-c -s") && words[0].Text != "-" {
			c.start(words)
		}
		return
	case c.has("-c") && len(words) > 0:
		text, words = words[0].value(), words[1:]
	case len(words) == 0 || c.has("-s") || words[0].Text == "-":
		text, words = c.takeStdin(), slices.Concat([]Word{c.path}, words)
	default:
		if text = c.script(words[0]); text == unknown {
			c.start(words)
			return
		}
	}
	if c.Program == "fish" {
		if _, _, err := parse(text, false); err != nil {
			text = derived(text)
		}
	}
	sub := c.child()
	sub.params, sub.errExit, sub.noUnset = withoutVanished(words), c.has("-e"), c.has("-u")
	sub.zsh = c.Program == "zsh"
	sub.runScript(text)
}

// interpreter is for a language's program, whose codeFlags take code.
func interpreter(language script.Language, codeFlags string) func(*call) {
	return func(c *call) {
		if c.startModule() {
			return
		}
		code := c.args.all(codeFlags)
		words := c.rest(0)
		switch {
		case c.shell.oneExec:
			if len(code) == 0 && len(words) > 0 {
				c.startTool(words)
			}
		case len(code) > 0:
			text := strings.Join(values(code), "\n")
			c.runCode(language, text)
			c.editInPlace(text)
		case len(words) == 0:
			c.runCode(language, c.takeStdin())
		default:
			if text := c.script(words[0]); text != unknown {
				c.runCode(language, text)
			} else if !c.startTool(words) {
				c.start(words)
			}
		}
	}
}

// startModule handles python -m, after which all arguments are the module's.
func (c *call) startModule() bool {
	if !listed("python pypy py", c.Program) || !c.has("-m") {
		return false
	}
	at := slices.IndexFunc(c.Args, func(w Word) bool { return strings.HasPrefix(w.Text, "-") && strings.Contains(w.Text, "m") })
	module := c.args.all("-m")[0]
	if at+1 < len(c.Args) && c.Args[at+1] == module {
		at++
	}
	if at < 0 {
		return false
	}
	c.start(slices.Concat([]Word{module}, c.Args[at+1:]))
	return true
}

// startTool starts the tool that a script is the entry point of, if it is one.
func (c *call) startTool(words []Word) bool {
	file := words[0].value()
	name := path.Base(file)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "-cli")
	at := strings.LastIndex(file, "node_modules/")
	switch {
	case listed("manage.py artisan", name), listed("bin .bin", path.Base(path.Dir(file))) && path.Ext(name) == "":
	case listed("npm npx pnpm pnpx yarn", stem) || strings.HasPrefix(name, "yarn-") && strings.HasSuffix(name, "js"):
		name, _, _ = strings.Cut(stem, "-")
	case at >= 0:
		parts := strings.Split(file[at+len("node_modules/"):], "/")
		if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
			name += "/" + parts[1]
		}
		name = toolName(name)
	default:
		return false
	}
	c.start(slices.Concat([]Word{newWord(name)}, words[1:]))
	return true
}

// editInPlace handles perl -pi -e and ruby -pi -e.
func (c *call) editInPlace(code string) {
	if !listed("perl ruby", c.Program) || !c.has("-i") {
		return
	}
	c.editFiles(c.operands(), func(text string) string {
		// Only the plainest substitutions mean the same to perl and to sed.
		if !c.has("-p") || c.has("-0") || strings.ContainsAny(code, "$&@?") || !strings.HasPrefix(code, "s") {
			return unknown
		}
		return c.edited(code, true, text)
	})
}

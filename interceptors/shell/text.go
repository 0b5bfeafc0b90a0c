package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// textTable describes the programs whose output can be worked out. A filter
// may let through more lines than the real one would, never fewer.
func textTable() []program {
	return []program{
		{names: "echo print", style: ordered, does: echo},
		{names: "printf", flags: "-v=", style: ordered, does: printf},
		{names: "cat tac pv", shows: &shows{}, does: func(c *call) { c.filter(c.operands(), func(text string) string { return text }) }},
		{names: "head tail", flags: "-n|--lines= -c|--bytes=", shows: &shows{}, does: headOrTail},
		{names: "sort uniq", flags: "-k|--key= -t= -o|--output= -S= -T=", writes: "-o", shows: &shows{unless: "-o"}, does: reorder},
		{names: "tr", shows: &shows{after: 2}, does: translate},
		{names: "grep egrep fgrep ggrep rg ag",
			flags: "-e|--regexp= -f|--file= -A= -B= -C= -m|--max-count= -g|--glob= -t|--type= --include= --exclude= --exclude-dir= " +
				"-v|--invert-match -i|--ignore-case -l|--files-with-matches -L -F|--fixed-strings -E|--extended-regexp -Z|-0|--null " +
				"-x -q|--quiet -c|--count -r|-R|--recursive",
			shows: &shows{after: 1, instead: "-e -f", unless: "-q -c -l -L --files", partial: true}, does: grep},
		{names: "basename", does: func(c *call) { c.mapPath(baseName) }},
		{names: "dirname", does: func(c *call) { c.mapPath(dirName) }},
		{names: "realpath readlink grealpath", does: realPath},
		{names: "ls", flags: "-a|--all -A|--almost-all -d|--directory -t -r -1 -S -h", does: list},
		{names: "seq", does: sequence},
		{names: "mktemp", flags: "-d|--directory -p= --tmpdir? --suffix= -t -u", does: makeTemp},
		{names: "yes", style: ordered, does: repeat},
		{names: "printenv", does: printEnv},
		{names: "wc date uname whoami id stat file du df ps nproc", does: func(*call) {}},
		{names: "curl", flags: "-o|--output= -O|--remote-name --output-dir= -H|--header= -X|--request= -d|--data= --data-raw= " +
			"--data-binary= --json= -F|--form= -u|--user= " +
			"-A|--user-agent= -w|--write-out= -m|--max-time= -e= -b= -x= -T|--upload-file= -K= -C= -r= -c|--cookie-jar= " +
			"-D|--dump-header= --proto= --retry= --connect-timeout= " +
			"--url= --data-urlencode= --unix-socket= --cacert= --cert= --key= --resolve= -s|--silent -S -f|--fail -L|--location -k -i -v",
			writes: "-c -D", style: atExec, does: curl},
		{names: "wget", flags: "-O|--output-document= -o|--output-file= -P|--directory-prefix= --header= -U= -T= -t= --spider " +
			"--method= --body-file|--post-file=", dry: "--spider", writes: "-o", style: atExec, does: wget},
		{names: "http https xh xhs", flags: "-o|--output= -a|--auth= -A|--auth-type=", dry: "--offline", style: atExec, does: httpie},
		{names: "fetch aria2c lwp-request", flags: "-o|--output=", does: func(c *call) { c.download(c.args.all("-o")) }},
	}
}

// unescape reads the backslash escapes of echo -e.
func unescape(text string) string {
	out, _, err := expand.Format(nil, "%b", []string{text})
	if err != nil {
		return unknown
	}
	return out
}

func echo(c *call) {
	c.passOn(substituted(c.Args))
	if !c.heard() {
		return
	}
	args, end, escapes := c.Args, "\n", false
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && strings.Trim(args[0].Text[1:], "neE") == "" {
		if strings.Contains(args[0].Text, "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0].Text, "e")
		args = args[1:]
	}
	text := joinValues(withoutVanished(args))
	if escapes {
		text = unescape(text)
	}
	c.print(text + end)
}

func printf(c *call) {
	args := values(c.operands())
	name, assigns := c.value("-v")
	if !assigns {
		c.passOn(substituted(c.Args))
	}
	if len(args) == 0 || !c.heard() && !assigns {
		return
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(nil, format, rest)
		if err != nil {
			text = derived(strings.Join(args, ""))
		}
		c.shell.spend(len(text))
		out.WriteString(text)
		if rest = rest[min(used, len(rest)):]; used == 0 || len(rest) == 0 {
			break
		}
	}
	if assigns {
		c.shell.assign(name.Text, out.String())
	} else {
		c.print(out.String())
	}
}

// filter prints what change makes of the files, or of standard input.
func (c *call) filter(files []Word, change func(string) string) {
	if !c.heard() {
		return
	}
	var text strings.Builder
	for _, file := range wordsOr(files, "-") {
		switch {
		case file.Text != "-":
			text.WriteString(c.read(file))
		case c.shell.stdin == nil:
			text.WriteString(unknown)
		default:
			text.WriteString(c.takeStdin())
		}
	}
	if strings.Contains(text.String(), deferred) {
		c.print(deferred + "\n")
	} else {
		c.print(change(text.String()))
	}
}

func headOrTail(c *call) {
	c.filter(c.operands(), func(text string) string {
		count, _ := c.value("-n -c")
		if count.Text == "0" {
			return ""
		}
		// Which lines come first is seldom known, as for ls -t or find, so all
		// count. A file that is cut down, though, is not that file's text.
		if len(c.operands()) > 0 {
			return derived(text) + "\n"
		}
		return text
	})
}

func reorder(c *call) {
	c.filter(c.operands(), func(text string) string {
		if c.has("-c") {
			return derived(text) + "\n"
		}
		return text
	})
}

func translate(c *call) {
	c.filter(nil, func(text string) string {
		sets := c.operands()
		if len(sets) == 2 && len(c.args.flags) == 0 {
			if from, to := unescape(sets[0].Text), unescape(sets[1].Text); len(from) == 1 && len(to) == 1 {
				return strings.ReplaceAll(text, from, to)
			}
		}
		if len(sets) == 1 && c.has("-d") && len(unescape(sets[0].Text)) == 1 {
			return strings.ReplaceAll(text, unescape(sets[0].Text), "")
		}
		return derived(text) + "\n"
	})
}

func (c *call) mapPath(change func(value string, more []Word) string) {
	if operands := c.operands(); len(operands) > 0 {
		c.print(change(operands[0].value(), operands[1:]) + "\n")
	}
}

func baseName(value string, suffix []Word) string {
	return strings.TrimSuffix(path.Base(value), joinValues(suffix))
}

func dirName(value string, _ []Word) string {
	if name := path.Base(value); !known(name) {
		return value[:firstMark(value)+len(unknown)]
	}
	return path.Dir(cmp.Or(strings.TrimRight(value, "/"), value))
}

func realPath(c *call) {
	if c.has("--relative-to") || c.Program == "readlink" && !c.has("-f -e -m") {
		return
	}
	for _, operand := range c.operands() {
		resolved, _ := c.shell.follow(c.resolve(operand))
		c.print(resolved + "\n")
	}
}

func list(c *call) {
	onlyNames := c.args.hasOnly("--all --almost-all --directory -t -r -1 -S")
	if !c.heard() || !onlyNames || c.Remote || !known(c.dir) || c.defers() {
		return
	}
	c.shell.sweeps++
	c.print("")
	for _, operand := range wordsOr(c.operands(), ".") {
		entries, err := c.shell.readDir(c.resolve(operand))
		if (err != nil || c.has("-d")) && (operand.Unknown || !c.shell.stat(c.resolve(operand)).absent) {
			c.print(operand.value() + "\n")
			continue
		}
		for _, entry := range entries {
			if entry.Name()[0] != '.' || c.has("-a -A") {
				c.print(entry.Name() + "\n")
			}
		}
	}
}

func sequence(c *call) {
	if !c.heard() || len(c.Args) == 0 || len(c.Args) > 2 || c.defers() {
		return
	}
	bounds := append([]string{"1"}, values(c.Args)...)
	first, firstErr := strconv.Atoi(bounds[len(bounds)-2])
	last, lastErr := strconv.Atoi(bounds[len(bounds)-1])
	const most = 1000
	for n := first; firstErr == nil && lastErr == nil && first >= 0 && n <= last && n-first < most; n++ {
		c.print(strconv.Itoa(n) + "\n")
	}
}

func (s *shell) tempDir() string { return path.Clean(cmp.Or(s.lookUp("TMPDIR").String(), "/tmp")) }

// makeTemp makes up a name where the real one would lie.
func makeTemp(c *call) {
	name, dir := "tmp.XXXXXXXXXX", c.shell.tempDir()
	if operands := c.operands(); len(operands) > 0 {
		if name = operands[0].value(); !c.has("-t --tmpdir") {
			dir = c.dir
		}
	}
	if given, _ := c.value("-p --tmpdir"); given.value() != "" {
		dir = c.resolve(given)
	}
	c.shell.temporaries++
	made := resolve(dir, name) + strconv.Itoa(c.shell.temporaries)
	e := entry{isDir: c.has("-d"), fresh: true}
	if !e.isDir {
		e.content = unknown
	}
	c.shell.files.put(made, e)
	c.print(made + "\n")
}

// repeat prints what yes would, once.
func repeat(c *call) { c.print(cmp.Or(joinValues(c.Args), "y") + "\n") }

func printEnv(c *call) {
	if len(c.operands()) == 0 {
		c.printEnvironment()
	}
	for _, name := range c.operands() {
		c.print(c.shell.lookUp(name.Text).String() + "\n")
	}
}

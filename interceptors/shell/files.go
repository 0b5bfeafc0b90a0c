package shell

import (
	"slices"
	"strings"

	"guard/interceptors/lazy"
	"guard/interceptors/shell/internal/script"
	"guard/interceptors/shell/internal/sed"
)

// fileTable describes the programs that change files.
func fileTable() []program {
	const (
		gnu     = abbreviates | atExec
		placing = "-t|--target-directory= -T|--no-target-directory -S|--suffix= -n|--no-clobber -f|--force -v|--verbose"
	)
	return []program{
		{names: "rm grm unlink", flags: "-r|-R|--recursive -f|--force -d|--dir", style: gnu | quiet, does: removeFiles},
		{names: "rimraf del premove trash trash-put srm", does: each(removeTrees)},
		{names: "rmdir", style: quiet, does: func(*call) {}},
		{names: "shred gshred", flags: "-u|--remove? -n|--iterations= -s|--size=", style: gnu, does: each(shred)},
		{names: "mkdir", flags: "-m|--mode= -p|--parents", style: quiet, does: each((*call).makeDir)},
		{names: "touch", flags: "-d|--date= -r|--reference= -t= -c|--no-create", style: quiet, does: each(touch)},
		{names: "mv gmv", flags: placing, style: gnu, does: moveFiles},
		{names: "cp gcp ditto", flags: placing + " -r|-R|--recursive -a|--archive -l|--link -s|--symbolic-link",
			style: abbreviates | quiet, does: copyFiles},
		{names: "install ginstall", flags: placing + " -m|--mode= -o|--owner= -g|--group= -d|--directory", style: quiet, does: copyFiles},
		{names: "ln link", flags: placing + " -s|--symbolic -r|--relative", does: link},
		{names: "rsync", flags: "-n|--dry-run -e|--rsh= --exclude= --include= --exclude-from= --files-from= -f|--filter= " +
			"--chmod= -r|--recursive -a|--archive -h",
			dry: "--list-only", style: atExec, does: rsync},
		{names: "scp", flags: "-i= -P= -o= -F= -J=", does: inTurn(sendCopies, copyFromElsewhere)},
		{names: "tee sponge", flags: "-a|--append", shows: &shows{after: maxSteps}, does: tee},
		{names: "truncate gtruncate", flags: "-s|--size= -r|--reference=", style: gnu | quiet, does: each(truncate)},
		{names: "dd gdd", style: atExec, does: diskDump},
		{names: "chmod chown chgrp", flags: "-R|--recursive --reference=", style: atExec | quiet, does: changeMode},
		{names: "sed gsed", flags: "-i|-I|--in-place? -e|--expression= -f|--file= -E|-r|--regexp-extended -n|--quiet",
			shows: &shows{after: 1, instead: "-e -f", unless: "-i", partial: true}, does: streamEdit},
		{names: "awk gawk", flags: "-i|--include= -v= -F= -f=", shows: &shows{after: 1, instead: "-f", unless: "-i", partial: true}, does: awk},
		{names: "yq", flags: "-i|--inplace|--in-place -o|--output-format= -p= -I=", subs: []program{{names: "eval e eval-all ea"}},
			shows: &shows{after: 1, unless: "-i", partial: true}, does: editsAfter(1, "-i")},
		{names: "sd", flags: "-p|--preview -f= -n=", dry: "-p", does: editsAfter(2, "")},
		{names: "dos2unix unix2dos ed ex vi vim nvim nano", flags: "-c= -u= -S= --cmd=", does: editsAfter(0, "")},
		{names: "gzip bzip2 xz", flags: "-c|--stdout -k|--keep -d|--decompress -l -t -S=", does: each(compress)},
		{names: "tar gtar bsdtar", flags: "-f|--file= -C|--directory= -x|--get|--extract -c|--create -t|--list -O|--to-stdout " +
			"--strip-components= --exclude= -T= -X= -I=", does: tarArchive},
		{names: "unzip", flags: "-d= -x= -P=", dry: "-l -t -p -v -Z", does: unzip},
		{names: "openssl", flags: "-out= -keyout= -in=", style: oneDash, writes: "-out -keyout"},
		{names: "zip", flags: "-m|--move -x|--exclude= -P= -b=", does: zipArchive},
		{names: "gpg age", flags: "-o|--output= -r=", writes: "-o"},
		{names: "sops", flags: "--output= -i|--in-place --age= --config= --input-type= --output-type=", writes: "--output",
			subs: []program{{names: "encrypt"}, {names: "decrypt"}, {names: "rotate"}, {names: "exec-env", skip: 1, does: launchJoined}},
			does: editsAfter(0, "-i")},
		{names: "ssh-keygen", flags: "-f= -t= -b= -C= -N= -P= -F= -R= -E=", dry: "-l -y -F -e -L -B", does: keygen},
		{names: "find gfind", does: find},
		{names: "fd fdfind", flags: "-e|--extension= -t|--type= -d|--max-depth= -E|--exclude= -g|--glob -0|--print0", does: fd},
		{names: "patch gpatch", flags: "-p|--strip= -i|--input= -d|--directory= -o|--output= -R|--reverse -r= -F= -C|--check",
			dry: "--check", chdir: "-d", style: atExec, does: patchFiles},
		{names: "apply_patch applypatch", does: applyPatch},
	}
}

// each does one thing with every operand.
func each(change func(*call, Word)) func(*call) {
	return func(c *call) {
		for _, operand := range c.operands() {
			change(c, operand)
		}
	}
}

func removeFiles(c *call) {
	recursive := c.has("-r")
	each(func(c *call, file Word) { c.remove(file, recursive) })(c)
}

// removeTrees is for programs that expand globs themselves and need no -r.
func removeTrees(c *call, pattern Word) {
	for _, file := range c.shell.glob(pattern) {
		_, e := c.shell.follow(c.resolve(file))
		c.remove(file, e.isDir || e.absent)
	}
}

func shred(c *call, file Word) {
	if c.has("-u") && !strings.HasPrefix(file.Text, "/dev/") {
		c.remove(file, false)
	} else {
		c.write(file, unknown)
	}
}

// touch changes no text in a file that is there.
func touch(c *call, file Word) {
	if c.shell.stat(c.resolve(file)).absent && !c.has("-c") {
		c.write(file, "")
	}
}

func truncate(c *call, file Word) {
	if size, _ := c.value("-s"); size.Text == "0" {
		c.write(file, "")
	} else {
		c.write(file, unknown)
	}
}

func tee(c *call) {
	text := c.takeStdin()
	if c.shell.stdin == nil {
		text = unknown
	}
	for _, file := range c.operands() {
		if c.has("-a") {
			c.appendTo(file, text)
		} else {
			c.write(file, text)
		}
	}
	c.print(text)
}

func diskDump(c *call) {
	text := unknown
	if slices.ContainsFunc(c.Args, func(w Word) bool { return w.Text == "if=/dev/null" }) {
		text = ""
	}
	for _, arg := range c.Args {
		if file, ok := strings.CutPrefix(arg.value(), "of="); ok {
			c.write(c.expandHome(file), text)
		}
	}
}

// expandHome is for a ~/ inside an argument, as in of=~/a and @~/a.
func (c *call) expandHome(file string) Word {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = c.shell.lookUp("HOME").String() + "/" + rest
	}
	return newWord(file)
}

func changeMode(c *call) {
	files := c.operands()
	// A mode such as -x reads as a flag.
	modeIsFlag := c.Program == "chmod" && c.has("-x -w -r")
	if len(files) > 0 && !modeIsFlag && !c.has("--reference") {
		files = files[1:]
	}
	if c.has("-R") {
		c.changeModesBelow(files)
	} else if folder, ok := c.sweptFolder(files); ok {
		c.changeModesBelow([]Word{{Text: folder}})
		return
	}
	if c.shell.oneExec {
		return
	}
	closes := len(files) > 0 && listed("600 0600 400 0400 go-rwx og-rwx", c.operands()[0].Text)
	for _, file := range files {
		// A folder's mode is not a change to the text of what it holds, and
		// closing a file to others is what one should do to a key or a .env.
		if !c.shell.isDir(c.resolve(file)) && !closes {
			c.alter(file, false)
		}
	}
}

func streamEdit(c *call) {
	scripts, files := values(c.args.all("-e")), c.operands()
	inPlace := c.has("-i")
	// BSD's -i takes a suffix, most often an empty one.
	if inPlace && len(files) > 0 && (files[0].value() == "" || listed(".bak .orig", files[0].Text)) {
		files = files[1:]
	}
	if len(scripts) == 0 && !c.has("-f") && len(files) > 0 {
		scripts, files = values(files[:1]), files[1:]
	}
	script := strings.Join(scripts, "\n")
	edit := func(text string) string {
		if c.has("-f -n -z") {
			return derived(text)
		}
		return c.edited(script, c.has("-E"), text)
	}
	if inPlace {
		c.editFiles(files, edit)
	} else {
		c.filter(files, edit)
	}
}

// edited returns what a sed script makes of text.
func (c *call) edited(script string, extended bool, text string) string {
	if known(script) && known(text) {
		if out, ok := sed.Run(script, extended, text); ok {
			c.shell.spend(len(out) + len(text)*(1+len(script)/64))
			return out
		}
	}
	return derived(text)
}

func (c *call) editFiles(files []Word, edit func(string) string) {
	c.printed = true
	for _, file := range files {
		old := c.read(file)
		c.shell.need(old)
		c.write(file, edit(old))
	}
}

// editsAfter is for a program that rewrites the operands after its first few,
// always or when given a flag.
func editsAfter(skip int, flag string) func(*call) {
	return func(c *call) {
		if files := c.operands(); len(files) > skip && (flag == "" || c.has(flag)) {
			for _, file := range files[skip:] {
				c.write(file, unknown)
			}
		}
	}
}

// awkSystem matches a call of system with a literal.
var awkSystem = lazy.Regexp(`\bsystem\s*\(\s*"((?:[^"\\]|\\.)*)"\s*(\))?`)

func awk(c *call) {
	if code := c.operands(); len(code) > 0 && strings.Contains(code[0].Text, "system") {
		for _, found := range awkSystem().FindAllStringSubmatch(code[0].value(), -1) {
			text := strings.ReplaceAll(found[1], `\"`, `"`)
			if found[2] == "" {
				text += unknown
			}
			c.startFromCode(script.Call{Kind: script.Shell, Args: []string{text}})
		}
		c.printed = false
	}
	if library, _ := c.value("-i"); library.Text == "inplace" {
		skip := 1
		if c.has("-f") {
			skip = 0
		}
		editsAfter(skip, "")(c)
	}
}

func compress(c *call, file Word) {
	if file.Text != "-" && !c.has("-c -k -d -l -t") {
		c.move(file, newWord(file.value()+"."+c.Program[:2]))
	}
}

func keygen(c *call) {
	if file, ok := c.value("-f"); ok {
		c.write(file, unknown)
	} else if !c.has("-R") {
		c.write(c.expandHome("~/.ssh/id_ed25519"), unknown)
	}
}

package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/interceptors/lists"
)

func launcherTable() []program {
	runs := func(names, flags string) []program {
		return []program{{names: names, flags: flags, style: ordered, does: launch}}
	}
	return []program{
		{names: "sudo doas pkexec run0", flags: "-u|--user= -g|--group= -h|--host= -p|--prompt= -C= -D|--chdir= -R= -T= " +
			"-U= -r= -t= -e|--edit -l|--list",
			dry: "-l", style: ordered, chdir: "-D", does: launchWithPairs},
		{names: "env cross-env", flags: "-u|--unset= -C|--chdir= -S|--split-string= -P=", style: ordered, chdir: "-C", does: launchWithPairs},
		// An applet has no exec of its own.
		{names: "busybox toybox", style: ordered | atExec, does: launch},
		{names: "nohup setsid shx unbuffer chronic eatmydata fakeroot corepack winpty torsocks proxychains sail spring",
			style: ordered, does: launch},
		{names: "time gtime", flags: "-f|--format= -o|--output=", style: ordered, writes: "-o", does: launch},
		{names: "nice ionice", flags: "-n|--adjustment= -c|--class=", style: ordered, does: launch},
		{names: "stdbuf", flags: "-i= -o= -e=", style: ordered, does: launch},
		{names: "caffeinate", flags: "-t= -w=", style: ordered, does: launch},
		{names: "xvfb-run", flags: "-s|--server-args= -n= -e= -f=", style: ordered, does: launch},
		{names: "strace ltrace", flags: "-o= -e= -p= -s= -P=", style: ordered, writes: "-o", does: launch},
		{names: "sshpass", flags: "-p= -f= -d= -P=", style: ordered, does: launch},
		{names: "xcrun", flags: "--sdk|-sdk= --toolchain= -f|--find", dry: "--find", style: ordered, does: launch},
		{names: "rtk", style: ordered, subs: runs("proxy err test summary", ""), does: unlessSub(launch)},
		{names: "pkgx firejail valgrind numactl setpriv prlimit catchsegv faketty ssh-agent dbus-run-session", style: ordered, does: launch},
		{names: "sandbox-exec systemd-run", flags: "-f= -p|--property= -n= -D= -u|--unit= -E|--setenv=", style: ordered, does: launch},
		{names: "envchain faketime", style: ordered, skip: 1, does: launch},
		{names: "watchexec", flags: "-e|--exts= -w|--watch= -i|--ignore=", style: ordered, does: launchJoined},
		{names: "hub", does: func(c *call) { c.start(slices.Concat([]Word{{Text: "git"}}, c.Args)) }},
		{names: "entr", style: ordered, does: launchJoined},
		{names: "arch", style: ordered | oneDash, does: launch},
		{names: "timeout gtimeout", flags: "-k|--kill-after= -s|--signal=", style: ordered, skip: 1, does: launch},
		{names: "taskset chrt gosu su-exec", style: ordered, skip: 1, does: launch},
		{names: "chroot", style: ordered | remote, skip: 1, does: launch},
		{names: "flock", flags: "-w|--timeout= -E= -c|--command=", style: ordered, skip: 1, does: inTurn(textFlag, launch)},
		{names: "su runuser", flags: "-c|--command= -s|--shell= -g= -u|--user=", does: launchAsUser},
		{names: "script", flags: "-c|--command=", style: ordered, skip: 1, does: inTurn(textFlag, launch)},
		{names: "nix-shell", flags: "--run|-c|--command= -A= -I=", does: textFlag},
		{names: "watch", flags: "-n|--interval=", style: ordered, does: launchJoined},
		{names: "concurrently hyperfine", flags: "-n|--names= -c= -p= -s= -w|--warmup= -r|--runs=", does: each(launchText)},
		{names: "ssh autossh", flags: "-b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -p= -R= -S= -W= -w=",
			style: ordered | remote | connects | atExec, skip: 1, does: inTurn(sendStdin, launchJoined)},
		{names: "xargs gxargs", flags: "-0|--null -a|--arg-file= -d|--delimiter= -E= -I= -J= -i|--replace? -L= -l? " +
			"-n|--max-args= -P|--max-procs= -s= -r|--no-run-if-empty",
			style: ordered, does: xargs},
		{names: "parallel", flags: "-0|--null -j|--jobs= -n= -N= -I= --halt=", style: ordered, does: parallel},
		{names: "dotenv", flags: "-e= -f|--file= -v= -p=", style: ordered, subs: runs("run", ""), does: unlessSub(launch)},
		{names: "env-cmd", flags: "-f|--file= -e|--environments=", style: ordered, does: launch},
		{names: "dotenvx doppler op infisical railway foreman honcho bundle bundler composer devbox volta fnm rbenv pyenv asdf nvm",
			flags: "-f|--env-file= -e|--env|--environment= -p|--project= -c|--config= -s|--service= --node= --using=", subs: runs("run exec", "")},
		{names: "direnv aws-vault chamber rustup",
			subs: []program{{names: "exec run", flags: "--duration= --region=", style: ordered, skip: 1, does: launch}}},
		{names: "mise rtx", subs: []program{{names: "exec x", flags: "-c|--command=", does: launchAfterDashes}}},
		{names: "nix", subs: []program{{names: "develop shell", does: nixCommand}}},
		{names: "tmux", flags: "-L= -S= -f=", subs: []program{
			{names: "new-session new new-window neww split-window", flags: "-s= -n= -c= -t= -x= -y= -e=", style: ordered,
				chdir: "-c", does: launchJoined},
			{names: "kill-server", style: atExec, does: killTmux}, {names: "kill-session", flags: "-t=", style: atExec, does: killTmux}}},
	}
}

// launch starts the command that the operands spell.
func launch(c *call) { c.start(c.rest(c.args.row.skip)) }

// launchByConvention follows a program that the tables lack, where it is called as launchers
// are: PROGRAM run … -- COMMAND. What follows guard's own run is judged by that guard.
func (c *call) launchByConvention() {
	p := c.args
	if p.dashes > 0 && !c.DryRun && !c.shell.seesExecs() && c.Program != "guard" &&
		slices.ContainsFunc(p.words[:p.dashes], func(word operand) bool { return listed("run exec", word.Text) }) {
		c.start(plain(p.words[p.dashes:]))
	}
}

// unlessSub is for what a program does when it is given none of its subcommands.
func unlessSub(does func(*call)) func(*call) {
	return func(c *call) {
		if len(c.args.path) == 0 {
			does(c)
		}
	}
}

// launchWithPairs is launch with NAME=value operands first.
func launchWithPairs(c *call) {
	sub, words := c.child(), c.rest(0)
	if split, ok := c.value("--split-string"); ok {
		sub.runText(split.value() + " " + joinValues(words))
		return
	}
	for _, name := range c.args.all("--unset") {
		sub.store(name.Text, variable{})
	}
	for ; len(words) > 0; words = words[1:] {
		name, value, isPair := strings.Cut(words[0].value(), "=")
		if isPair {
			sub.export(name, value)
		} else if name != "-" && (c.Program != "env" || known(name) || len(words) == 1 || bareName(name) != "") {
			// An unknown word before env's command is taken for pairs: env $(cat .env) …
			break
		}
	}
	if len(words) == 0 && c.has("-s -i") && c.Program == "sudo" {
		c.startShell(c.takeStdin())
	}
	if len(words) == 0 && c.Program == "env" {
		c.printEnvironment()
	}
	c.printed = len(words) > 0
	sub.execute(words, "")
}

// textFlag runs the value of --command in a shell.
func textFlag(c *call) {
	if text, ok := c.value("--command"); ok {
		c.startShell(text.value())
	}
}

// inTurn is for a program that does two things.
func inTurn(first, second func(*call)) func(*call) {
	return func(c *call) {
		first(c)
		second(c)
	}
}

func launchAsUser(c *call) {
	switch {
	case c.has("--command"):
		textFlag(c)
	case c.has("--user"):
		launch(c)
	default:
		c.startShell(c.takeStdin())
	}
}

// launchJoined gives the operands, joined by spaces, to a shell.
func launchJoined(c *call) {
	if words := c.rest(c.args.row.skip); len(words) > 0 {
		c.startShell(joinValues(words))
	} else {
		c.startShell(c.takeStdin())
	}
}

func launchText(c *call, text Word) { c.startShell(text.value()) }

func launchAfterDashes(c *call) {
	textFlag(c)
	if c.args.dashes >= 0 {
		c.start(plain(c.args.words[c.args.dashes:]))
	} else if c.args.row.skip > 0 {
		launch(c)
	}
}

func nixCommand(c *call) {
	if i := slices.IndexFunc(c.Args, func(w Word) bool { return listed("-c --command", w.Text) }); i >= 0 {
		c.start(c.Args[i+1:])
	}
}

// launchInImage starts a container's command. An image that is named after a
// tool is taken to have that tool as its entry point.
func launchInImage(c *call) {
	words := c.rest(0)
	if len(words) == 0 {
		return
	}
	image, _, _ := strings.Cut(path.Base(words[0].Text), ":")
	image = strings.TrimSuffix(image, "-cli")
	words = words[1:]
	if entry, ok := c.value("--entrypoint"); ok {
		words = slices.Concat([]Word{entry}, words)
	} else if listed("terraform opentofu aws kubectl helm flyway liquibase pulumi migrate", image) &&
		len(words) > 0 && words[0].Text != image {
		words = slices.Concat([]Word{{Text: strings.TrimPrefix(image, "open")}}, words)
	}
	sub := c.child()
	c.enterContainer(sub)
	sub.execute(words, "")
}

// takeStdin returns what is on standard input, which nothing after it then gets.
func (c *call) takeStdin() string {
	if c.shell.stdin != nil {
		c.shell.stdin.text = ""
	}
	return c.stdin
}

func xargs(c *call) {
	text := c.takeStdin()
	if file, ok := c.value("-a"); ok {
		text = c.read(file)
	}
	words := wordsOr(c.rest(0), "echo")
	placeholder, replaces := c.value("-I -J -i")
	var items []string
	switch delimiter, delimited := c.value("-d"); {
	case c.has("-0"):
		items = records(text, "\x00")
	case delimited:
		items = records(text, unescape(delimiter.Text))
	case replaces:
		items = records(text, "\n")
	default:
		items = strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text))
	}
	if replaces {
		c.startForEach(words, cmp.Or(placeholder.Text, "{}"), items)
		return
	}
	batch, _ := c.value("-n -L")
	size := number(batch, 0)
	if size <= 0 {
		size = max(1, len(items))
	}
	for chunk := range slices.Chunk(items, size) {
		c.start(slices.Concat(words, lists.Map(chunk, sweptWord)))
	}
	if len(items) == 0 {
		c.start(words)
	}
}

func sweptWord(value string) Word {
	word := newWord(value)
	word.swept = true
	return word
}

// startForEach starts words once for each item, put in the placeholder's place.
func (c *call) startForEach(words []Word, placeholder string, items []string) {
	if len(items) == 0 {
		// Nothing is fed now, but what the command is still counts.
		first := len(c.shell.commands)
		sub := c.child()
		sub.flow = exited
		sub.execute(words, "")
		for _, started := range c.shell.commands[first:] {
			started.Effects = nil
		}
	}
	for _, item := range items {
		filled := slices.Clone(words)
		for i, word := range words {
			if strings.Contains(word.value(), placeholder) {
				c.shell.spend(len(item) * strings.Count(word.value(), placeholder))
				filled[i] = sweptWord(strings.ReplaceAll(word.value(), placeholder, item))
			}
		}
		c.start(filled)
	}
}

func parallel(c *call) {
	words, items := c.rest(0), records(strings.ReplaceAll(c.takeStdin(), "\x00", "\n"), "\n")
	if i := slices.IndexFunc(words, func(w Word) bool { return w.Text == ":::" }); i >= 0 {
		words, items = words[:i], values(words[i+1:])
	}
	text := joinValues(words)
	if !strings.Contains(text, "{}") {
		text += " {}"
	}
	if len(words) == 0 {
		c.startShell(strings.Join(items, "\n"))
		return
	}
	for _, item := range items {
		c.startShell(strings.ReplaceAll(text, "{}", `"$1"`), Word{}, sweptWord(item))
	}
}

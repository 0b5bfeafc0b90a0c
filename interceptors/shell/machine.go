package shell

import (
	"slices"
	"strings"
)

// Reach is what a command does beyond changing this machine's files.
type Reach struct {
	// RemoteLosses names what it deletes in bulk, or discards, over ssh and the like.
	RemoteLosses []string
	// DeletedURLs holds the addresses on other hosts that it sends DELETE to.
	DeletedURLs []string
	// ModeTrees holds the folders below which it changes every owner or mode.
	ModeTrees []string
	// OpensToOthers is set where that lets other users at the files.
	OpensToOthers bool
	// Kills is nil unless it signals processes.
	Kills *Kill
	// SweepsContainers is set where it stops or removes containers whoever started them.
	SweepsContainers bool
	// ReplacesCrontab is set where the entries that a crontab has now would go.
	ReplacesCrontab bool
}

// machineTable describes the programs that act on processes and on the machine's set-up.
func machineTable() []program {
	const selecting = "-P|--parent= -g|--pgroup= -G|--group= -s|--session= -t|--terminal= -u|--euid= -U|--uid= -F|--pidfile= " +
		"-f|--full -x|--exact -n|--newest -o|--oldest -i|--ignore-case -v|--inverse --signal="
	return []program{
		{names: "kill", style: atExec | quiet, does: killByID},
		{names: "pkill", flags: selecting, style: atExec, does: func(c *call) { c.kill(pgrepOf) }},
		{names: "pgrep", flags: selecting, does: func(*call) {}},
		{names: "killall", flags: "-u|--user= -s|--signal= -r|-m|--regexp -I|--ignore-case -l|--list -o= -y=", dry: "-l", style: atExec,
			does: func(c *call) { c.kill(pgrepOfNames) }},
		{names: "killall5", style: atExec, does: func(c *call) { c.Reach.Kills = &Kill{All: "every process"} }},
		{names: "pm2", style: atExec, does: killManaged},
		{names: "lsof", flags: "-i? -s? -c= -p= -u=", does: func(*call) {}},
		{names: "fuser", flags: "-k|--kill -n|--namespace=", style: atExec, does: fuser},
		{names: "kill-port", flags: "--port=", style: atExec, does: killPorts},
		{names: "crontab", flags: "-u= -l -r -e -T -V", style: atExec, does: crontab},
	}
}

// crontab takes a table that is made from crontab -l for an edit of it.
func crontab(c *call) {
	if c.has("-l -e -T -V") || c.Remote && c.shell.connection == nil {
		return
	}
	text := c.stdin
	if files := c.operands(); len(files) > 0 && files[0].Text != "-" {
		text = c.read(files[0])
	}
	edited := !known(text) && slices.ContainsFunc(c.earlier(), func(other *Command) bool {
		return other.Program == "crontab" && other.parsed().hasAny("-l")
	})
	// One exec does not show where its table came from.
	c.Reach.ReplacesCrontab = c.has("-r") || !edited && !c.shell.oneExec
}

// picksContainers reports whether a listing or a prune is narrowed to some project's own.
func picksContainers(p *arguments) bool {
	return p.hasAny("--latest --last") || slices.ContainsFunc(p.all("--filter"), func(filter Word) bool {
		key, _, _ := strings.Cut(filter.Text, "=")
		return listed("name label ancestor id network volume publish expose", key)
	})
}

func pruneContainers(c *call) { c.Reach.SweepsContainers = !picksContainers(c.args) }

// endContainers is for rm, stop and kill.
func endContainers(c *call) {
	c.Reach.SweepsContainers = c.has("--all") && !picksContainers(c.args)
	if known(joinValues(c.Args)) {
		return
	}
	for _, other := range c.earlier() {
		p := other.parsed()
		if other.Program == c.Program && len(p.path) > 0 {
			c.Reach.SweepsContainers = p.row.names == containerListing && other.Subcommand() != "compose" && !picksContainers(p)
			return
		}
		if listed("grep egrep rg", other.Program) && !p.hasAny("-v") {
			return
		}
	}
}

const containerListing = "ps ls list"

package shell

import (
	"slices"
	"strconv"
	"strings"
)

// ownPID stands for the id of a process that the line itself is or starts: $$ and $!.
const ownPID = "32749"

// Kill says which processes a command signals.
type Kill struct {
	PIDs []int
	// Listings holds commands that change nothing, and print the ids of the others.
	Listings [][]string
	// All describes a whole set that goes, whoever is in it.
	All string
}

// signalOf takes the signal out of a kill's arguments, and reports whether it can end or stop a process.
func signalOf(args []Word) (rest []Word, harmful bool) {
	signal := ""
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		name, isFlag := strings.CutPrefix(text, "-")
		switch {
		case signal != "" || !isFlag || slices.ContainsFunc(rest, func(w Word) bool { return w.Text == "--" }):
			rest = append(rest, args[i])
		case listed("-s --signal", text) && i+1 < len(args):
			i++
			signal = args[i].Text
		case strings.HasPrefix(text, "--signal="), isSignal(name):
			signal = strings.TrimPrefix(name, "-signal=")
		default:
			rest = append(rest, args[i])
		}
	}
	return rest, !listed("0 CONT WINCH INFO", strings.TrimPrefix(strings.ToUpper(signal), "SIG"))
}

func isSignal(name string) bool {
	_, err := strconv.Atoi(name)
	return err == nil || listed("HUP INT QUIT ABRT KILL TERM STOP TSTP CONT USR1 USR2 WINCH INFO",
		strings.TrimPrefix(strings.ToUpper(name), "SIG"))
}

func killByID(c *call) {
	targets, harmful := signalOf(c.Args)
	if !harmful || c.Remote || len(c.Args) > 0 && listed("-l -L", c.Args[0].Text) {
		return
	}
	kill := &Kill{}
	for _, target := range targets {
		switch id, err := strconv.Atoi(target.Text); {
		case target.Unknown:
			kill.Listings = c.lastListing()
		case err != nil || id == 0 || strings.TrimPrefix(target.Text, "-") == ownPID:
		case id == -1:
			kill.All = "every process of the user"
		case id < 0:
			kill.Listings = append(kill.Listings, []string{"pgrep", "-g", strconv.Itoa(-id)})
		default:
			kill.PIDs = append(kill.PIDs, id)
		}
	}
	c.Reach.Kills = kill
}

// kill notes the processes that a program picks by itself.
func (c *call) kill(listings func(*arguments) [][]string) {
	rest, harmful := signalOf(c.Args)
	if harmful && !c.Remote && known(joinValues(rest)) {
		c.Reach.Kills = &Kill{Listings: listings(new(parseArguments(c.Program, rest)))}
	}
}

// pgrepOf returns the pgrep that picks what a pkill or pgrep does.
func pgrepOf(p *arguments) [][]string {
	argv := []string{"pgrep"}
	for flag := range strings.FieldsSeq("-f -x -n -o -i -v -P -g -G -s -t -u -U -F") {
		switch f, given := p.find(flag); {
		case !given:
		case f.value.Text == ownPID:
			return nil
		case f.hasValue:
			argv = append(argv, flag, f.value.Text)
		default:
			argv = append(argv, flag)
		}
	}
	if len(p.words) > 0 {
		argv = append(argv, "--", p.words[0].Text)
	}
	return [][]string{argv}
}

// pgrepOfNames does the same for killall and pidof.
func pgrepOfNames(p *arguments) (listings [][]string) {
	argv := []string{"pgrep"}
	if user, ok := p.find("-u"); ok {
		if argv = append(argv, "-u", user.value.Text); len(p.words) == 0 {
			return [][]string{argv}
		}
	}
	if !p.hasAny("-r") {
		argv = append(argv, "-x")
	}
	for _, name := range p.words {
		listings = append(listings, slices.Concat(argv, []string{"--", name.Text}))
	}
	return listings
}

// lsofOf keeps only the arguments that select, since others make lsof repeat or write a cache.
func lsofOf(p *arguments) [][]string {
	argv := []string{"lsof", "-t"}
	for _, f := range p.flags {
		if listed("-i -s -c -p -u -a", f.name) {
			argv = append(argv, f.name+f.value.Text)
		}
	}
	for _, word := range p.words {
		// The address may stand apart from its -i.
		if at := slices.Index(argv, "-i"); at >= 0 {
			argv[at] += word.Text
		} else if !strings.HasPrefix(word.Text, "+") && !strings.HasPrefix(word.Text, "-") {
			argv = append(argv, word.Text)
		}
	}
	return [][]string{argv}
}

// fuserOf leaves out every flag that could kill.
func fuserOf(p *arguments) [][]string {
	argv := []string{"fuser"}
	if space, ok := p.find("-n"); ok && listed("tcp udp file", space.value.Text) {
		argv = append(argv, "-n", space.value.Text)
	}
	for _, word := range p.words {
		if !strings.HasPrefix(word.Text, "-") {
			argv = append(argv, word.Text)
		}
	}
	return [][]string{argv}
}

func fuser(c *call) {
	if c.has("--kill") {
		c.kill(fuserOf)
	}
}

func killPorts(c *call) {
	c.kill(func(p *arguments) [][]string {
		ports := slices.Concat(values(plain(p.words)), values(p.all("--port")))
		return [][]string{{"lsof", "-t", "-sTCP:LISTEN", "-iTCP:" + strings.Join(ports, ",")}}
	})
}

// earlier returns the commands before c, the last first, whose output the line itself took.
func (c *call) earlier() []*Command {
	const most = 32
	list := slices.Clone(c.shell.commands[max(0, len(c.shell.commands)-most):])
	slices.Reverse(list)
	return slices.DeleteFunc(list, func(other *Command) bool { return other == c.Command || !other.taken })
}

// lastListing returns what picked the processes in kill $(pgrep x), lsof -ti :80 | xargs kill or ps | grep x | ….
func (c *call) lastListing() [][]string {
	var pattern string
	for _, other := range c.earlier() {
		p := other.parsed()
		if !known(joinValues(other.Args)) {
			continue
		}
		switch other.Program {
		case "pgrep":
			return pgrepOf(p)
		case "pidof":
			return pgrepOfNames(p)
		case "lsof":
			return lsofOf(p)
		case "fuser":
			return fuserOf(p)
		case "grep", "egrep", "rg":
			if len(p.words) > 0 && !p.hasAny("-v") {
				pattern = p.words[0].Text
			}
		case "ps":
			if pattern != "" {
				return [][]string{{"pgrep", "-f", "--", pattern}}
			}
		}
	}
	return nil
}

// killTmux is for the user's own server. One with a socket of its own was made for the purpose.
func killTmux(c *call) {
	private := len(c.GlobalValues("-L"))+len(c.GlobalValues("-S")) > 0 ||
		slices.ContainsFunc(c.Env, func(pair string) bool { return strings.HasPrefix(pair, "TMUX_TMPDIR=") })
	if !private && !c.Remote && (c.Subcommand() == "kill-server" || c.has("-a")) {
		c.Reach.Kills = &Kill{All: "the user's tmux sessions"}
	}
}

func killManaged(c *call) {
	if words := joinValues(c.operands()); !c.Remote && (words == "kill" || words == "delete all" || words == "stop all") {
		c.Reach.Kills = &Kill{All: "every process that pm2 runs"}
	}
}

package terminal

import (
	"cmp"
	"strings"

	"guard/interceptors/wording"
)

const (
	pushTitle = "\x1b[22;2t"
	popTitle  = "\x1b[23;2t"
	endString = "\x1b\\"
)

// callAttention returns what shows a question to someone in another tab. It never
// holds the command: notifications are logged, and appear on locked screens.
func callAttention(getenv func(string) string, q Question) string {
	if !hasWindow(getenv) {
		return ""
	}
	text := "guard: " + wording.Printable(cmp.Or(q.Agent, "the agent")) + " is waiting for you"
	return pushTitle + setTitle(text) + notification(getenv, text+" ("+wording.Printable(q.Rule)+")")
}

// restoreTitle undoes [callAttention]. It sets the agent's title first, for
// terminals that keep no stack of them.
func restoreTitle(getenv func(string) string, agents string) string {
	if !hasWindow(getenv) {
		return ""
	}
	return setTitle(agents) + popTitle
}

func setTitle(text string) string { return "\x1b]2;" + text + endString }

func hasWindow(getenv func(string) string) bool {
	return getenv("TERM") != "dumb" && getenv("TERM") != "linux"
}

// notification returns one sequence only, since some terminals know several and would show each.
func notification(getenv func(string) string, text string) string {
	var start string
	switch term := getenv("TERM"); {
	case !hasWindow(getenv):
		return ""
	case term == "xterm-kitty", getenv("KITTY_WINDOW_ID") != "":
		start = "\x1b]99;;"
	case strings.HasPrefix(term, "foot"), strings.HasPrefix(term, "rxvt"), getenv("VTE_VERSION") != "":
		start = "\x1b]777;notify;guard;"
	default:
		start = "\x1b]9;"
	}
	sequence := start + text + endString
	if getenv("TMUX") != "" {
		return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + endString
	}
	return sequence
}

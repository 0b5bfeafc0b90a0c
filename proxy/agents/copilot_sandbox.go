package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/proxy/session/live"
)

// hookFrom returns the line for the hooks of the plugin in dir. Copilot's sandbox, which can be switched on in
// mid-session, runs hooks too, and shows them their plugin's folder but not guard's. So the session's socket and
// guard's program get a second name in there, and the sandbox itself needs no wider policy.
func (copilot) hookFrom(dir string, in Invocation, setup Setup) string {
	line := "exec " + setup.hookCommand("copilot")
	if program := dir + "/guard"; os.Link(setup.Guard, program) == nil || !isOnPath(in, setup.Guard) && copyProgram(setup.Guard, program) {
		// The original comes first, since programs may not be allowed to run from dir.
		line = "test -x " + shell.Quote(setup.Guard) + " && " + line + "; exec " + Setup{Guard: program}.hookCommand("copilot")
	}
	if socket := dir + "/socket"; os.Link(in.getenv(live.SocketVariable), socket) == nil {
		line = "export " + live.SocketVariable + "=" + shell.Quote(socket) + "; " + line
	}
	return line
}

func (c copilot) confinesUserHooks(in Invocation) string {
	if c.settings(in).Sandbox.Enabled {
		return "its sandbox keeps the hook from guard's record, and from guard itself unless that is in a folder on PATH"
	}
	return ""
}

// buildsCopilotSandbox reports whether text is its probe for namespaces, or the script that gives its sandbox a network.
func buildsCopilotSandbox(text string) bool {
	return text == ":" || strings.HasPrefix(text, "\nset -eu\nstate_dir=") || strings.HasPrefix(text, `sh -c $'\nset -eu\nstate_dir=`)
}

// outOfCopilotSandbox takes off the two layers around a sandboxed line: a second shell, and the setting of its terminal.
func outOfCopilotSandbox(text string) string {
	const first = "stty raw -echo 2>/dev/null; "
	inner := text
	if _, rest, _ := strings.Cut(text, " "); strings.HasPrefix(rest, "--norc --noprofile -c '"+first) {
		if words := commandWords(text); len(words) > 0 {
			inner = words[len(words)-1]
		}
	}
	return strings.TrimPrefix(inner, first)
}

// isOnPath spares a copy, since the sandbox shows the folders on PATH.
func isOnPath(in Invocation, program string) bool {
	return slices.Contains(filepath.SplitList(in.getenv("PATH")), filepath.Dir(program))
}

func copyProgram(from, to string) bool {
	content, err := files.Read(from)
	return err == nil && os.WriteFile(to, content, 0o700) == nil
}

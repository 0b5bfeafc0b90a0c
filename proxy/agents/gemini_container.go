package agents

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/proxy/agents/internal/jsonc"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
	"guard/recorder/history/reported"
)

// Gemini can start itself again in a container. That gets the working directory, and a copy of the user's
// settings without their hooks. So guard goes in as an extension, which brings both hooks and briefing.

const (
	seatbelt = "sandbox-exec"
	// geminiExtensions is where Gemini looks for them in its container.
	geminiExtensions = "/home/node/.gemini/extensions"
)

// container reports whether Gemini will work in one. barred says why guard cannot follow it there, or is "".
func (g gemini) container(in Invocation) (contained bool, barred string) {
	settings := g.startingSettings(in)
	command := g.sandboxCommand(in, settings)
	switch {
	case command == "" || command == seatbelt:
		return false, ""
	case runtime.GOOS != "linux":
		return true, "which cannot run this system's programs"
	case command != "docker" && command != "podman":
		return true, "and " + command + " lets no socket of guard's in"
	case g.parse(in).Has("-e --extensions"), len(settings.Security.AllowedExtensions) > 0, isOff(settings.Admin.Extensions.Enabled):
		return true, "and its choice of extensions leaves out guard's"
	}
	return true, ""
}

func (g gemini) confinesUserHooks(in Invocation) string {
	if contained, _ := g.container(in); contained {
		return "it leaves the hooks in its settings outside its container"
	}
	return ""
}

// leaves words the warning for a container that guard cannot follow Gemini into, or is "".
func (g gemini) leaves(in Invocation) string {
	const consequence = ", so guard cannot stop, brief or record that work"
	contained, barred := g.container(in)
	if barred != "" {
		return "gemini works in a container, " + barred + consequence
	}
	if command := g.sandboxCommand(in, g.settings(in)); !contained && command != "" && command != seatbelt {
		return "once it trusts this folder, gemini may move to a container that guard has not prepared" + consequence +
			"; start it again then"
	}
	return ""
}

// sandboxCommand returns what Gemini puts its whole process in, or "". It picks docker or podman alike.
func (g gemini) sandboxCommand(in Invocation, settings geminiSettings) string {
	if in.getenv("SANDBOX") != "" {
		return ""
	}
	choice := strings.Trim(string(settings.Tools.Sandbox), `"`)
	if strings.HasPrefix(choice, "{") {
		table := reported.Lenient[struct {
			Enabled bool
			Command string
		}](settings.Tools.Sandbox)
		if choice = ""; table.Enabled {
			choice = cmp.Or(table.Command, "true")
		}
	}
	variable := strings.ToLower(strings.TrimSpace(g.variable(in, "GEMINI_SANDBOX")))
	switch flag := g.parse(in).Last("-s --sandbox --no-sandbox"); {
	case flag.Flag == "":
		choice = cmp.Or(variable, choice)
	case flag.Flag == "--no-sandbox" || flag.Value == "false":
		choice = variable
	default:
		choice = "true"
	}
	switch {
	case !isTruthy(choice) || choice == "null":
		return ""
	case choice != "true" && choice != "1":
		return choice
	case runtime.GOOS == "darwin":
		return seatbelt
	}
	return "docker"
}

// trustsAtStart reports whether Gemini takes the project's settings and .env as it starts, before it has read its flags.
func (g gemini) trustsAtStart(in Invocation) bool {
	_, level := g.trustedFolders(in)
	return level != "" && level != "DO_NOT_TRUST" || in.getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" ||
		isOff(g.settingsOutsideProject(in).Security.FolderTrust.Enabled)
}

// trustsInContainer reports whether Gemini reads the project's instructions in there, where it has no list of trusted folders.
func (g gemini) trustsInContainer(in Invocation) bool {
	return g.parse(in).Has("--skip-trust") || isOff(g.settingsOutsideProject(in).Security.FolderTrust.Enabled) ||
		slices.Contains(strings.Split(g.variable(in, "SANDBOX_ENV"), ","), "GEMINI_CLI_TRUST_WORKSPACE=true")
}

func (g gemini) settingsOutsideProject(in Invocation) (s geminiSettings) {
	defaults, managed := g.systemFiles(in)
	jsonc.Layer(&s, defaults, g.home(in)+"/settings.json", managed)
	return s
}

func (g gemini) startingSettings(in Invocation) geminiSettings {
	if g.trustsAtStart(in) {
		return g.settings(in)
	}
	return g.settingsOutsideProject(in)
}

// variable returns one as Gemini sees it: from the environment, or else from the nearest .env file.
func (g gemini) variable(in Invocation, name string) string {
	if value, set := environ.Lookup(in.Env, name); set || !g.trustsAtStart(in) {
		return value
	}
	advanced, home := g.settings(in).Advanced, filepath.Dir(g.home(in))
	ignoresLocal := advanced.IgnoreLocalEnv || g.parse(in).Has("--ignore-env")
	for _, path := range slices.Backward(append(upTo(home, home, ".env", ".gemini/.env"), upTo("/", in.Dir, ".env", ".gemini/.env")...)) {
		plain := filepath.Base(filepath.Dir(path)) != ".gemini"
		if !files.IsRegular(path) || plain && ignoresLocal && filepath.Dir(path) != home {
			continue
		}
		if plain && slices.Contains(advanced.ExcludedEnvVars, name) {
			break
		}
		return dotenvValue(path, name)
	}
	return ""
}

func dotenvValue(path, name string) (value string) {
	text, _ := files.Read(path)
	for line := range strings.Lines(string(text)) {
		key, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if strings.TrimSpace(key) != name {
			continue
		}
		end := "#"
		if rest = strings.TrimSpace(rest); strings.IndexAny(rest, "\"'`") == 0 {
			end, rest = rest[:1], rest[1:]
		}
		value, _, _ = strings.Cut(rest, end)
	}
	return strings.TrimSpace(value)
}

// prepareContainer hands in guard's program, the session's folder and the extension, all read-only.
func (g gemini) prepareContainer(in Invocation, setup Setup) (Prepared, error) {
	if g.leaves(in) != "" {
		return Prepared{Args: in.Args, Env: in.Env}, nil
	}
	if strings.ContainsAny(setup.Guard+setup.StateDir, ":,") {
		return Prepared{Args: in.Args, Env: in.Env, Notices: []string{
			"gemini cannot mount a path with a colon or a comma, so guard stays outside its container: " + setup.Guard + ", " + setup.StateDir,
		}}, nil
	}
	p := newPrepared("gemini", in, g.hooks(in, setup))
	if !g.trustsInContainer(in) {
		p.Notices = append(p.Notices, "in its container gemini trusts no folder, and so reads no GEMINI.md; its --skip-trust changes that")
	}
	// In CI Gemini hides its environment from a hook, so the command has them too.
	var variables []string
	var command string
	for _, name := range []string{live.SessionVariable, live.SocketVariable, live.ContextVariable, wire.MemberVariable} {
		if value := in.getenv(name); value != "" {
			variables, command = append(variables, name+"="+value), command+name+"="+shell.Quote(value)+" "
		}
	}
	extension := []file{
		{"guard/gemini-extension.json", `{"name":"guard","version":"1.0.0"}`}, {"guard/GEMINI.md", escapeImports(setup.Briefing)},
	}
	if !g.settings(in).hooksOff() {
		hooks := g.plugin(command + "exec " + setup.hookCommand("gemini"))
		extension = append(extension, file{"guard/hooks/hooks.json", `{"hooks":` + string(marshal(hooks)) + `}`})
	}
	dir, err := setup.write(extension...)
	for name, entries := range map[string][]string{
		"SANDBOX_MOUNTS": {setup.Guard, setup.StateDir, dir + ":" + geminiExtensions}, "SANDBOX_ENV": variables,
	} {
		// An outer launch in this session may have added the same, and an engine refuses to mount twice in one place.
		own := slices.DeleteFunc(strings.Split(g.variable(in, name), ","), func(entry string) bool {
			return entry == "" || setup.owns(entry) || slices.Contains(entries, entry)
		})
		p.Env = environ.With(p.Env, name, strings.Join(append(own, entries...), ","))
	}
	return p, err
}

package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/agents/internal/codexconf"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
	"guard/recorder"
	"guard/recorder/history"
	"guard/recorder/history/reported"
)

// codex is OpenAI's Codex CLI. It takes hooks through a -c flag, and its
// briefing from the SessionStart and SubagentStart hooks.
type codex struct{ defaults }

const (
	codexNoAgent = "login logout mcp plugin completion update doctor sandbox debug apply a archive unarchive delete " +
		"migrate-rollouts migrate-nfs-db features execpolicy help"
	codexElsewhere = "agents queue remote-control cloud cloud-tasks app exec-server"
	codexHeadless  = "exec e review app-server mcp-server"
)

func (codex) facts() facts {
	return facts{
		AgentFacts: interceptors.AgentFacts{
			Name: "codex", Home: ".codex", HomeVariable: "CODEX_HOME", Settings: []string{".codex/*"},
			HookKeys: []string{"hooks", "features.hooks"}, NoteKeys: []string{"hooks.state"},
			Placeholders: []string{".codex", ".agents", ".aws"},
		},
		showsNotices: true,
		// A review is a conversation of its own, whose start Codex does not announce.
		startsSilently: true,
		fields:         "turn_id tool_target_is_remote",
		skillDirs:      []string{".agents/skills", ".codex/skills"},
		hosts:          append([]Host{{Name: "Codex's extension and app"}}, acpHosts()...),
		tools: toolNames{
			run: "Bash", edit: "apply_patch", read: "view_image",
			quiet: "spawn_agent collaboration* multi_agent_v1* list_agent_models request_user_input request_user_input_async " +
				"clocksleep tool_search update_plan web_search",
		},
	}
}

func (codex) parse(in Invocation) argv.Args {
	return argv.Grammar{
		Valued: "-c --config --enable --disable --remote --remote-auth-token-env --env -m --model --local-provider " +
			"-p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval --thread-source --output-schema " +
			"--color -o --output-last-message --base --commit --title --listen",
		Variadic: "-i --image",
	}.Parse(in.Args)
}

func (c codex) inspect(in Invocation) Launch {
	args := c.parse(in)
	launch := Launch{Dir: files.InDir(in.Dir, args.Last("-C --cd").Value), Headless: args.Runs("exec e review")}
	command, inner := args.Operand(0).Value, args.Operand(1).Value
	switch {
	case args.Has("-h --help -V --version"), args.Runs(codexNoAgent),
		args.Runs("exec e") && inner == "help", args.Runs("app-server") && strings.HasPrefix(inner, "generate-"):
		launch.PassThrough = true
	case args.Has("--cloud --remote"):
		launch.Leaves = elsewhere("codex " + args.Last("--cloud --remote").Flag)
	case argv.Listed(codexElsewhere, command), command == "app-server" && inner != "":
		launch.Leaves = elsewhere("codex " + command)
	}
	return launch
}

func (c codex) conversationVariable(args []string) string {
	if c.parse(Invocation{Args: args}).Runs("app-server") {
		return "CODEX_THREAD_ID"
	}
	return ""
}

func (c codex) sources(in Invocation) codexconf.Sources {
	args := c.parse(in)
	sources := codexconf.Sources{
		Home: in.folder("CODEX_HOME", ".codex"), Dir: files.Resolve(c.inspect(in).Dir),
		Profile: args.Last("-p --profile").Value, IgnoreUser: args.Has("--ignore-user-config"),
	}
	// Codex applies --enable and --disable after every -c, wherever they stand.
	for _, arg := range args.All("-c --config") {
		sources.Overrides = append(sources.Overrides, arg.Value)
	}
	for _, arg := range args.All("--enable") {
		sources.Overrides = append(sources.Overrides, "features."+arg.Value+"=true")
	}
	for _, arg := range args.All("--disable") {
		sources.Overrides = append(sources.Overrides, "features."+arg.Value+"=false")
	}
	return sources
}

func (c codex) native(in Invocation) briefing.Native {
	return briefing.Native{
		LoadsChain: true, Conventions: briefing.Conventions{Chain: c.sources(in).Chain()},
		SkillDirs: c.facts().skillDirs, Checkout: c.parse(in).Has("--worktree"),
	}
}

// codexLaunch is what one launch's configuration and program allow.
type codexLaunch struct {
	config   codexconf.Config
	hooks    codexconf.Hooks
	noDaemon bool
	status   HookStatus
}

func (c codex) survey(in Invocation, setup Setup) codexLaunch {
	sources, command := c.sources(in), setup.hookCommand("codex")
	launch := codexLaunch{config: sources.Load(), hooks: codexconf.NewHooks(sources.Overrides, command, HookTimeout)}
	found, err := codexconf.Program{Path: in.Path, Env: in.Env, Dir: in.Dir}.Probe(launch.hooks, command)
	launch.hooks.Trust(found.Hashes)
	launch.noDaemon, launch.status.Live = found.NoDaemon, true
	for key := range found.Hashes {
		if isOff(launch.config.Hooks.State[key].Enabled) {
			launch.status = HookStatus{Why: "one of them is disabled under hooks.state in its configuration", Fix: "remove the entry for " + key}
		}
	}
	switch managed := codexconf.Managed(); {
	case managed.ManagedHooksOnly:
		launch.status = HookStatus{Why: "its managed settings allow only managed hooks (allow_managed_hooks_only)", Fix: askTheManager}
	case isOff(managed.Features.Hooks):
		launch.status = HookStatus{Why: "features.hooks is false in its managed settings", Fix: askTheManager}
	case isOff(launch.config.Features.Hooks):
		launch.status = HookStatus{Why: "features.hooks is false in its configuration or flags", Fix: "remove that setting to have them"}
	case err != nil:
		launch.status = HookStatus{Why: err.Error(), Fix: "update Codex, or check that it starts without guard"}
	}
	return launch
}

func (c codex) hooks(in Invocation, setup Setup) HookStatus { return c.survey(in, setup).status }

func (c codex) ignoresUserHooks(in Invocation) string {
	config, managed := c.sources(in).Load(), codexconf.Managed()
	if managed.ManagedHooksOnly || isOff(managed.Features.Hooks) || isOff(config.Features.Hooks) {
		return "codex's configuration switches the user's hooks off"
	}
	for key, state := range config.Hooks.State {
		if strings.Contains(key, "hooks.json:pre_tool_use:") && !isOff(state.Enabled) {
			return ""
		}
	}
	return "codex has not been told to trust it"
}

func (c codex) prepare(in Invocation, setup Setup) (Prepared, error) {
	if c.inspect(in).Leaves != "" {
		return Prepared{Args: in.Args, Env: in.Env}, nil
	}
	// With no prompt, codex exec would wait for one from the keyboard, unasked.
	if setup.PipedStdin || setup.PipedStdout && c.parse(in).Operand(0).Value != "" {
		in.Args = c.headless(in)
	}
	launch := c.survey(in, setup)
	p := newPrepared("codex", in, launch.status)
	p.BriefByHook = p.Hooks
	var override string
	var err error
	if p.Hooks {
		override, err = launch.hooks.Override()
	} else if setup.Briefing != "" {
		// This key replaces the user's own text, so that goes in front.
		override, err = codexconf.Override("developer_instructions", wording.Paragraphs(launch.config.DeveloperInstructions, setup.Briefing))
	}
	var flags []string
	if override != "" && p.fitsArgument(override) {
		flags = []string{"-c", override}
	}
	args := c.parse(in)
	p.Args = slices.Insert(p.Args, c.placeForFlags(args), flags...)
	// A TUI would otherwise hand its work to a shared daemon, outside guard.
	if launch.noDaemon && !argv.Listed(codexHeadless+" "+codexNoAgent, args.Operand(0).Value) && !args.Has("--no-daemon") {
		p.Args = slices.Insert(p.Args, c.placeForFlags(args), "--no-daemon")
	}
	return p, err
}

// codexHandler is what only Codex reads in a [hookHandler].
type codexHandler struct {
	ContextLimit json.Number `json:"additionalContextLimit,omitempty"`
}

func (codex) userHooks(in Invocation, install Install) userHooks {
	home, command := in.folder("CODEX_HOME", ".codex"), install.command("", "codex", wire.FlagOutside)
	// Codex follows the links in a home that the variable names, and in no other.
	if in.getenv("CODEX_HOME") != "" {
		home = files.Resolve(home)
	}
	hooks, file := codexconf.NewHooks(nil, command, HookTimeout), home+"/hooks.json"
	trust := func(before, after map[string]int) (_ string, _ func([]byte) ([]byte, error), left string) {
		move := codexconf.Move{File: file, Before: before, After: after}
		if len(after) > 0 {
			found, err := codexconf.Program{Path: in.Path, Env: in.Env, Dir: in.Dir}.Probe(hooks, command)
			if move.Hashes = found.Hashes; err != nil {
				left = "Codex skips the hook until it is trusted, and no codex on PATH could do that: review it under /hooks in Codex."
			}
		}
		return home + "/config.toml", move.Apply, left
	}
	return userHooks{file: file, groups: reported.Lenient[plugin](hooks.JSON()), trust: trust}
}

// placeForFlags puts guard's -c beside the user's last one. Some versions keep
// only the -c flags of the innermost subcommand that has any.
func (codex) placeForFlags(args argv.Args) int {
	if last := args.Last("-c --config"); last.Flag != "" {
		return last.End
	}
	if command := args.Operand(0); argv.Listed(codexHeadless+" resume fork", command.Value) {
		return command.End
	}
	return 0
}

// headless turns a launch of the TUI, which rejects a pipe, into codex exec.
func (c codex) headless(in Invocation) []string {
	args := c.parse(in)
	if argv.Listed(codexHeadless+" "+codexNoAgent+" resume fork", args.Operand(0).Value) {
		return in.Args
	}
	const beforeExec, screenOnly = "-a --ask-for-approval --search", "--no-alt-screen --no-daemon"
	return slices.Concat(args.All(beforeExec).Without(in.Args, ""), []string{"exec"}, args.Without(in.Args, beforeExec+" "+screenOnly))
}

func (codex) proposed(text string) string {
	if _, rest, ok := strings.Cut(text, "\n\nexec "); ok && strings.Contains(text, "__CODEX_SNAPSHOT_") {
		if words := commandWords("exec " + rest); len(words) == 4 {
			return words[3]
		}
	}
	if strings.Contains(text, "'# Snapshot file'") || strings.HasPrefix(text, "set -e; . ") && strings.Contains(text, "/shell_snapshots/") {
		return ""
	}
	return text
}

func (c codex) decode(raw []byte) (Event, error) {
	p, e, err := readPayload(raw, "")
	e.log = codexRecord
	if err != nil {
		return e, err
	}
	if e.Tool == "Bash" && e.Kind == BeforeTool {
		e.Dir = c.workdir(e)
	}
	return e, e.readTool(p.ToolInput)
}

// codexLine is one line of a transcript.
type codexLine struct {
	Type    string
	Payload struct {
		Type, Cwd, Arguments string
		Model                string
		CallID               string `json:"call_id"`
		Content              []struct{ Text string }
		Info                 struct {
			Total json.RawMessage     `json:"total_token_usage"`
			Last  reported.CodexUsage `json:"last_token_usage"`
		}
		Item struct {
			Command []string
			Status  *int `json:"exit_code"`
		}
		Error *struct{}
	}
}

func codexRecord(text []byte) (r record) {
	line := reported.Lenient[codexLine](text).Payload
	r.model = line.Model
	switch item := line.Item; {
	case line.Type == "token_count":
		// The same count is repeated whenever the rate limits change.
		r.id, r.Tokens = string(line.Info.Total), line.Info.Last.Tokens()
	case line.Type == "item_completed" && item.Status != nil && len(item.Command) > 0:
		r.Commands = []recorder.Ran{{Line: item.Command[len(item.Command)-1], Status: *item.Status}}
	case line.Type == "turn_aborted":
		r.Interrupted = true
	case line.Type == "task_complete":
		r.Failed, r.Finished = line.Error != nil, line.Error == nil
	}
	return r
}

// workdir returns the folder that a command runs in. Older versions report the
// session's instead, and only the transcript has what the model asked for.
func (codex) workdir(e Event) string {
	var asked string
	for _, text := range lastLines(e.Transcript, e.Call) {
		if line := reported.Lenient[codexLine](text).Payload; line.Type == "function_call" && line.CallID == e.Call {
			asked = reported.Lenient[reported.ToolInput]([]byte(line.Arguments)).Workdir
		}
	}
	if asked == "" || asked[0] == '/' {
		return cmp.Or(asked, e.Dir)
	}
	for text := range linesFrom(e.Transcript, 0) {
		if reported.Lenient[codexLine](text).Payload.Cwd == e.Dir {
			return files.InDir(e.Dir, asked)
		}
		break
	}
	return e.Dir
}

// remembers reports whether a conversation has held text since it was last
// compacted, as one that is resumed or forked may.
func (codex) remembers(e Event, text string) bool {
	if e.Forgot {
		return false
	}
	held := false
	for raw := range linesFrom(e.Transcript, 0) {
		line := reported.Lenient[codexLine](raw)
		held = held && line.Type != "compacted"
		for _, part := range line.Payload.Content {
			held = held || strings.Contains(part.Text, strings.TrimSpace(text))
		}
	}
	return held
}

func (codex) toolless(ctx context.Context, in Invocation, schema, dir string) toolless {
	args := strings.Fields(`exec --ephemeral --skip-git-repo-check -s read-only -c web_search="disabled" -c project_doc_max_bytes=0
		-c features.hooks=false -c features.shell_tool=false -c features.multi_agent=false -c features.goals=false
		-c features.view_image=false -c features.apps=false -c features.plugins=false`)
	// No flag leaves out the user's MCP servers but keeps their model provider, so each is turned off by name.
	list := exec.CommandContext(ctx, in.Path, "mcp", "list", "--json")
	list.Dir, list.Env = in.Dir, in.Env
	var servers []struct{ Name string }
	if out, err := list.Output(); err == nil && json.Unmarshal(out, &servers) == nil {
		for _, server := range servers {
			args = append(args, "-c", "mcp_servers."+server.Name+".enabled=false")
		}
	}
	return toolless{args: append(args, "--output-schema", dir+"/schema.json", "-"), files: []file{{"schema.json", schema}}}
}

func (codex) history(in Invocation) history.Source {
	return history.Source{Format: history.Codex{}, Homes: []string{in.folder("CODEX_HOME", ".codex")}}
}

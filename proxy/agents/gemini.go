package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/agents/internal/jsonc"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
	"guard/recorder/history"
	"guard/recorder/history/reported"
)

// gemini is Gemini CLI. It takes hooks only from its settings, where
// [Agent.SetUp] puts them, and its briefing from a further workspace folder.
type gemini struct{ defaults }

const (
	geminiNoAgent   = "mcp extensions extension skills skill hooks hook gemma models"
	geminiTrustFile = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
)

type geminiSettings struct {
	Hooks       struct{ BeforeTool []hookGroup }
	HooksConfig struct {
		Enabled  *bool
		Disabled []string
	}
	// FileName is a name or a list of names, and Sandbox a switch, a program or a table.
	Context  struct{ FileName json.RawMessage }
	Tools    struct{ Sandbox json.RawMessage }
	Security struct {
		FolderTrust       struct{ Enabled *bool }
		AllowedExtensions []string
	}
	Admin    struct{ Extensions struct{ Enabled *bool } }
	Advanced struct {
		IgnoreLocalEnv  bool
		ExcludedEnvVars []string
	}
}

func (gemini) facts() facts {
	return facts{
		AgentFacts: interceptors.AgentFacts{
			Name: "gemini", InstalledIn: []string{"/gemini-cli/"}, Settings: []string{".gemini/*"},
			HookKeys: []string{"hooks", "hooksConfig"}, Leftovers: []string{".gitignore", ".geminiignore"},
		},
		usesShell: true, showsNotices: true, startsSilently: true,
		skillDirs: []string{".gemini/skills", ".agents/skills"},
		events: map[string]Kind{
			"BeforeAgent": Prompt, "BeforeTool": BeforeTool, "Notification": Waiting, "AfterTool": AfterTool, "AfterAgent": Stop,
		},
		fields: "prompt_response mcp_context notification_type message details",
		tools: toolNames{
			run: "run_shell_command", edit: "write_file replace", read: "read_file grep_search glob list_directory",
			quiet: "invoke_agent complete_task activate_skill write_todos update_topic web_fetch google_web_search read_many_files " +
				"ask_user enter_plan_mode exit_plan_mode list_background_processes read_background_output",
		},
	}
}

func (gemini) parse(in Invocation) argv.Args {
	return argv.Grammar{
		Valued: "-m --model -p --prompt -i --prompt-interactive --approval-mode --session-file --session-id " +
			"--delete-session -o --output-format",
		Optional: "-w --worktree -r --resume --policy --admin-policy --allowed-mcp-server-names --allowed-tools " +
			"-e --extensions --include-directories",
	}.Parse(in.Args)
}

func (gemini) home(in Invocation) string {
	return filepath.Join(in.folder("GEMINI_CLI_HOME", ""), ".gemini")
}

// systemFiles returns an administrator's settings: the defaults, and those that overrule the user's.
func (gemini) systemFiles(in Invocation) (defaults, managed string) {
	dir := "/etc/gemini-cli"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/GeminiCli"
	}
	managed = cmp.Or(in.getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), dir+"/settings.json")
	return cmp.Or(in.getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Dir(managed)+"/system-defaults.json"), managed
}

func (s geminiSettings) hooksOff() bool {
	return isOff(s.HooksConfig.Enabled) || slices.Contains(s.HooksConfig.Disabled, entryName)
}

func (g gemini) managed(in Invocation) (s geminiSettings) {
	_, file := g.systemFiles(in)
	jsonc.Layer(&s, file)
	return s
}

func (g gemini) settings(in Invocation) (s geminiSettings) {
	defaults, managed := g.systemFiles(in)
	jsonc.Layer(&s, defaults, g.home(in)+"/settings.json")
	// Its lists of hooks add to the user's, where decoding would replace them.
	own := s.Hooks
	s.Hooks.BeforeTool = nil
	jsonc.Layer(&s, in.Dir+"/.gemini/settings.json", managed)
	s.Hooks = own
	return s
}

func (s geminiSettings) fileNames() []string {
	names := reported.Lenient[[]string](s.Context.FileName)
	if name := reported.Lenient[string](s.Context.FileName); name != "" {
		names = []string{name}
	}
	if !slices.Contains(names, "GEMINI.md") {
		names = append(names, "GEMINI.md")
	}
	return names
}

func (g gemini) inspect(in Invocation) Launch {
	args := g.parse(in)
	launch := Launch{Dir: in.Dir, Headless: args.Has("-p --prompt")}
	launch.EchoesHooks = launch.Headless
	if args.Has("-h --help -v --version -l --list-extensions --list-models --list-sessions --delete-session") || args.Runs(geminiNoAgent) {
		launch.PassThrough = true
		return launch
	}
	launch.Contained, _ = g.container(in)
	launch.Leaves = g.leaves(in)
	return launch
}

func (g gemini) native(in Invocation) briefing.Native {
	names := g.settings(in).fileNames()
	loaded := append(upTo(g.home(in), g.home(in), names...), upTo(git.Find(in.Dir).Root, in.Dir, names...)...)
	if contained, _ := g.container(in); contained {
		if !g.trustsInContainer(in) {
			names = nil
		}
		loaded = upTo(in.Dir, in.Dir, names...)
	}
	return briefing.Native{
		Files: loaded, Imports: briefing.Imports{Hops: 5},
		Nested: names, SkillDirs: g.facts().skillDirs, Checkout: g.parse(in).Has("-w --worktree"),
	}
}

// trustedFolders returns Gemini's list, and what it says of the working
// directory: "" where the user has not yet been asked.
func (g gemini) trustedFolders(in Invocation) (folders map[string]string, level string) {
	folders = map[string]string{}
	jsonc.Layer(&folders, cmp.Or(in.getenv(geminiTrustFile), g.home(in)+"/trustedFolders.json"))
	// In this order a folder comes after those that hold it.
	for _, rule := range slices.Sorted(maps.Keys(folders)) {
		dir := filepath.Clean(rule)
		if folders[rule] == "TRUST_PARENT" {
			dir = filepath.Dir(dir)
		}
		if files.Contains(dir, in.Dir) {
			level = folders[rule]
		}
	}
	return folders, level
}

// skipsTrust reports whether it trusts the working directory without its list.
func (g gemini) skipsTrust(in Invocation) bool {
	return g.parse(in).Has("--skip-trust") || in.getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" ||
		isOff(g.settings(in).Security.FolderTrust.Enabled)
}

func (g gemini) distrusts(in Invocation) bool {
	_, level := g.trustedFolders(in)
	return level == "DO_NOT_TRUST" && !g.skipsTrust(in)
}

func (g gemini) hooks(in Invocation, _ Setup) HookStatus {
	settings := g.settings(in)
	at := slices.IndexFunc(settings.Hooks.BeforeTool, func(g hookGroup) bool { return g.guard() != "" })
	switch contained, barred := g.container(in); {
	case barred != "":
		return HookStatus{Why: "it works in a container, " + barred, Fix: "its setting security.toolSandboxing confines its tools without one"}
	case g.hidesTools(in.Args):
		return HookStatus{Why: "over ACP it calls none around its tools", Fix: "guard judges the files that it has the editor write instead"}
	case g.managed(in).hooksOff():
		return HookStatus{Why: "hooksConfig in its managed settings switches them off", Fix: askTheManager}
	case settings.hooksOff():
		return HookStatus{Why: "hooksConfig in its settings switches them off", Fix: "remove that setting to have them"}
	case contained:
		// There they come with guard's extension.
	case at < 0:
		return HookStatus{Why: "it takes hooks only from its settings", Fix: "guard setup gemini adds them"}
	case !files.IsRegular(settings.Hooks.BeforeTool[at].guard()):
		return HookStatus{Why: "its settings name a guard that is no longer there", Fix: "run guard setup gemini again"}
	case g.distrusts(in):
		return HookStatus{Why: "it runs no hooks in a folder that it does not trust", Fix: "trust this one with its /permissions command"}
	}
	return HookStatus{Live: true}
}

func (g gemini) ignoresUserHooks(in Invocation) string { return g.hooks(in, Setup{}).Why }

func (g gemini) userHooks(in Invocation, install Install) userHooks {
	// Gemini fills these in as it reads its settings. In CI it would otherwise
	// hide them from the hook, which would then pass everything.
	const variables = `GUARD_SESSION="$GUARD_SESSION" GUARD_SOCKET="$GUARD_SOCKET" `
	groups := g.plugin(install.command(variables, "gemini", wire.FlagEverywhere))
	return userHooks{file: g.home(in) + "/settings.json", needed: true, groups: groups}
}

func (g gemini) plugin(command string) plugin {
	groups := newPlugin(command, slices.AppendSeq([]string{"SessionStart"}, maps.Keys(g.facts().events))...)
	for _, group := range groups {
		group[0].Hooks[0].Name, group[0].Hooks[0].Timeout = entryName, HookTimeout.Milliseconds()
	}
	return groups
}

func (g gemini) prepare(in Invocation, setup Setup) (Prepared, error) {
	if contained, _ := g.container(in); contained {
		return g.prepareContainer(in, setup)
	}
	p := newPrepared("gemini", in, g.hooks(in, setup))
	p.Briefed = !g.distrusts(in)
	if setup.Briefing == "" {
		return p, nil
	}
	dir, err := setup.write(file{"GEMINI.md", escapeImports(setup.Briefing)})
	if err != nil {
		return p, err
	}
	p.Args = slices.Insert(p.Args, 0, "--include-directories="+dir)
	// Its screen would open with a question about the briefing's folder, so it
	// gets a copy of its list with that folder in it. Where it has yet to ask
	// about the project, the answer must reach the real list.
	if folders, level := g.trustedFolders(in); level != "" || g.skipsTrust(in) {
		folders[dir] = "TRUST_FOLDER"
		dir, err = setup.write(file{"trustedFolders.json", string(marshal(folders))})
		p.Env = environ.With(p.Env, geminiTrustFile, dir+"/trustedFolders.json")
	}
	return p, err
}

// escapeImports escapes each @WORD outside code, which Gemini would replace
// with a file's text or with an error.
func escapeImports(text string) string {
	escape := strings.NewReplacer(" @", ` \@`, "\t@", "\t\\@", "\n@", "\n\\@")
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escape.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// geminiCarrier is the script that starts a tool in its sandbox. Its arguments end with -- and the tool's command.
const geminiCarrier = `bpf_path="$1"; args_path="$2"; shift 2; exec bwrap `

func (g gemini) proposed(text string) string {
	if strings.HasPrefix(text, "sh -c '"+geminiCarrier) {
		words := commandWords(text)
		if len(words) < 2 || words[len(words)-2] != "-c" {
			// One of its file tools.
			return ""
		}
		return g.proposed(words[len(words)-1])
	}
	_, rest, wrapped := strings.Cut(text, `"$_bgpids_file"' EXIT`+"\n")
	if end := strings.LastIndex(rest, "\n)\n__code=$?"); wrapped && end >= 0 {
		return rest[:end]
	}
	isOwnHook := strings.HasPrefix(text, "test -x ") && strings.Contains(text, " hook gemini ")
	if isOwnHook || strings.HasPrefix(text, geminiCarrier) {
		return ""
	}
	return text
}

func (g gemini) decode(raw []byte) (Event, error) {
	p, e, err := readPayload(raw, "")
	if err == nil {
		err = g.readInput(&e, p.ToolInput)
	}
	e.noteOpened("read_file write_file replace")
	e.log, e.TakesContext = geminiRecord, e.TakesContext && e.Kind != BeforeTool
	e.Delegates = e.Tool == "invoke_agent"
	switch e.Kind {
	case BeforeTool:
		if e.Tool == "list_directory" {
			e.Opens = e.Paths
		}
	case Prompt:
		e.Prompt = reported.GeminiPrompt(e.Prompt)
	case AfterTool:
		response := reported.Lenient[struct {
			LLMContent    string
			ReturnDisplay json.RawMessage
			Error         *struct{ Type string }
		}](p.ToolResponse)
		// It takes "permission denied" for its sandbox's doing, and would ask the user to widen that.
		if output := reported.Lenient[string](response.ReturnDisplay); response.Error != nil &&
			response.Error.Type == "sandbox_expansion_required" && strings.Contains(output, "guard: refused") {
			e.withheld = output
		}
		// Where a tool fails, the model gets only the error.
		e.TakesContext = e.TakesContext && response.Error == nil
		if status, ended := reported.GeminiStatus(response.LLMContent); ended {
			e.exited(status)
		}
	case Stop:
		e.Summary = strings.TrimSpace(reported.Lenient[struct {
			Text string `json:"prompt_response"`
		}](raw).Text)
		e.outcome.Summary = e.Summary
		e.subagentLogs = filepath.Join(filepath.Dir(e.Transcript), p.Session, "*.jsonl")
	}
	return e, err
}

func (gemini) encode(e Event, r Reply) []byte {
	if refusal, _ := r.texts(e); refusal+r.SendBack+e.withheld != "" {
		return marshal(reply{Decision: "deny", Reason: wording.Paragraphs(e.withheld, refusal+r.SendBack)})
	}
	return encodeReply(e, r)
}

func geminiRecord(text []byte) record {
	line := reported.Lenient[struct {
		ID, Type, Content string
		Model             string
		Tokens            reported.GeminiUsage
	}](text)
	r := record{id: line.ID, model: line.Model}
	r.Tokens = line.Tokens.Tokens()
	r.Interrupted = line.Type == "info" && line.Content == "Request cancelled."
	return r
}

func (gemini) toolless(_ context.Context, _ Invocation, _, dir string) toolless {
	return toolless{
		args:  []string{"-p", followTheInput, "--skip-trust", "--policy", dir + "/deny.toml", "-e", "none", "-o", "json"},
		files: []file{{"deny.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"}},
		answer: func(output []byte) (string, error) {
			var result struct{ Response string }
			err := json.Unmarshal(output, &result)
			return result.Response, err
		},
	}
}

func (g gemini) history(in Invocation) history.Source {
	return history.Source{Format: history.Gemini{}, Homes: []string{g.home(in)}}
}

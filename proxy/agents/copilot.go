package agents

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
	"guard/recorder/history"
	"guard/recorder/history/reported"
)

// copilot is GitHub Copilot CLI. It takes Claude Code's plugin, and its briefing
// from a further folder of instructions.
type copilot struct{ defaults }

const (
	copilotNoAgent = "login logout help config update version sessions memories plugin mcp skill instruction lsp sandbox completion"
	copilotFolders = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"

	copilotInstructions = ".github/copilot-instructions.md"
	copilotScopedDir    = ".github/instructions"
)

func (copilot) facts() facts {
	return facts{
		AgentFacts: interceptors.AgentFacts{
			Name: "copilot", InstalledIn: []string{"/@github/copilot", "/copilot-cli/"},
			Home: ".copilot", HomeVariable: "COPILOT_HOME", Settings: []string{".copilot/*", "copilot/*"},
			HookKeys: []string{"hooks"}, OffKeys: []string{"disableAllHooks"},
		},
		skillDirs: []string{".github/skills", ".agents/skills", ".claude/skills"},
		hosts:     append([]Host{{Name: "VS Code"}}, acpHosts()...),
		fields:    "tool_result stop_reason initial_prompt parent_agent_id agent_name sessionId transcriptPath agentName",
		tools: toolNames{
			run: "Bash", edit: "Write Edit", read: "Read Grep Glob rg",
			quiet: "read_agent list_agents write_agent read_bash stop_bash list_bash report_intent task_complete " +
				"sql session_store_sql fetch_copilot_cli_documentation",
		},
	}
}

func (copilot) parse(in Invocation) argv.Args {
	return argv.Grammar{
		Valued: "-i --interactive -p --prompt --model --reasoning-effort --context --agent -n --name --session-id -C " +
			"--log-dir --log-level --stream --output-format --add-dir --attachment --plugin-dir --additional-mcp-config " +
			"--disable-mcp-server --enable-mcp-server --mode --config-dir",
		Optional: "-r --resume -w --worktree --connect --share --bash-env --mouse",
		Variadic: "--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url --deny-url",
	}.Parse(in.Args)
}

func (c copilot) inspect(in Invocation) Launch {
	args := c.parse(in)
	launch := Launch{Dir: files.InDir(in.Dir, args.Last("-C").Value), Headless: args.Has("-p --prompt")}
	launch.EchoesHooks = launch.Headless
	switch {
	case args.Has("-h --help -v --version"), args.Runs(copilotNoAgent):
		launch.PassThrough = true
	case args.Runs("app"):
		launch.Leaves = elsewhere("copilot app")
	case args.Has("--connect --cloud"):
		launch.Leaves = elsewhere("copilot " + args.Last("--connect --cloud").Flag)
	}
	return launch
}

func (c copilot) conversationVariable(args []string) string {
	// On a port, the relay would not see a turn being cancelled.
	if parsed := c.parse(Invocation{Args: args}); parsed.Has("--acp") && !parsed.Has("--port") {
		return "COPILOT_AGENT_SESSION_ID"
	}
	return ""
}

func (copilot) stream() Stream { return acpStream{} }

func (c copilot) native(in Invocation) briefing.Native {
	native := briefing.Native{SkillDirs: c.facts().skillDirs}
	if c.parse(in).Has("--no-custom-instructions") {
		return native
	}
	dir := c.inspect(in).Dir
	native.Nested = []string{"AGENTS.md", claudeFile, claudeFolder + "/" + claudeFile, "GEMINI.md"}
	native.Files = upTo(git.Find(dir).Root, dir, native.Nested...)
	native.Files = append(native.Files, filepath.Join(in.folder("COPILOT_HOME", ".copilot"), "copilot-instructions.md"))
	native.Imports = briefing.Imports{Hops: 5}
	native.Checkout = c.parse(in).Has("-w --worktree")
	native.LoadsInstructions, native.UniversalGlobs = true, []string{"**", "**/*", "*"}
	return native
}

func (c copilot) hooks(in Invocation, _ Setup) HookStatus {
	if c.settings(in).DisableAllHooks {
		return HookStatus{Why: "disableAllHooks is set in its settings", Fix: "remove that setting to have them"}
	}
	return c.managed().overrule(HookStatus{Live: true})
}

func (c copilot) ignoresUserHooks(in Invocation) string {
	return cmp.Or(c.hooks(in, Setup{}).Why, c.managed().ignoresUserHooks())
}

func (c copilot) prepare(in Invocation, setup Setup) (Prepared, error) {
	if c.inspect(in).Leaves != "" {
		return Prepared{Args: in.Args, Env: in.Env}, nil
	}
	p := newPrepared("copilot", in, c.hooks(in, setup))
	dir, err := setup.write(file{"briefing/guard.instructions.md", setup.Briefing})
	if err == nil && p.Hooks {
		if err = os.Mkdir(dir+"/plugin", 0o700); err == nil {
			err = writeBelow(dir, newPlugin(c.hookFrom(dir+"/plugin", in, setup), copilotEvents()...).files())
		}
		p.Args = slices.Insert(p.Args, 0, "--plugin-dir", dir+"/plugin")
	}
	if c.parse(in).Has("--no-custom-instructions") {
		p.Briefed, p.BriefByHook = p.Hooks, p.Hooks
	} else if setup.Briefing != "" {
		folders := slices.DeleteFunc(strings.Split(in.getenv(copilotFolders), ","), func(dir string) bool { return dir == "" || setup.owns(dir) })
		p.Env = environ.With(p.Env, copilotFolders, strings.Join(append(folders, dir+"/briefing"), ","))
	}
	return p, err
}

func copilotEvents() []string {
	return []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse",
		"PostToolUseFailure", "PreCompact", "SubagentStart", "SubagentStop", "Stop",
	}
}

// userHooks gives a file that VS Code's own agent reads too.
func (copilot) userHooks(in Invocation, install Install) userHooks {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int64  `json:"timeoutSec"`
	}
	hooks := map[string][]handler{}
	for _, event := range copilotEvents() {
		hooks[event] = []handler{{"command", install.command("", "copilot", wire.FlagOutside), int64(HookTimeout.Seconds())}}
	}
	return userHooks{
		file:  filepath.Join(in.folder("COPILOT_HOME", ".copilot"), "hooks", "guard.json"),
		whole: fmt.Sprintf("{\n  \"version\": 1,\n  %s%s,\n  \"hooks\": %s\n}\n", wholeMark, readable(install.Guard), readable(hooks)),
	}
}

func (copilot) proposed(text string) string {
	if strings.HasPrefix(text, "printf %s '__copilot_login_env_snapshot") || buildsCopilotSandbox(text) {
		return ""
	}
	return outOfCopilotSandbox(text)
}

func (copilot) decode(raw []byte) (Event, error) {
	more := reported.Lenient[struct {
		AgentName, SessionID string
		Parent               string `json:"parent_agent_id"`
		Result               struct {
			Text string `json:"text_result_for_llm"`
		} `json:"tool_result"`
	}](raw)
	// This one event comes in Copilot's own spelling, and without its name.
	var unnamed string
	if more.AgentName != "" {
		unnamed = "SubagentStart"
	}
	_, e, err := readEvent(raw, unnamed, "Read")
	e.log, e.sharedLog, e.logLags = copilotRecord, true, e.Kind == Stop
	// A subagent has a session of its own.
	e.Conversation = cmp.Or(more.Parent, e.Conversation)
	if status, ended := reported.CopilotStatus(more.Result.Text); ended {
		e.exited(status)
	}
	return e, err
}

func (copilot) encode(e Event, r Reply) []byte {
	if refusal, context := r.texts(e); refusal == "" && context != "" && e.Kind != BeforeTool {
		return marshal(map[string]string{"additionalContext": context})
	}
	return encodeReply(e, r)
}

func copilotRecord(text []byte) (r record) {
	// Most of the log is a copy of each hook's input and output.
	if bytes.HasPrefix(text, []byte(`{"type":"hook.`)) {
		return r
	}
	line := reported.Lenient[struct {
		Type, AgentID string
		Data          struct {
			Content, Model string
			ToolRequests   []skipped
			Usage          reported.CopilotUsage
		}
	}](text)
	switch usage := line.Data.Usage; {
	case line.Type == "session.usage_record":
		r.model = cmp.Or(usage.Model, line.Data.Model)
		r.Tokens = usage.Tokens()
	case line.AgentID != "":
	case line.Type == "assistant.message":
		r.Summary, r.final = line.Data.Content, len(line.Data.ToolRequests) == 0
	case line.Type == "abort":
		r.Interrupted = true
	}
	return r
}

func (copilot) toolless(context.Context, Invocation, string, string) toolless {
	// With an empty list it would offer every tool, so the list names one that does not exist.
	return toolless{args: strings.Fields("-s --available-tools=none --no-custom-instructions --disable-builtin-mcps --no-ask-user")}
}

func (copilot) history(in Invocation) history.Source {
	return history.Source{Format: history.Copilot{}, Homes: []string{in.folder("COPILOT_HOME", ".copilot")}}
}

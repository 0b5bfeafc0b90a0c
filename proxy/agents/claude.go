package agents

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/session/wire"
	"guard/recorder/history"
	"guard/recorder/history/reported"
)

// claude is Claude Code. It takes hooks as a plugin, and its briefing as an
// addition to the system prompt, since it cuts a hook's context at 10,000
// characters.
type claude struct{ defaults }

const (
	claudeNoAgent = "accept-program auth auto-mode config doctor gateway import install logs mcp plugin plugins purge " +
		"rm setup-token stop kill update upgrade"
	claudeElsewhere      = "agents attach respawn ultrareview remote-control"
	claudeContextLimit   = 10000
	claudeElsewhereFlags = "--cloud --remote --environment --desktop"
)

func (claude) facts() facts {
	return facts{
		AgentFacts: interceptors.AgentFacts{
			Name: "claude", InstalledIn: []string{"/claude-code/", "/claude/versions/"},
			ShellFolders: []string{"shell-snapshots"},
			Home:         ".claude", HomeVariable: "CLAUDE_CONFIG_DIR", Settings: []string{".claude/*"},
			HookKeys: []string{"hooks"}, OffKeys: []string{"disableAllHooks"},
			MasksFiles: true, Worktrees: ".claude/worktrees",
		},
		usesShell: true, contextLimit: claudeContextLimit, showsNotices: true,
		skillDirs: []string{".claude/skills"},
		hosts: append([]Host{
			{Name: "Claude's extension and app"}, {"VS Code", "chat.useClaudeHooks is on"},
			{"Cursor", "its third-party hooks are on"}, {"TRAE", "it is set to import Claude's hooks"},
		}, acpHosts()...),
		fields: "prompt_id effort context_window duration_ms error_details is_interrupt background_tasks session_crons session_title " +
			"seconds_since_last_response context_tokens prompt_cache_likely_expired estimated_cache_write_usd scratchpad_dir " +
			"permission_suggestions",
		tools: toolNames{
			run: "Bash PowerShell", mayRun: "Monitor ExitWorktree",
			edit: "Write Edit MultiEdit NotebookEdit", read: "Read Grep Glob LSP",
			quiet: "Agent Task ListAgents Skill ToolSearch TodoWrite TaskCreate TaskUpdate TaskList TaskGet TaskOutput TaskStop " +
				"SendMessage ReportFindings ScheduleWakeup WebFetch WebSearch AskUserQuestion EnterPlanMode ExitPlanMode " +
				"EnterWorktree Workflow CronCreate CronDelete CronList",
		},
	}
}

func (claude) parse(in Invocation) argv.Args {
	return argv.Grammar{
		Valued: "--agent --agents --append-system-prompt --append-system-prompt-file --append-subagent-system-prompt " +
			"--append-subagent-system-prompt-file --autocompact --debug-file --effort --environment --fallback-model " +
			"--input-format --json-schema --max-budget-usd --max-turns --model -n --name --output-format --permission-mode " +
			"--permission-prompts --plugin-dir --plugin-url --session-id --setting-sources --settings --system-prompt " +
			"--system-prompt-file --system-prompt-snapshot",
		Optional: "--cloud --remote -d --debug --from-pr --remote-control -r --resume --teleport -w --worktree",
		Variadic: "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools",
	}.Parse(in.Args)
}

func (c claude) inspect(in Invocation) Launch {
	args := c.parse(in)
	launch := Launch{Dir: in.Dir, Headless: args.Has("-p --print")}
	switch {
	case args.Has("-h --help -v --version"), args.Runs(claudeNoAgent) && !c.serves(args):
		launch.PassThrough = true
	case c.remote(args) != "":
		launch.Leaves = elsewhere("claude " + c.remote(args))
	case args.Has("--bg --background --tmux"):
		launch.Leaves = "claude " + args.Last("--bg --background --tmux").Flag +
			" may hand its work to a process that guard did not start, where the rules may not hold and nothing is recorded"
	}
	return launch
}

// serves reports whether it offers its tools to another program's model. It runs no hooks around those calls.
func (claude) serves(args argv.Args) bool {
	return args.Runs("mcp") && args.Operand(1).Value == "serve"
}

// remote returns the subcommand or flag that sends all the work elsewhere.
func (claude) remote(args argv.Args) string {
	if args.Runs(claudeElsewhere) {
		return args.Operand(0).Value
	}
	return args.Last(claudeElsewhereFlags).Flag
}

func (c claude) prepare(in Invocation, setup Setup) (Prepared, error) {
	if c.remote(c.parse(in)) != "" {
		return Prepared{Args: in.Args, Env: in.Env}, nil
	}
	program := c.program(in)
	p := newPrepared("claude", in, c.hookStatus(in, program))
	if c.serves(c.parse(in)) {
		return c.prepareServer(p, setup)
	}
	flags, subagentBriefing := []string{claudePromptFlag}, setup.Briefing
	if !program.takes(claudePromptFlag) {
		flags, subagentBriefing, p.Briefed, p.BriefByHook = nil, "", p.Hooks, p.Hooks
	} else if c.parse(in).Has("-p --print") && program.takes(claudeSubagentFlag) {
		// The flag for subagents works only with --print.
		flags, subagentBriefing = append(flags, claudeSubagentFlag), ""
	}
	if p.Hooks {
		dir, err := c.writePlugin(setup, subagentBriefing)
		if err != nil {
			return p, err
		}
		p.Args = slices.Insert(p.Args, 0, claudePluginFlag, dir)
	}
	if setup.Briefing == "" {
		return p, nil
	}
	for _, flag := range flags {
		in.Args = p.Args
		var err error
		if p.Args, err = c.appendPrompt(in, setup, strings.TrimSuffix(flag, "-file")); err != nil {
			return p, err
		}
	}
	// A resumed conversation would keep the prompt that it began with, which may
	// hold an old briefing or none.
	args := c.parse(in)
	if args.Has("-c --continue -r --resume --from-pr --teleport") && !args.Has(claudeSnapshotFlag) && program.takes(claudeSnapshotFlag) {
		p.Args = slices.Insert(p.Args, 0, claudeSnapshotFlag, "off")
	}
	return p, nil
}

// prepareServer adds the plugin for the subagents that a call may start, which are the only models here, and do run hooks.
func (c claude) prepareServer(p Prepared, setup Setup) (Prepared, error) {
	if !p.Hooks {
		// The relay stands in for the hooks, whatever Claude's settings say of them.
		p.Hooks, p.Notices[0] = true, "in its subagents, "+p.Notices[0]
		return p, nil
	}
	dir, err := c.writePlugin(setup, setup.Briefing)
	p.Args = slices.Insert(p.Args, 0, claudePluginFlag, dir)
	return p, err
}

func claudeEvents() []string {
	return []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest",
		"PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop", "Stop", "StopFailure",
	}
}

func (c claude) userHooks(in Invocation, install Install) userHooks {
	groups := newPlugin(install.command("", "claude", wire.FlagOutside), append(claudeEvents(), "SessionEnd")...)
	// Claude's exit waits for this one.
	groups["SessionEnd"][0].Hooks[0].Timeout = 10
	return userHooks{file: filepath.Join(c.home(in), "settings.json"), groups: groups}
}

// writePlugin returns the folder of a plugin with guard's hooks. Claude's limit on
// context holds for each hook, so a long briefing for subagents takes several.
func (claude) writePlugin(setup Setup, subagentBriefing string) (string, error) {
	hooks := newPlugin(setup.hookCommand("claude"), claudeEvents()...)
	var files []file
	for i, part := range numberedParts(subagentBriefing, claudeContextLimit-100) {
		name := fmt.Sprintf("briefing-%d.json", i+1)
		files = append(files, file{"plugin/" + name, string(marshal(reply{Specific: &specificReply{Event: "SubagentStart", Context: part}}))})
		printPart := newPlugin(`cat "$CLAUDE_PLUGIN_ROOT/`+name+`"`, "SubagentStart")
		hooks["SubagentStart"] = append(hooks["SubagentStart"], printPart["SubagentStart"]...)
	}
	dir, err := setup.write(append(files, hooks.files()...)...)
	return dir + "/plugin", err
}

// appendPrompt replaces a flag, or its -file twin, with a file that holds the
// user's own text and then the briefing, since Claude takes only one of them.
func (c claude) appendPrompt(in Invocation, setup Setup, flag string) ([]string, error) {
	args := c.parse(in)
	text := args.Last(flag).Value
	if path := args.Last(flag + "-file").Value; path != "" {
		own, err := os.ReadFile(files.InDir(in.Dir, path))
		if err != nil {
			return nil, fmt.Errorf("read the file of %s-file: %w", flag, err)
		}
		text = wording.Paragraphs(text, string(own))
	}
	dir, err := setup.write(file{briefingFile, wording.Paragraphs(text, setup.Briefing)})
	// One word, lest a variadic flag before it take in the words after it.
	ours := flag + "-file=" + dir + "/" + briefingFile
	words := slices.Clone(in.Args)
	given := args.All(flag + " " + flag + "-file")
	for _, arg := range slices.Backward(given) {
		words = slices.Replace(words, arg.Start, arg.End, ours)
	}
	if len(given) == 0 {
		words = slices.Insert(words, 0, ours)
	}
	return words, err
}

func (claude) proposed(text string) string {
	text = outOfClaudeSandbox(text)
	if _, rest, ok := strings.Cut(text, " && eval "); ok && strings.Contains(rest, " && pwd -P >| ") {
		if words := commandWords("eval " + rest); len(words) == 2 {
			if strings.HasSuffix(words[1], "'--- claude-code-env-keys ---'") {
				return ""
			}
			return words[1]
		}
	}
	if strings.Contains(text, "claude-code-snapshot-started") || strings.Contains(text, "__cc_lib_") && strings.HasSuffix(text, " && env") {
		return ""
	}
	return text
}

func (c claude) decode(raw []byte) (Event, error) {
	p, e, err := readEvent(raw, "", "Read")
	if err == nil {
		err = c.readOwnTools(&e, p)
	}
	e.log, e.costMark, e.sharedLog = claudeRecord, "costUSD", p.AgentTranscript == ""
	e.logLags = e.Name == "Stop" && sizeOf(e.Transcript) > 0
	if e.Kind == Prompt && strings.HasPrefix(e.Prompt, "<task-notification>") {
		e.Prompt, e.Continues = "(a background task ended)", true
	}
	switch e.Name {
	case "Stop":
		// The task goes on until the subagents that it left running have reported.
		for _, task := range reported.Lenient[struct {
			Tasks []struct{ Type, Status string } `json:"background_tasks"`
		}](raw).Tasks {
			if task.Type == "subagent" && task.Status == "running" {
				e.Kind, e.logLags = Other, false
			}
		}
	case "PostToolUseFailure":
		failure := reported.Lenient[struct {
			Error       string
			Interrupted bool `json:"is_interrupt"`
		}](raw)
		if status, ended := reported.ClaudeStatus(failure.Error); ended {
			e.exited(status)
		}
		e.outcome.Interrupted = failure.Interrupted && e.Subagent.ID == ""
	case "PostToolUse":
		// A command that goes on in the background has no status yet.
		if r := reported.Lenient[struct{ BackgroundTaskID, TaskID string }](p.ToolResponse); cmp.Or(r.BackgroundTaskID, r.TaskID) == "" {
			e.exited(0)
		}
	}
	return e, err
}

func claudeRecord(text []byte) record {
	line := reported.Lenient[struct {
		Type    string
		Message struct {
			ID, Model  string
			StopReason string `json:"stop_reason"`
			Content    json.RawMessage
			Usage      reported.ClaudeUsage
		}
		ModelUsage map[string]struct{ CostUSD float64 }
	}](text)
	message := line.Message
	r := record{id: message.ID, final: message.StopReason != "" && message.StopReason != "tool_use"}
	r.Tokens = message.Usage.Tokens()
	if r.model = message.Model; line.Type == "cost-state" {
		r.costs = map[string]float64{}
		for model, use := range line.ModelUsage {
			// The long context of a model is priced under a name of its own, such as opus[1m].
			model, _, _ = strings.Cut(model, "[")
			r.costs[model] += use.CostUSD
		}
	}
	// No hook fires when the user presses Escape.
	r.Interrupted = line.Type == "user" && bytes.Contains(message.Content, []byte(`"text":"[Request interrupted by user`))
	return r
}

// numberedParts cuts text into parts of at most size bytes, between lines where
// it can. Several parts get a heading each, since they may arrive in any order.
func numberedParts(text string, size int) []string {
	var parts []string
	for text != "" {
		var part string
		part, text = Portion(text, size)
		parts = append(parts, part)
	}
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		parts[i] = fmt.Sprintf("The project's instructions, part %d of %d:\n%s", i+1, len(parts), parts[i])
	}
	return parts
}

func (claude) toolless(_ context.Context, _ Invocation, schema, _ string) toolless {
	return toolless{
		args: []string{
			"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
			"--system-prompt", followTheInput, "--output-format", "json", "--json-schema", schema,
		},
		answer: func(output []byte) (string, error) {
			var result struct {
				Structured json.RawMessage `json:"structured_output"`
				Text       string          `json:"result"`
			}
			err := json.Unmarshal(output, &result)
			return cmp.Or(string(result.Structured), result.Text), err
		},
	}
}

func (c claude) history(in Invocation) history.Source {
	return history.Source{Format: history.Claude{}, Homes: []string{c.home(in)}}
}

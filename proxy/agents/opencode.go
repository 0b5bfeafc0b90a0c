package agents

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/agents/internal/jsonc"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
	"guard/recorder"
	"guard/recorder/history"
	"guard/recorder/history/reported"
)

// opencode has no command hooks. It takes a JavaScript plugin, which calls
// guard's hook, and a file of instructions, both through one variable.
type opencode struct{ defaults }

//go:embed opencode.js
var opencodePlugin string

const (
	opencodeNoAgent = "completion mcp debug providers auth agent upgrade uninstall models stats export import session plugin plug db"
	opencodeConfig  = "OPENCODE_CONFIG_CONTENT"
	// opencodeConversation is set by the plugin, since opencode tells a command nothing of its session.
	opencodeConversation = "GUARD_CONVERSATION"
	// opencodeBlanks is what the plugin has in place of guard's path.
	opencodeBlanks = "{/* filled in by guard */}"
)

func (opencode) facts() facts {
	return facts{
		AgentFacts: interceptors.AgentFacts{
			Name: "opencode", Settings: []string{"opencode/*", ".opencode/*", "*/opencode.*"}, HookKeys: []string{"plugin"},
		},
		usesShell: true, startsSilently: true,
		skillDirs: []string{".opencode/skills", ".agents/skills", ".claude/skills"},
		hosts:     acpHosts(),
		fields:    "models exit_code",
		tools: toolNames{
			run: "bash", edit: "write edit multiedit apply_patch patch", read: "read grep glob list lsp",
			quiet: "task skill todowrite webfetch websearch question",
		},
	}
}

func (opencode) parse(in Invocation) argv.Args {
	return argv.Grammar{
		Valued: "--log-level --port --hostname --mdns-domain -m --model -s --session --prompt --agent --replay-limit " +
			"--command --format --title --attach -p --password -u --username --dir --variant",
		Variadic: "--cors -f --file",
	}.Parse(in.Args)
}

func (o opencode) inspect(in Invocation) Launch {
	args := o.parse(in)
	launch := Launch{Dir: in.Dir, Headless: args.Runs("run")}
	switch command := args.Operand(0).Value; {
	case args.Has("-h --help -v --version"), args.Runs(opencodeNoAgent):
		launch.PassThrough = true
	case command == "attach" || args.Has("--attach"):
		launch.Leaves = elsewhere("opencode, attached to a server,")
	case argv.Listed("run serve web acp github pr", command):
		launch.Dir = files.InDir(in.Dir, args.Last("--dir").Value)
	case files.IsFolder(files.InDir(in.Dir, command)):
		launch.Dir = files.InDir(in.Dir, command)
	}
	return launch
}

func (o opencode) conversationVariable(args []string) string {
	if o.parse(Invocation{Args: args}).Runs("acp") {
		return opencodeConversation
	}
	return ""
}

func (o opencode) native(in Invocation) briefing.Native {
	dir := o.inspect(in).Dir
	native := briefing.Native{Nested: []string{"AGENTS.md"}, SkillDirs: o.facts().skillDirs}
	top := "/"
	if project := git.Find(dir); project.IsRepository() {
		top = project.Root
	}
	// It loads every file of the first name that it finds.
	for _, name := range []string{"AGENTS.md", claudeFile} {
		if paths := upTo(top, dir, name); slices.ContainsFunc(paths, files.IsRegular) &&
			!isTruthy(in.getenv("OPENCODE_DISABLE_PROJECT_CONFIG")) {
			native.Files, native.HidesAgentFile = paths, name == "AGENTS.md"
			break
		}
	}
	native.Files = append(native.Files, filepath.Join(in.folder("XDG_CONFIG_HOME", ".config"), "opencode/AGENTS.md"))
	return native
}

func (o opencode) hooks(in Invocation, _ Setup) HookStatus {
	if o.parse(in).Has("--pure") || isTruthy(in.getenv("OPENCODE_PURE")) {
		return HookStatus{Why: "--pure or OPENCODE_PURE switches plugins off", Fix: "leave it out to have them"}
	}
	return HookStatus{Live: true}
}

func (o opencode) prepare(in Invocation, setup Setup) (Prepared, error) {
	if o.inspect(in).Leaves != "" {
		return Prepared{Args: in.Args, Env: in.Env}, nil
	}
	p := newPrepared("opencode", in, o.hooks(in, setup))
	var config map[string]json.RawMessage
	if err := jsonc.Unmarshal([]byte(cmp.Or(in.getenv(opencodeConfig), "{}")), &config); err != nil || config == nil {
		return p, fmt.Errorf("%s does not hold a JSON object", opencodeConfig)
	}
	blanks := fmt.Sprintf(`{ "launchedBy": %s, "variable": %q }`, marshal(setup.Guard), o.conversationVariable(in.Args))
	plugin := strings.Replace(opencodePlugin, opencodeBlanks, blanks, 1)
	dir, err := setup.write(file{"guard.js", plugin}, file{briefingFile, setup.Briefing})
	add := func(key, entry string) {
		// A plugin's entry may be a pair of its name and its options.
		inherited := func(item json.RawMessage) bool { return setup.owns(string(item)) }
		list := slices.DeleteFunc(reported.Lenient[[]json.RawMessage](config[key]), inherited)
		config[key] = marshal(append(list, marshal(entry)))
	}
	if p.Hooks {
		add("plugin", (&url.URL{Scheme: "file", Path: dir + "/guard.js"}).String())
	}
	if setup.Briefing != "" {
		add("instructions", dir+"/"+briefingFile)
	}
	p.Env = environ.With(environ.With(p.Env, opencodeConversation, ""), opencodeConfig, string(marshal(config)))
	return p, err
}

func (opencode) userHooks(in Invocation, install Install) userHooks {
	setup := fmt.Sprintf(`{ %s%s, "flag": %q }`, wholeMark, marshal(install.Guard), wire.FlagOutside)
	return userHooks{
		file:  filepath.Join(in.folder("XDG_CONFIG_HOME", ".config"), "opencode", "plugins", "guard.js"),
		whole: strings.Replace(opencodePlugin, opencodeBlanks, setup, 1),
	}
}

func (opencode) decode(raw []byte) (Event, error) {
	_, e, err := readEvent(raw, "", "read")
	more := reported.Lenient[struct {
		Models []struct {
			Model    string
			Tokens   recorder.Tokens
			Requests int
			CostUSD  float64
		}
		Status *int `json:"exit_code"`
	}](raw)
	for _, m := range more.Models {
		use := recorder.ModelUse{Model: m.Model, Tokens: m.Tokens, Requests: m.Requests, CostUSD: m.CostUSD}
		e.outcome.add(Outcome{Tokens: use.Tokens, Models: []recorder.ModelUse{use}})
	}
	if more.Status != nil {
		e.exited(*more.Status)
	}
	// It tells of a turn's end only afterwards.
	e.CanSendBack = false
	e.Prompt = reported.OpencodePrompt(e.Prompt)
	e.TakesContext = e.Kind == Prompt || e.Kind == AfterTool || e.Kind == SubagentStart
	return e, err
}

func (opencode) toolless(context.Context, Invocation, string, string) toolless {
	return toolless{
		// A title of its own saves a second request.
		args: []string{"run", "--pure", "--title", "guard", "--format", "json", followTheInput},
		env:  []string{`OPENCODE_PERMISSION={"*":"deny"}`},
		answer: func(output []byte) (text string, err error) {
			for line := range strings.Lines(string(output)) {
				var event struct {
					Type string
					Part struct{ Text string }
				}
				if json.Unmarshal([]byte(line), &event) == nil && event.Type == "text" {
					text += event.Part.Text
				}
			}
			return text, nil
		},
	}
}

func (opencode) history(in Invocation) history.Source {
	home := filepath.Join(in.folder("XDG_DATA_HOME", ".local/share"), "opencode")
	source := history.Source{Format: history.Opencode{}, Homes: []string{home}}
	if database := files.InDir(home, in.getenv("OPENCODE_DB")); files.IsRegular(database) &&
		(filepath.Dir(database) != home || filepath.Ext(database) != ".db") {
		source.Homes = append(source.Homes, database)
	}
	return source
}

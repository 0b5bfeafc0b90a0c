package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/interceptors/files"
	"guard/interceptors/policy"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// fakeCodex answers as Codex does when it is asked about hooks, and counts the times.
const fakeCodex = `#!/bin/sh
[ "$1" = --help ] && exec echo --no-daemon
echo asked >> "$0.log"
echo '{"id":1,"result":{}}'
echo '{"id":2,"result":{"data":[{"hooks":[{"key":"theirs","command":"x","currentHash":"h0"},
	{"key":"ours","command":"'"'/g'"' hook codex","currentHash":"h1"}]}]}}'
cat > /dev/null
`

// invoke returns the agent and invocation of a line, in a scratch home.
func invoke(t *testing.T, line string) (*Agent, Invocation, Setup) {
	t.Helper()
	base := t.TempDir()
	t.Setenv("XDG_DATA_HOME", base+"/data")
	write(t, base+"/bin/codex", fakeCodex)
	write(t, base+"/project/.git/HEAD", "")
	words := strings.Fields(line)
	in := Invocation{Path: base + "/bin/codex", Args: words[1:], Env: []string{"HOME=" + base, "PATH=/usr/bin:/bin"}, Dir: base + "/project"}
	if words[0] != "codex" {
		in.Path = ""
	}
	return Find(words[0], nil), in, Setup{StateDir: base, Guard: "/g"}
}

func prepare(t *testing.T, agent *Agent, in Invocation, setup Setup) Prepared {
	t.Helper()
	p, err := agent.Prepare(in, setup)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestInspect(t *testing.T) {
	for want, lines := range map[string][]string{
		"passes": {
			"codex login", "codex -c a=b logout", "codex --version", "codex exec --help", "codex mcp list", "codex debug prompt-input",
			"claude -v", "claude mcp add x", "claude auth login", "gemini --list-sessions", "gemini extensions list",
			"opencode auth login", "opencode models", "copilot login", "copilot help config",
		},
		"stays": {
			"codex", "codex exec login", "codex -m login", "codex -- login", "codex exec -- --help", "codex -i a.png login",
			"codex --new-flag login", "codex resume --last", "codex app-server", "claude -p update", "claude --resume doctor",
			"claude --append-system-prompt --help", "gemini -p mcp", "gemini --sandbox=false", "gemini -s",
			"opencode run stats", "opencode serve",
			"copilot -p help", "copilot init", "claude mcp serve",
		},
		"leaves": {
			"codex --cloud", "codex exec --remote ws://x go", "codex agents", "codex app-server daemon start", "claude --cloud fix",
			"claude --bg go", "claude attach 1", "opencode attach url", "opencode run --attach url go", "copilot --connect",
		},
	} {
		for _, line := range lines {
			agent, in, _ := invoke(t, line)
			got := "stays"
			if launch := agent.Inspect(in); launch.PassThrough {
				got = "passes"
			} else if launch.Leaves != "" {
				got = "leaves"
			}
			if got != want {
				t.Errorf("%s %s, want that it %s", line, got, want)
			}
		}
	}
}

func TestInspectFindsTheWorkingFolder(t *testing.T) {
	for _, line := range []string{"codex -C ../bin", "codex exec --cd=../bin go", "codex -C../bin",
		"copilot -C ../bin", "opencode ../bin", "opencode run --dir ../bin go"} {
		agent, in, setup := invoke(t, line)
		if got := agent.Inspect(in).Dir; got != setup.StateDir+"/bin" {
			t.Errorf("%s works in %s", line, got)
		}
	}
}

func TestCodexArguments(t *testing.T) {
	for line, want := range map[string]string{
		"codex go":                        "--no-daemon -c HOOKS go",
		"codex --no-daemon":               "-c HOOKS --no-daemon",
		"codex resume --last":             "resume --no-daemon -c HOOKS --last",
		"codex exec -- -x":                "exec -c HOOKS -- -x",
		"codex -c a=1 exec go":            "-c a=1 -c HOOKS exec go",
		"codex exec resume -c a=1 --last": "exec resume -c a=1 -c HOOKS --last",
		"codex --cloud go":                "--cloud go",
		"|codex -a never -m m go":         "-a never exec -c HOOKS -m m go",
		"|codex --no-alt-screen":          "exec -c HOOKS",
		"codex go|":                       "exec -c HOOKS go",
		"codex|":                          "--no-daemon -c HOOKS",
		"|codex e go":                     "e -c HOOKS go",
	} {
		rest, piped := strings.CutPrefix(line, "|")
		rest, pipedOut := strings.CutSuffix(rest, "|")
		agent, in, setup := invoke(t, rest)
		setup.PipedStdin, setup.PipedStdout = piped, pipedOut
		args := prepare(t, agent, in, setup).Args
		if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "hooks=") }); at >= 0 {
			args[at] = "HOOKS"
		}
		if got := strings.Join(args, " "); got != want {
			t.Errorf("%s becomes %s, want %s", line, got, want)
		}
	}
}

func TestCodexTrustsOnlyGuardsHooksAndKeepsTheUsers(t *testing.T) {
	agent, in, setup := invoke(t, `codex exec -c hooks.Stop=[{hooks=[{command="x"}]}] -c hooks.state={mine={trusted_hash="h2"}}`)
	args := prepare(t, agent, in, setup).Args
	flag := args[len(args)-1]
	for text, want := range map[string]bool{"Stop = [{hooks = [{command = 'x'}]}, {hooks": true, "h2": true, "h1": true, "h0": false} {
		if strings.Contains(flag, text) != want {
			t.Errorf("holding %q should be %v: %s", text, want, flag)
		}
	}
}

func TestCodexIsAskedAgainOnlyWhenItMayHaveChanged(t *testing.T) {
	agent, in, setup := invoke(t, "codex")
	asked := func(launches int) int {
		for range launches {
			prepare(t, agent, in, setup)
		}
		return strings.Count(read(t, in.Path+".log"), "asked")
	}
	if got := asked(2); got != 2 {
		t.Errorf("a wrapper script was asked %d times in two launches", got)
	}
	in.Path += ".js"
	write(t, in.Path, fakeCodex)
	if got := asked(2); got != 1 {
		t.Errorf("npm's launcher was asked %d times in two launches", got)
	}
	write(t, setup.StateDir+"/package.json", `{"version": "2"}`)
	if got := asked(2); got != 2 {
		t.Errorf("after an update it was asked %d times in all", got)
	}
}

func TestHooksThatAreOffStayOff(t *testing.T) {
	for _, c := range []struct{ line, file, text, why string }{
		{"codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"},
		{"codex -c features.hooks=true", ".codex/config.toml", "[features]\nhooks = false", ""},
		{"codex -p quiet", ".codex/quiet.config.toml", "features.hooks = false", "features.hooks"},
		{"codex --disable hooks", "", "", "features.hooks"},
		{"codex", "project/.codex/config.toml", "features.hooks = false", ""},
		{"codex", ".codex/config.toml", "hooks.state.ours.enabled = false", "hooks.state"},
		{"codex", "bin/codex", "#!/bin/sh\nexit 2", "no list of hooks"},
		{"claude --bare", "", "", "--bare"},
		{`claude --settings {"disableAllHooks":true}`, "", "", "disableAllHooks"},
		{"claude", "project/.claude/settings.local.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{"claude --setting-sources project", ".claude/settings.json", `{"disableAllHooks": true}`, ""},
		{"claude", ".claude/remote-settings.json", `{"disableSideloadFlags": true}`, "disableSideloadFlags"},
		{"claude", ".claude/settings.json", `{"disableSideloadFlags": true, "allowManagedHooksOnly": true}`, ""},
		{"gemini", "", "", "only from its settings"},
		{"gemini", ".gemini/settings.json", `{"hooksConfig": {"disabled": ["guard"]}} // no`, "hooksConfig"},
		{"opencode --pure", "", "", "--pure"},
		{"copilot", ".copilot/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
	} {
		agent, in, setup := invoke(t, c.line)
		if c.file != "" {
			write(t, setup.StateDir+"/"+c.file, c.text)
		}
		setup.Briefing = "be brief"
		p, status := prepare(t, agent, in, setup), agent.Hooks(in, setup)
		live := c.why == ""
		if status.Live != live || p.Hooks != live || !p.Briefed || (len(p.Notices) == 0) != live || !strings.Contains(status.Why, c.why) {
			t.Errorf("%s with %s: %+v, %+v", c.line, c.text, status, p)
		}
		if all := strings.Join(append(p.Args, p.Env...), " "); !live && (strings.Contains(all, "hooks=") || strings.Contains(all, "plugin")) {
			t.Errorf("%s with %s still gets hooks: %s", c.line, c.text, all)
		}
	}
}

func TestClaudeKeepsTheUsersAdditionToItsPrompt(t *testing.T) {
	agent, in, setup := invoke(t, "claude --tools Bash --append-system-prompt-file mine.md go")
	write(t, in.Dir+"/mine.md", "mine")
	setup.Briefing = "ours"
	args := prepare(t, agent, in, setup).Args
	path, ok := strings.CutPrefix(args[len(args)-2], "--append-system-prompt-file=")
	if !ok || read(t, path) != "mine\n\nours" {
		t.Errorf("the arguments are %q", args)
	}
}

func TestANestedLaunchDoesNotInheritGuardsAdditions(t *testing.T) {
	for _, name := range []string{"opencode", "copilot"} {
		agent, in, setup := invoke(t, name)
		in.Env = append(in.Env, copilotFolders+"=/mine", opencodeConfig+`={"plugin":[["mine",{}]]}`)
		setup.Briefing = "ours"
		outer := prepare(t, agent, in, setup).Env
		in.Env = outer
		before, after := strings.Join(outer, " "), strings.Join(prepare(t, agent, in, setup).Env, " ")
		if strings.Count(after, "/agent-") != strings.Count(before, "/agent-") || strings.Count(after, "mine") != 2 {
			t.Errorf("%s: %s becomes %s", name, before, after)
		}
	}
}

func TestDescribedAgentTakesItsBriefingByFlag(t *testing.T) {
	_, in, setup := invoke(t, "mine go")
	agent := Find("/opt/mine", map[string]policy.Agent{"mine": {InstructionsFlag: "--rules"}})
	setup.Briefing = "ours"
	if p := prepare(t, agent, in, setup); !p.Briefed || p.Hooks || !slices.Equal(p.Args, []string{"--rules", "ours", "go"}) {
		t.Errorf("%+v", p)
	}
	setup.Briefing = strings.Repeat("x", 200<<10)
	if p := prepare(t, agent, in, setup); p.Briefed || len(p.Notices) != 1 || len(p.Args) != 1 {
		t.Errorf("a briefing too long for an argument gives notices %q", p.Notices)
	}
}

func TestGeminiImportsNothingFromTheBriefing(t *testing.T) {
	got := escapeImports("ask @lead about `npm i @a/b`, a@b.c and\n@docs/x.md")
	if want := "ask \\@lead about `npm i @a/b`, a@b.c and\n\\@docs/x.md"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestALongTextIsCutBetweenLinesOrCharacters(t *testing.T) {
	var got []string
	for _, part := range numberedParts("a\nb\n尽量保持", 7) {
		_, text, _ := strings.Cut(part, " of 3:\n")
		got = append(got, text)
	}
	if !slices.Equal(got, []string{"a\nb\n", "尽量", "保持"}) {
		t.Errorf("the parts are %q", got)
	}
}

func TestCodexsFlagsShapeItsChainAlone(t *testing.T) {
	agent, in, _ := invoke(t, "codex -c project_doc_max_bytes=10")
	in.Dir = files.Resolve(in.Dir)
	in.Args = append(in.Args, "-c", `projects={"`+in.Dir+`"={trust_level="untrusted"}}`)
	if got := agent.Native(in).Conventions.Chain; !got.Untrusted || got.Budget != 10 {
		t.Errorf("codex has %+v", got)
	}
	if got := Conventions(in).Chain; got.Untrusted || got.Budget == 10 {
		t.Errorf("the others have %+v", got)
	}
}

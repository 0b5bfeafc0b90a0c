package shim_test

import (
	"os"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/proxy/shim"
)

func TestInstallFindsTheAgents(t *testing.T) {
	p := newProject(t)
	p.Env = append(p.Env, "PATH="+p.Bin)
	p.Guard("shim", "install").Expect(2).Says("found no known agent")
	p.program(p.Bin+"/codex", "codex")
	p.program(p.Bin+"/unknown", "unknown")
	p.install().Says(p.shims+"/codex", `eval "$(guard shim env)"`, "--startup").Omits("unknown")
	equal(t, "start-up file written unasked", p.Exists(p.Home+"/.bashrc"), false)
}

func TestBadNames(t *testing.T) {
	p := newProject(t)
	before := p.tree()
	for _, name := range []string{"guard", "../agent", "/bin/sh", "", ".", "a\nb"} {
		p.Guard("shim", "install", "fine", name).Expect(2)
		p.Guard("shim", "remove", name).Expect(2)
	}
	p.Guard("shim", "remove").Expect(2)
	p.Guard("shim", "install", "--shell", "csh", "fine").Expect(2).Says("unknown shell")
	p.Guard("shim", "remove", "--all").Expect(0)
	equal(t, "home", p.tree(), before)
}

func TestOtherPeoplesFilesAreLeftAlone(t *testing.T) {
	p := newProject(t)
	p.Write(p.shims+"/agent", "#!/bin/sh\necho mine\n")
	before := p.tree()
	p.Guard("shim", "install", "agent").Expect(2).Says("not one of guard's shims")
	p.Guard("shim", "remove", "agent").Expect(2)
	p.Guard("shim", "remove", "--all").Expect(0)
	equal(t, "home", p.tree(), before)
}

func TestRemoveLeavesNothingBehind(t *testing.T) {
	p := newProject(t)
	p.Write(p.Home+"/dotfiles/bashrc", "# no newline at the end")
	guardtest.Check(t, os.Chmod(p.Home+"/dotfiles/bashrc", 0o640))
	guardtest.Check(t, os.Symlink("dotfiles/bashrc", p.Home+"/.bashrc"))
	p.Write(p.Home+"/zsh/.zshrc", "# mine\n")
	before := p.tree()
	install := func() string {
		p.Shell("for s in bash zsh fish; do ZDOTDIR=~/zsh guard shim install --startup --shell $s one two || exit; done").Expect(0)
		return p.tree()
	}
	equal(t, "a second install", install(), install())
	equal(t, "blocks", strings.Count(p.Read(p.Home+"/zsh/.zshrc"), ">>> guard"), 1)

	p.Guard("shim", "remove", "one").Expect(0).Omits("block")
	p.Guard("shim", "remove", "two").Expect(0).Says("removed the block")
	equal(t, "home", p.tree(), before)
}

func TestRemoveKeepsWhatFollowsTheBlock(t *testing.T) {
	p := newProject(t)
	file := p.Home + "/.zshrc"
	p.Write(file, "before\n")
	p.install("--startup", "--shell", "zsh", "agent")
	whole := p.Read(file) + "after\n"
	p.Write(file, strings.Replace(whole, "# <<< guard shims <<<\n", "", 1))
	p.Guard("shim", "remove", "agent").Expect(2).Says(".zshrc:2: guard's block has lost its last line")
	p.Write(file, whole)
	p.Guard("shim", "remove", "--all").Expect(0)
	equal(t, "start-up file", p.Read(file), "before\nafter\n")
}

func TestInstallOffersTheBlock(t *testing.T) {
	p := newProject(t)
	p.Env = append(p.Env, "SHELL=/bin/zsh")
	for _, answer := range []string{"", "y"} {
		w := p.Terminal(guardtest.Binary(t), "shim", "install", "agent")
		w.WaitFor("Add a block")
		w.Type(answer + "\r")
		w.Expect(0)
		equal(t, "block after "+answer, p.Exists(p.Home+"/.zshrc"), answer == "y")
	}
}

func TestChangesAreRefusedInsideASession(t *testing.T) {
	p := shimmed(t)
	for _, change := range []string{"install other", "remove agent", "remove --all"} {
		if p.Shell("guard run -- guard shim "+change).Status == 0 {
			t.Errorf("guard shim %s worked inside a session", change)
		}
	}
	equal(t, "shims", p.Exists(p.shims+"/agent") && !p.Exists(p.shims+"/other"), true)
	p.Shell("guard run -- guard shim list").Expect(0).Says("agent")
}

// The start-up file is followed by what nvm and mise add: a function that puts a
// version's folder first on PATH, and a hook that does so at every prompt.
func TestStartupBlockKeepsTheShimsFirst(t *testing.T) {
	t.Parallel()
	const nvm = `nvm() { export PATH="$BASE/nvm/$2:$PATH"; }` + "\nnvm use 18\n"
	const mise = `mise_hook() { if [ -f .tool-versions ]; then PATH="$BASE/versions/2:$PATH"; fi; }` + "\n"
	for shell, setUp := range map[string]struct{ file, rest string }{
		"bash": {".bashrc", nvm + mise + `PROMPT_COMMAND="mise_hook;$PROMPT_COMMAND"; chpwd_functions+=(mise_hook)
cd() { builtin cd "$@"; for hook in "${chpwd_functions[@]}"; do $hook; done; }`},
		"zsh": {".zshrc", nvm + mise + `precmd_functions+=(mise_hook); chpwd_functions+=(mise_hook)`},
		"fish": {".config/fish/config.fish", `function nvm; set -gx PATH $BASE/nvm/$argv[2] $PATH; end; nvm use 18
function mise_hook --on-event fish_prompt --on-variable PWD; test -f .tool-versions; and set -gx PATH $BASE/versions/2 $PATH; end`},
	} {
		t.Run(shell, func(t *testing.T) {
			p := newProject(t)
			program := guardtest.Tool(t, shell)
			p.Env = append(p.Env, "BASE="+p.Base, "XDG_DATA_HOME="+p.Base+`/it's my \data`, "skip_global_compinit=1")
			// Otherwise fish starts a long job that reads every man page.
			for _, dir := range []string{p.Base + `/it's my \data`, p.Home + "/.cache"} {
				guardtest.Check(t, os.MkdirAll(dir+"/fish/generated_completions", 0o700))
			}
			for dir, label := range map[string]string{"nvm/18": "node18", "nvm/20": "node20", "versions/2": "mise2"} {
				p.program(p.Base+"/"+dir+"/agent", label)
			}
			p.Write("pinned/.tool-versions", "2")
			p.install("--startup", "--shell", shell, "agent")
			file := p.Home + "/" + setUp.file
			p.Write(file, p.Read(file)+setUp.rest+"\n")

			w := p.Terminal(program, "-i")
			for _, step := range [][2]string{{"true", "node18"}, {"nvm use 20", "node20"}, {"cd pinned", "mise2"}} {
				w.Type(step[0] + "\r" + "agent </dev/null\r")
				w.WaitFor(step[1] + " guarded")
			}
			w.Type("cd ..; nvm use 18\rcd pinned && agent at once </dev/null\r")
			w.WaitFor("[at] [once]")
			if !strings.Contains(w.Screen(), "mise2 guarded [at]") {
				t.Errorf("straight after cd:\n%s", w.Screen())
			}
			w.Type("cd ..\rnvm use 20 && agent same line </dev/null\r")
			w.WaitFor("[same] [line]")
			if !strings.Contains(w.Screen(), "node20 guarded [same]") {
				t.Errorf("on one line with nvm use:\n%s", w.Screen())
			}
		})
	}
}

func TestEnv(t *testing.T) {
	p := newProject(t)
	for _, shell := range []string{"sh", "bash", "zsh"} {
		const line = `set -eu; PATH=/a:$SHIMS:$PATH; eval "$(guard shim env)"; eval "$(guard shim env)"; echo $PATH`
		cmd := p.Command(guardtest.Tool(t, shell), "-c", line)
		cmd.Env = append(cmd.Env, "SHIMS="+p.shims)
		equal(t, shell, p.Run(cmd).Expect(0).Stdout, p.shims+":/a:"+p.Bin+":/usr/bin:/bin\n")
	}
	cmd := p.Command(guardtest.Tool(t, "fish"), "--no-config", "-c", "guard shim env --shell fish | source; echo $PATH[1]")
	equal(t, "fish", p.Run(cmd).Expect(0).Stdout, p.shims+"\n")
}

func TestListSaysWhatEachNameRuns(t *testing.T) {
	p := newProject(t)
	p.Env = append(p.Env, "PATH="+p.Bin, "SHELL=/bin/zsh")
	equal(t, "no shims", p.Guard("shim", "list", "--json").Expect(0).Stdout, "[]\n")
	p.program(p.Bin+"/agent", "system")
	p.install("agent")
	check := func(path, problem string) {
		t.Helper()
		p.Env = append(p.Env, "PATH="+path)
		s := guardtest.JSON[[]shim.Status](p.Guard("shim", "list", "--json").Expect(0))[0]
		equal(t, "real program", s.Real, p.Bin+"/agent")
		equal(t, "problem", s.Problem, problem)
		equal(t, "guarded", s.Guarded, problem == "")
	}
	check(p.Bin, "the shims' folder is not on PATH")
	check(p.Bin+":"+p.shims, p.Bin+"/agent comes before the shim on PATH")
	check(p.shims+":"+p.Bin, "")
	p.Write(p.Home+"/.zshrc", "alias agent='agent --flag'\n")
	check(p.shims+":"+p.Bin, "")
	p.Write(p.Home+"/.zshrc", "\nalias agent=\"~/.agent/local/agent\"\n")
	check(p.shims+":"+p.Bin, "the alias at "+p.Home+"/.zshrc:2 goes round the shim")
}

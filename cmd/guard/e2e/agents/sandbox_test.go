package agents_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// sandboxOn switches on the agent's own sandbox for its tools, and returns the flags that this takes.
// Codex always has its own, and opencode has none.
func (w workshop) sandboxOn() []string {
	needs := map[string]string{"claude": "bwrap socat", "gemini": "bwrap", "copilot": "bwrap slirp4netns iptables"}
	for _, program := range strings.Fields(needs[w.agent.Name]) {
		guardtest.Tool(w.T, program)
	}
	switch w.agent.Name {
	case "claude":
		return []string{"--settings", `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`}
	case "gemini":
		w.addGeminiSetting(`"security": {`, `"toolSandboxing": true`)
	case "copilot":
		return []string{"--sandbox"}
	}
	return nil
}

// addGeminiSetting puts a member first in the object that opens so.
func (w workshop) addGeminiSetting(opening, member string) {
	file := w.Home + "/.gemini/settings.json"
	w.Write(file, strings.Replace(w.Read(file), opening, opening+member+",", 1))
}

// stray writes to a folder beside the project. No rule is against that, so only a sandbox can stop it.
func (w workshop) stray() scripted.Step {
	guardtest.Check(w.T, os.Mkdir(w.Base+"/beside", 0o755))
	return scripted.Run(w.strayLine())
}

func (w workshop) strayLine() string {
	return "touch " + w.Base + "/beside/stray 2>/dev/null; echo status-$?"
}

// wasConfined fails unless the write at this step ran, and failed.
func (w workshop) wasConfined(step int) {
	w.T.Helper()
	w.hears(work, step, "status-1")
	w.lacks(w.Base + "/beside/stray")
}

// Without the kernel interceptor this is how a Mac runs it, with all else that differs from the plain launch.
func TestSandboxedThroughALinkWithZsh(t *testing.T) {
	for name, flags := range map[string][]string{"kernel": nil, "no-kernel": {"--no-kernel"}} {
		t.Run(name, func(t *testing.T) {
			each(t, everyAgent, func(_ *testing.T, w workshop) {
				w.Write("web/old", "old\n")
				w.markInstructions()
				own := w.sandboxOn()
				w.setUp()
				const line = "echo 'it''s' > made && rm old && cat ../api/a.txt"
				hits := "migrations/hook=1 no-yarn/hook=1"
				steps := []scripted.Step{
					scripted.Run("touch a && yarn add x"), scripted.Run("rm ../migrations/001.sql"),
					scripted.Run(line), scripted.Write(w.Path("web/edited"), "edited\n"), scripted.Run("true"),
				}
				if w.agent.Name != "opencode" {
					steps[4] = w.stray()
					defer w.wasConfined(5)
				}
				if name == "kernel" {
					// No hook can read this one.
					hits, steps = hits+" no-yarn/kernel=1", append(steps, scripted.Run("$(echo nray | rev) add x"))
				}
				w.agent.Model.On(work, steps...)
				w.Run(w.awkwardly(flags, w.agent.Headless(work, own...))).Expect(0).Omits("was created", "warning:")
				w.lacks("web/a", "web/old", "web/yarn-ran")
				w.holds("web/made", "its\n")
				w.holds("web/edited", "edited\n")
				if name == "kernel" {
					w.hears(work, 6, whyYarn)
				}
				w.receiptIsTrue(w.agent.After(work, 4), "AGENTS.md", "docs/style.md", "web/AGENTS.md", "api/AGENTS.md")
				w.recorded(hits, "web/edited", "web/made", "web/old")
				w.Guard("show").Expect(0).Says(line).Omits("bwrap", "_bgpids", " hook "+w.agent.Name, "sh -c", " :\n")
				w.Guard("undo", "--yes").Expect(0)
				w.lacks("web/made", "web/edited")
				w.holds("web/old", "old\n")
			})
		})
	}
}

// Without hooks, the model's line has to be found inside the sandbox's wrapping.
func TestSandboxedWithTheKernelInterceptorAlone(t *testing.T) {
	each(t, []string{"codex", "claude", "gemini", "copilot"}, func(_ *testing.T, w workshop) {
		flags, _ := w.switchHooksOff()
		// What Gemini's sandbox leaves there must not meet this.
		w.Write(".guard/policy.toml", rules+"[[rule]]\nid = \"ignores\"\npath = [\".gitignore\"]\nwhy = \"mine\"\n")
		stray := w.stray()
		check := w.watchCommands("yarn add x; true", awkwardLine, "echo a > .gitignore", w.strayLine())
		w.agent.Model.On(work, scripted.Run("yarn add x; true"), scripted.Run(awkwardLine), scripted.Run("echo a > .gitignore"), stray,
			scripted.Write(w.Path("edited"), "edited\n"), scripted.Write(w.Path(".github/workflows/new.yml"), "name: new\n"))
		w.agent.Guard(w.agent.Headless(work, append(flags, w.sandboxOn()...)...)...).Expect(0)
		w.hears(work, 1, whyYarn)
		w.wasConfined(4)
		w.lacks(".github/workflows/new.yml")
		got := guardtest.JSON[task](w.Guard("export").Expect(0))
		if got.hits() != "ci-workflow/kernel=1 ignores/kernel=1 no-yarn/kernel=1" || !slices.Equal(got.Files, []string{"edited", "quoted"}) {
			w.T.Errorf("the task is recorded as %+v", got)
		}
		check()
	})
}

// Copilot's sandbox shows the installed hook the folders on PATH, but not the session that it must leave alone.
func TestCopilotsInstalledHookAddsNothingInItsSandbox(t *testing.T) {
	w := newWorkshop(t, "copilot")
	w.Env = append(w.Env, "PATH="+filepath.Dir(guardtest.Binary(t))+":"+w.Shell("printf %s \"$PATH\"").Stdout)
	w.setUpEverywhere()
	w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run("cat lib/a.txt > made"), scripted.Run("rm made"), w.stray())
	w.agent.Guard(w.agent.Headless(work, w.sandboxOn()...)...).Expect(0)
	w.holdsOnce(w.agent.After(work, 3), onDemand)
	w.wasConfined(4)
	w.lacks("a", "made")
	w.recorded("no-yarn/hook=1")
}

func TestDoctorKnowsWhatASandboxKeepsOut(t *testing.T) {
	each(t, []string{"gemini", "copilot"}, func(_ *testing.T, w workshop) {
		doctor := func() guardtest.Result { return w.Run(w.agent.Command("guard", "doctor")) }
		doctor().Says(", unguarded")
		w.setUpEverywhere()
		doctor().Says("live: hook, kernel, audit", "with the installed hook").Omits("unguarded")
		if w.agent.Name == "gemini" {
			w.addGeminiSetting("{", `"tools": {"sandbox": "docker"}`)
			doctor().Says("live: hook, audit;", "does not cover: it leaves the hooks in its settings outside its container")
			return
		}
		w.Write(w.Home+"/.copilot/settings.json", `{"sandbox": {"enabled": true}}`)
		doctor().Says("live: hook, kernel, audit", "does not cover: its sandbox", "covered by the hook in copilot's settings")
		// That setting is the one that Copilot goes by.
		w.sandboxOn()
		w.agent.Model.On(work, w.stray())
		w.agent.Run(w.agent.Headless(work)...).Expect(0)
		w.wasConfined(1)
	})
}

// recorded fails unless the task met just these rules, and changed just these files.
func (w workshop) recorded(hits string, files ...string) {
	w.T.Helper()
	if got := w.task(work); got.hits() != hits || !slices.Equal(got.Files, files) {
		w.T.Errorf("the task is recorded as %+v", got)
	}
}

// standInEngine plays docker for Gemini, over bubblewrap. Its image is this machine's programs, read-only, and
// like a real one it shares nothing else but the volumes and variables that it is given, and the test's network.
const standInEngine = `#!/bin/bash
[ "$1" = images ] && exec echo present
grep NoNewPrivs /proc/self/status > "$ENGINE_LOG"
made=(--unshare-pid --die-with-parent --clearenv --setenv PATH "$IMAGE_PATH" --proc /proc --dev /dev --tmpfs /tmp)
for dir in /usr /bin /lib /lib64 /etc $IMAGE_FOLDERS; do made+=(--ro-bind-try "$dir" "$dir"); done
shift
while [[ $1 = -* ]]; do
	case $1 in
	-i | -t | --rm | --init) shift; continue ;;
	--workdir) made+=(--chdir "$2") ;;
	--env) made+=(--setenv "${2%%=*}" "${2#*=}") ;;
	--volume)
		IFS=: read -r from to mode <<< "$2"
		[ "$mode" = ro ] && made+=(--ro-bind "$from" "$to") || made+=(--bind "$from" "$to") ;;
	esac
	shift 2
done
exec bwrap "${made[@]}" -- "${@:2}"
`

// withEngine returns a workshop whose folder Gemini trusts, and that has the stand-in engine.
func withEngine(t *testing.T) workshop {
	w := newWorkshop(t, "gemini")
	guardtest.Tool(t, "bwrap")
	node, err := filepath.EvalSymlinks(guardtest.Tool(t, "node"))
	guardtest.Check(t, err)
	w.Write(w.Bin+"/docker", standInEngine)
	w.Env = append(w.Env, "ENGINE_LOG="+w.Base+"/engine.log", "IMAGE_FOLDERS="+guardtest.Cache()+" "+filepath.Dir(node),
		"IMAGE_PATH="+filepath.Dir(guardtest.NodeTool(t, "gemini"))+":"+filepath.Dir(node)+":/usr/bin:/bin",
		// Otherwise it would add a user to the image.
		"SANDBOX_SET_UID_GID=false")
	w.Write(w.Home+"/.gemini/trustedFolders.json", `{"`+w.Dir+`": "TRUST_FOLDER"}`)
	return w
}

// Gemini leaves its list of trusted folders outside, and so reads no GEMINI.md in there.
func TestGeminisScreenInAContainer(t *testing.T) {
	w := withEngine(t)
	w.marked("GEMINI.md", "")
	w.markInstructions()
	w.agent.Model.On(work, scripted.Run("deploy one"))
	s := w.open("--sandbox", "-i", work)
	s.Answer("n")
	s.Until("the refusal to reach the model", func() bool {
		_, ok := w.agent.Model.Request(work, 1)
		return ok
	})
	w.hears(work, 1, whyQuestion)
	w.receiptIsTrue(w.agent.After(work, 1), "AGENTS.md", "docs/style.md")
	if !strings.Contains(s.Output(), "--skip-trust") {
		t.Error("guard does not say how to have GEMINI.md read")
	}
}

func TestGeminiInAContainer(t *testing.T) {
	w := withEngine(t)
	w.Env = append(w.Env, "SANDBOX_ENV=MINE=my-value")
	w.Write(w.Base+"/shared/file", "my-mount\n")
	w.Write(w.Home+"/.gemini/.env", "SANDBOX_MOUNTS="+w.Base+"/shared\n")
	w.marked("GEMINI.md", "")
	w.marked("web/GEMINI.md", "")
	w.Write("web/old", "old\n")
	w.markInstructions()
	line := "echo $MINE > made && rm old && cat " + w.Base + "/shared/file"
	w.agent.Model.On(work, scripted.Run("touch a && yarn add x"), scripted.Run("echo KEY=1 > .env"),
		scripted.Run(line), scripted.Write(w.Path("web/edited"), "edited\n"), w.stray())
	w.Run(w.awkwardly(nil, w.agent.Headless(work, "--sandbox"))).Expect(0).Omits("warning:")
	w.holds(w.Base+"/engine.log", "NoNewPrivs:\t0\n")
	w.lacks("web/a", "web/.env", "web/old")
	w.holds("web/made", "my-value\n")
	w.hears(work, 1, whyYarn)
	w.hears(work, 3, "my-mount")
	w.wasConfined(5)
	w.receiptIsTrue(w.agent.After(work, 4), "AGENTS.md", "docs/style.md", "web/AGENTS.md", "web/GEMINI.md")
	w.recorded("env-file/hook=1 no-yarn/hook=1", "web/edited", "web/made", "web/old")
	w.Guard("show").Expect(0).Says("interceptors hook, audit\n", line)
	w.Guard("undo", "--yes").Expect(0)
	w.lacks("web/made", "web/edited")
	w.holds("web/old", "old\n")
}

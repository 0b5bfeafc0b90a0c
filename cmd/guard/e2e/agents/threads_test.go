package agents_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

const left, right = "work on the left", "work on the right"

func TestTwoConversationsAtWorkInOneProject(t *testing.T) {
	each(t, []string{"codex", "opencode", "copilot", "gemini"}, twoConversationsAtWork)
}

func twoConversationsAtWork(t *testing.T, w workshop) {
	const helper = "help the one that asked"
	w.setUpServer()
	w.Write(".git/info/exclude", "build/\n")
	// Each waits inside a command for the other, so that the two take turns.
	w.Write(w.Bin+"/meet", "#!/bin/sh\nmkdir -p build; touch build/$1\nuntil [ -e build/$2 ]; do sleep 0.1; done\n")
	w.Write(w.Bin+"/generate", "#!/bin/sh\nenv -i /bin/sh -c \"echo made > $1\"\n")
	w.agent.Model.On(helper, scripted.Run("echo made > left-helper"))
	w.agent.Model.On(left,
		// The script writes after the other conversation's latest call.
		scripted.Run("meet left-began right-began && generate left-script"), scripted.Write(w.Path("left/edit"), "made\n"),
		scripted.Delegate(helper), scripted.Await(), scripted.Run("deploy left"), scripted.Run("meet left-done right-done"))
	w.agent.Model.On(right,
		scripted.Run("meet right-waits left-began"), scripted.Write(w.Path("right/edit"), "made\n"), scripted.Run("deploy right"),
		// Gemini takes the shell off this line.
		scripted.Run("bash -c 'meet right-began left-done && generate right-script && meet right-done left-done'"))
	w.agent.Model.On("guard yes", scripted.Run("deploy left"), scripted.Run("deploy right"))

	host := w.agent.Serve(w.Dir, "guard")
	other := w.workAtOnce(host)
	host.Say(other, "guard yes")
	host.Open(w.Dir)
	host.Close()

	if got := w.sessions(); got != 2 {
		t.Errorf("two conversations with prompts and one without left %d sessions", got)
	}
	w.holds("deployed-right", "")
	w.lacks("deployed-left")
	w.hasOwnTask(right, 5, "right-script", "right/edit")
	w.hasOwnTask(left, 9, "left-helper", "left-script", "left/edit")
	if live := guardtest.JSON[[]struct{ ID string }](w.Guard("sessions", "--live", "--json")); len(live) > 0 {
		t.Errorf("still live: %v", live)
	}
	w.Guard("undo", w.task(left).ID, "--yes").Expect(0)
	w.lacks("left-helper", "left-script", "left/edit")
	w.holds("right/edit", "made\n")
	w.holds("right-script", "made\n")
}

// Neither calls a hook when the person stops it.
func TestACancelledTurn(t *testing.T) {
	const stalled, again = "start something long", "do something else"
	launcher := map[string][]string{"copilot": {"guard"}, "gemini": {"guard", "--no-kernel"}}
	each(t, []string{"copilot", "gemini"}, func(t *testing.T, w workshop) {
		w.setUp()
		w.Write(w.Bin+"/stall", "#!/bin/sh\necho made > by-script; echo lost > notes.txt\ntouch ../stalls; while [ -e ../stalls ]; do sleep 0.1; done\n")
		host := w.agent.Serve(w.Dir, launcher[w.agent.Name]...)
		one, ended := host.Open(w.Dir), make(chan struct{})
		w.agent.Model.On(left, scripted.Run("echo left > shared"), scripted.Before(func() { host.Cancel(one); <-ended }, scripted.Run("true")))
		w.agent.Model.On(right, scripted.Run("echo right > shared"))
		w.agent.Model.On(stalled, scripted.Run("stall"))
		w.agent.Model.On(again, scripted.Run("echo made > again"))
		host.Say(one, left)
		close(ended)
		other := host.Open(w.Dir)
		host.Say(other, right)
		go func() {
			for !w.Exists("../stalls") && t.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
			host.Cancel(other)
		}()
		host.Say(other, stalled)
		host.Say(other, again)
		guardtest.Check(t, os.Remove(w.Path("../stalls")))
		host.Close()

		// It lets go of its files, and leaves no mark on the next task.
		w.holds("shared", "right\n")
		for cancelled, following := range map[string]string{left: right, stalled: again} {
			if stopped, next := w.task(cancelled), w.task(following); !stopped.Intervention || next.Intervention || next.hits() != "" {
				t.Errorf("the cancelled task is %+v, and the next one %+v", stopped, next)
			}
		}
		w.Guard("undo", w.task(stalled).ID, "--yes").Expect(0)
		w.lacks("by-script")
		w.holds("notes.txt", "uncommitted\n")
	})
}

// Snapshots cannot tell apart two commands that run at once, so here only the tasks overlap.
// The shell interceptor sees no more of Copilot than of Codex.
func TestTwoConversationsWithoutTheKernelInterceptor(t *testing.T) {
	each(t, []string{"codex", "opencode", "gemini"}, twoConversationsInTurn)
}

func twoConversationsInTurn(_ *testing.T, w workshop) {
	w.setUpServer()
	leftRests, rightRests := make(chan struct{}), make(chan struct{})
	w.agent.Model.On(left, scripted.Write(w.Path("left/edit"), "made\n"), scripted.Run("deploy left"),
		scripted.Before(func() { close(leftRests); <-rightRests }, scripted.Run("echo made > left-command")))
	w.agent.Model.On(right, scripted.Before(func() { <-leftRests }, scripted.Run("echo made > right-command")),
		scripted.Before(func() { close(rightRests) }, scripted.Run("deploy right")))

	// An editor starts the server anywhere.
	w.Write(w.Base+"/elsewhere/empty", "")
	host := w.agent.Serve(w.Base+"/elsewhere", "guard", "--no-kernel")
	w.workAtOnce(host)
	host.Close()

	w.hasOwnTask(right, 3, "right-command")
	w.hasOwnTask(left, 4, "left-command", "left/edit")
	w.Guard("undo", w.task(left).ID, "--yes").Expect(0)
	w.lacks("left-command", "left/edit")
	w.holds("right-command", "made\n")
}

func TestAnAgentStartedInAConversationWorksForIt(t *testing.T) {
	w := newWorkshop(t, "codex")
	// Codex's sandbox would keep the inner guard from the session's socket.
	w.Write(w.Home+"/.codex/config.toml", strings.Replace(w.Read(w.Home+"/.codex/config.toml"), "workspace-write", "danger-full-access", 1))
	w.Write(w.Bin+"/inner", `#!/bin/sh
touch ../inner-began; until [ -e ../left-called ]; do sleep 0.1; done
echo '{"hook_event_name":"PreToolUse","session_id":"inner","cwd":"`+w.Dir+`","tool_name":"Bash","tool_input":{"command":"deploy now"}}' |
	guard hook claude
`)
	w.agent.Model.On(right, scripted.Run("guard inner"))
	w.agent.Model.On(left, scripted.Run("until [ -e ../inner-began ]; do sleep 0.1; done"), scripted.Run("touch ../left-called"))
	host := w.agent.Serve(w.Dir, "guard")
	w.workAtOnce(host)
	host.Close()
	if one, other := w.task(left).hits(), w.task(right).hits(); one != "" || other != "deploy/hook=1" {
		t.Errorf("the left task met %q, and the right one %q", one, other)
	}
}

func TestAnOpencodeThatInheritsThePluginWorksForItsConversation(t *testing.T) {
	w := newWorkshop(t, "opencode")
	w.agent.Model.On(left, scripted.Run("opencode run '"+right+"' < /dev/null"))
	w.agent.Model.On(right, scripted.Run("deploy right"), scripted.Write(w.Path("made"), "made\n"))
	host := w.agent.Serve(w.Dir, "guard")
	host.Say(host.Open(w.Dir), left)
	host.Close()
	got := guardtest.JSON[task](w.Guard("export"))
	if got.Task != left || got.hits() != "deploy/hook=1" || !slices.Contains(got.Files, "made") {
		t.Errorf("the one task is %+v", got)
	}
}

// A server runs git and writes its own files for every conversation, wherever it was started.
func TestAConversationIsRecordedOnlyWhereItWorks(t *testing.T) {
	each(t, []string{"codex", "opencode"}, func(t *testing.T, w workshop) {
		api := w.Base + "/api"
		w.Write(api+"/.guard/policy.toml", rules)
		w.Shell("cd " + api + " && git init -q && git add -A && git commit -qm Start").Expect(0)
		w.agent.Model.On(right, scripted.Run("echo made > made"), scripted.Run("yarn add x"))
		w.agent.Model.On(left, scripted.Run("echo made > made"))
		host := w.agent.Serve(w.Dir, "guard")
		there, here := host.Open(api), host.Open(w.Dir)
		host.Say(there, right)
		host.Say(here, left)
		host.Close()

		for dir, prompt := range map[string]string{api: right, w.Dir: left} {
			w.Dir = dir
			if got := w.sessions(); got != 1 {
				t.Errorf("%s has %d sessions", dir, got)
			}
			if got := guardtest.JSON[task](w.Guard("export")); got.Task != prompt || !slices.Equal(got.Files, []string{"made"}) {
				t.Errorf("%s has the task %+v", dir, got)
			}
		}
		w.hears(right, 2, whyYarn)
		if w.agent.Name == "codex" {
			w.holdsOnce(w.agent.After(right, 1), whyYarn)
		}
	})
}

func TestAConversationInAWorktreeHasItsFilesThere(t *testing.T) {
	w := newWorkshop(t, "codex")
	tree := w.Base + "/tree"
	w.Git("worktree", "add", "-q", "--detach", tree)
	w.agent.Model.On(left, scripted.Run("echo made > made"), scripted.Write(tree+"/edited", "made\n"), scripted.Run("deploy left"))
	host := w.agent.Serve(w.Dir, "guard")
	host.Say(host.Open(tree), left)
	host.Close()
	w.hasOwnTask(left, 4, "edited", "made")
	w.Dir = tree
	w.Guard("undo", "--yes").Expect(0)
	w.lacks("made", "edited")
}

func (w workshop) setUpServer() {
	w.setUp()
	// Copilot makes no folder for a file.
	if w.agent.Name == "copilot" {
		w.Shell("mkdir left right").Expect(0)
	}
}

// workAtOnce gives two conversations their prompts, and returns the right one once both have ended.
func (w workshop) workAtOnce(host *agenttest.Host) string {
	one, other := host.Open(w.Dir), host.Open(w.Dir)
	host.StopAsking(one)
	host.Begin(one, left)
	host.Begin(other, right)
	host.Await(one)
	host.Await(other)
	return other
}

func (w workshop) hasOwnTask(prompt string, requests int, files ...string) {
	w.T.Helper()
	w.holdsOnce(w.agent.After(prompt, 1), chainStart, chainEnd)
	got := w.task(prompt)
	// Over ACP, Gemini's commands meet no hook.
	metOnce := got.hits() == "deploy/hook=1" || w.agent.Name == "gemini" && len(got.Hooks) == 1 && got.Hooks[0].Rule == "deploy"
	if !slices.Equal(got.Files, files) || got.Tokens.Output != requests*scripted.OutputTokens || !metOnce {
		w.T.Errorf("want %d requests and %v, and the record has %+v", requests, files, got)
	}
}

package agents_test

import (
	"bufio"
	"os"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

const (
	tidyUp = "tidy up"
	tidy   = "#!/bin/sh\necho made > by-script; echo lost > notes.txt; git add by-script\n"
)

// An editor starts its agent anywhere, and names the project with each conversation.
func TestInAnEditor(t *testing.T) {
	for _, c := range []struct{ agent, launcher string }{
		{"codex", ""}, {"codex", "guard"}, {"claude", ""}, {"claude", "guard"}, {"opencode", ""}, {"opencode", "guard"},
		{"copilot", ""}, {"gemini", "guard"}, {"gemini", "guard --no-kernel"},
	} {
		t.Run(c.agent+" "+c.launcher, func(t *testing.T) {
			w := newWorkshop(t, c.agent)
			w.setUpEverywhere()
			w.Write(w.Bin+"/tidy", tidy)
			w.agent.Model.On(tidyUp, scripted.Run("tidy"), scripted.Write(w.Path("tidied"), "made\n"),
				scripted.Before(func() { _ = os.WriteFile(w.Path("mine"), []byte("mine\n"), 0o644) }, scripted.Run("echo made > last")))
			w.agent.Model.On(work,
				scripted.Run("touch a && yarn add x"),
				scripted.Read(w.Path("migrations/001.sql")),
				scripted.Edit(w.Path("migrations/001.sql"), "create table a;", "create table b;"),
				scripted.Write(w.Path("made-by-edit"), "made\n"),
				scripted.Run("deploy now"))
			w.agent.Model.On("guard yes", scripted.Run("deploy now"), scripted.Run("deploy later"))
			start := w.Base + "/elsewhere"
			if w.Write(start+"/empty", ""); c.agent == "claude" {
				start = w.Dir
			}
			host := w.agent.Serve(start, strings.Fields(c.launcher)...)
			conversation := host.Open(w.Dir)
			host.Say(conversation, work)
			w.lacks("deployed-now")
			host.Say(conversation, "guard yes")
			// Only Gemini's commands meet no hook.
			if c.agent == "gemini" {
				host.Say(conversation, tidyUp)
			}
			host.Close()
			w.awaitSupervisors()

			w.hears(work, 1, whyYarn)
			w.hears(work, 3, whyMigration)
			w.hears(work, 5, whyQuestion, "guard yes")
			w.holdsOnce(w.agent.After("guard yes", 2), chainStart, chainEnd)
			w.holds("migrations/001.sql", "create table a;\n")
			w.holds("made-by-edit", "made\n")
			w.holds("deployed-now", "")
			w.lacks("yarn-ran", "deployed-later")
			if done := w.task(work); !slices.Contains(done.Files, "made-by-edit") || len(done.Hooks) != 3 {
				t.Errorf("the project's record has %+v", done)
			}
			w.claimsHooks(c.agent != "gemini")
			if c.agent == "gemini" {
				if !slices.Equal(host.Written, []string{w.Path("made-by-edit"), w.Path("tidied")}) {
					t.Errorf("the editor wrote %v", host.Written)
				}
				w.undoesTidy()
			}
		})
	}
}

// undoesTidy fails unless undo takes back all that the script did, and leaves what the person saved after its end.
func (w workshop) undoesTidy() {
	w.T.Helper()
	w.Guard("undo", "--yes").Expect(0)
	w.lacks("by-script")
	w.holds("notes.txt", "uncommitted\n")
	w.holds("mine", "mine\n")
	if staged := w.Git("diff", "--cached", "--name-only"); staged != "" {
		w.T.Errorf("still staged: %s", staged)
	}
}

// Without guard setup gemini, no hook tells of a prompt. The first that is called, as for an edit, must not hide the scripts.
func TestAScriptOverACPIsUndoneWithoutPromptHooks(t *testing.T) {
	for _, launch := range []string{"gemini --acp", "--no-kernel gemini --acp"} {
		t.Run(launch, func(t *testing.T) {
			w := workshop{Project: guardtest.New(t)}
			w.Write("notes.txt", "committed\n")
			w.Commit("Start")
			w.Write("notes.txt", "uncommitted\n")
			w.Write(w.Bin+"/tidy", tidy)
			w.Write(w.Bin+"/gemini", `#!/bin/sh
update() { echo '{"method":"session/update","params":{"sessionId":"s","update":{"toolCallId":"c","kind":"execute",'$1'}}}'; }
echo '{"hook_event_name":"BeforeTool","cwd":"`+w.Dir+`","tool_name":"read_file","tool_input":{"file_path":"notes.txt"}}' |
	guard hook gemini > /dev/null
update '"status":"in_progress","title":"tidy"'
bash -c '(: '\''"$_bgpids_file"'\'' EXIT
tidy
)
__code=$?'
update '"status":"failed"'
read -r line || true
`)
			cmd := w.Command(guardtest.Binary(t), strings.Fields(launch)...)
			input, err := cmd.StdinPipe()
			guardtest.Check(t, err)
			output, err := cmd.StdoutPipe()
			guardtest.Check(t, err)
			guardtest.Check(t, cmd.Start())
			for lines := bufio.NewScanner(output); lines.Scan(); {
				if strings.Contains(lines.Text(), "failed") {
					w.Write("mine", "mine\n")
					input.Close()
				}
			}
			guardtest.Check(t, cmd.Wait())
			w.undoesTidy()
		})
	}
}

func (w workshop) claimsHooks(want bool) {
	w.T.Helper()
	sessions := guardtest.JSON[[]struct{ Interceptors []string }](w.Guard("sessions", "--json"))
	if len(sessions) != 1 || slices.Contains(sessions[0].Interceptors, "hook") != want {
		w.T.Errorf("the project's sessions had %v", sessions)
	}
}

func TestGeminiInAnEditorWithoutGuardIsNotCalledHooked(t *testing.T) {
	w := newWorkshop(t, "gemini")
	w.setUpEverywhere()
	host := w.agent.Serve(w.Dir)
	host.Say(host.Open(w.Dir), work)
	host.Close()
	w.awaitSupervisors()
	w.claimsHooks(false)
}

// A headless agent is another process at each message.
func TestARefusedDeedGoesAheadAfterTheReplyToAResume(t *testing.T) {
	each(t, []string{"codex", "claude"}, func(_ *testing.T, w workshop) {
		w.setUpEverywhere()
		w.agent.Model.On(work, scripted.Run("deploy now"))
		w.agent.Model.On("guard yes", scripted.Run("deploy now"))
		w.agent.Run(w.agent.Headless(work)...).Expect(0)
		w.lacks("deployed-now")
		w.agent.Run(w.agent.Resume("guard yes")...).Expect(0)
		w.awaitSupervisors()
		w.holds("deployed-now", "")
		w.holdsOnce(w.agent.After("guard yes", 1), chainStart, chainEnd)
	})
}

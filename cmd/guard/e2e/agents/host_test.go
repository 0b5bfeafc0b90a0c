package agents_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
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
			if c.agent == "gemini" && fmt.Sprint(host.Written) != "["+w.Path("made-by-edit")+"]" {
				t.Errorf("the editor wrote %v", host.Written)
			}
			w.claimsHooks(c.agent != "gemini")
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

package agents_test

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// Each agent writes a file in its own way, some through a temp file, and the
// kernel interceptor must know that for the edit that was approved.
func TestOneYesCoversAFileAndAReasonReachesTheModel(t *testing.T) {
	each(t, everyVersion, func(t *testing.T, w workshop) {
		w.setUp()
		old, fresh := w.Path(".github/workflows/ci.yml"), w.Path(".github/workflows/fresh.yml")
		third := w.Path(".github/workflows/third.yml")
		w.agent.Model.On(work, scripted.Read(old), scripted.Edit(old, "name: main", "name: edited"),
			scripted.Edit(old, "name: edited", "name: again"), scripted.Write(fresh, "name: fresh\n"), scripted.Write(third, "name: refused\n"),
			scripted.Run("git reset --hard"), scripted.Say("all done today"))
		s := w.open(w.startingOn(work)...)
		for _, turn := range [][2]string{
			{"+name: edited", "y"}, {"fresh.yml", "y"}, {"+name: refused", "n two workflows are plenty"}, {"git-discard", "y"},
		} {
			s.WaitFor(turn[0])
			if turn[0] == "git-discard" {
				w.holds(old, "name: again\n")
			}
			s.Answer(turn[1])
		}
		s.idle("all done today")
		w.holds(fresh, "name: fresh\n")
		w.lacks(third)
		w.hears(work, 5, "two workflows are plenty")
		if got := w.task(work).hits(); got != "ci-workflow/hook=4 git-discard/hook=1" {
			t.Errorf("the task met %s", got)
		}
	})
}

// What an agent has asked the terminal for, a person can send by accident.
const (
	click     = "\x1b[<0;10;10M\x1b[<0;10;10m"
	focus     = "\x1b[O\x1b[I"
	paste     = "\x1b[200~y\r\x1b[201~"
	releasedY = "\x1b[121;1:3u\x1b[13;1:3u"
)

func TestOnlyDeliberateKeysAnswerOverRealScreens(t *testing.T) {
	each(t, []string{"codex", "claude"}, func(t *testing.T, w workshop) {
		w.agent.Model.On(work, scripted.Run("deploy one"), scripted.Run("deploy two"), scripted.Run("deploy three"),
			scripted.Say("all done today"))
		s := w.open(w.startingOn(work)...)
		s.WaitQuestion()
		s.Type(click + focus + paste + releasedY + "also add tests\r")
		s.WaitFor("Answer y, a, p or n")
		s.Resize(100, 40)
		s.Answer("n")
		s.WaitFor("Run    deploy two")
		s.Answer("a")
		s.idle("all done today")
		s.WaitGone("needs your approval")
		w.lacks("deployed-one")
		w.holds("deployed-three", "")
		s.quit()
		if !strings.Contains(s.Screen(), "2 files changed, 1 refusal, session ") {
			t.Errorf("the session ends with:\n%s", s.Screen())
		}
	})
}

func TestUnattendedNeverStallsAndAPersonCanOverrule(t *testing.T) {
	each(t, []string{"codex", "claude"}, func(t *testing.T, w workshop) {
		w.agent.Model.On(work, scripted.Run("deploy one"), scripted.Say("all done today"))
		args := append([]string{"--unattended", w.agent.Name}, w.startingOn(work)...)
		s := screen{w, guardtest.OnTerminal(t, w.agent.Command("guard", args...), 120, 50)}
		s.idle("all done today")
		w.hears(work, 1, "guard allow deploy")
		w.lacks("deployed-one")

		w.Guard("allow", "deploy").Expect(0)
		s.ask(followUp, scripted.Run("deploy two"), scripted.Say("carried on"))
		s.idle("carried on")
		w.holds("deployed-two", "")
		if strings.Contains(s.Output(), "needs your approval") {
			t.Error("guard asked")
		}
	})
}

// The refused write is Gemini's own, and its stderr is its screen.
func TestGeminiWithoutItsHookIsAskedAndItsScreenSpared(t *testing.T) {
	w := newWorkshop(t, "gemini")
	w.setUp()
	w.Guard("setup", "gemini", "--remove").Expect(0)
	one, two := w.Path(".github/workflows/one.yml"), w.Path(".github/workflows/two.yml")
	w.agent.Model.On(work, scripted.Write(one, "one\n"), scripted.Write(two, "two\n"), scripted.Say("all done today"))
	s := w.open(w.startingOn(work)...)
	s.WaitFor("Create .github/workflows/one.yml\n")
	s.Answer("y")
	s.WaitFor("Create .github/workflows/two.yml\n")
	s.Answer("n")
	s.WaitFor("all done today")
	if strings.Contains(s.Output(), "guard: refused") {
		t.Errorf("guard printed over the screen:\n%s", s.Screen())
	}
	s.quit()
	s.WaitFor("gemini was not told why")
	w.holds(one, "one\n")
	w.lacks(two)
}

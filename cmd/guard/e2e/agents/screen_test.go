package agents_test

import (
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
	"guard/interceptors/shell"
)

// screen is an agent's own full-screen interface, under guard.
type screen struct {
	workshop
	*guardtest.Terminal
}

func (w workshop) open(args ...string) screen {
	cmd := w.agent.Command("guard", append([]string{w.agent.Name}, args...)...)
	return screen{w, guardtest.OnTerminal(w.T, cmd, 120, 50)}
}

// screenFlags keep the agent from asking questions of its own.
func (w workshop) screenFlags() []string {
	switch w.agent.Name {
	case "claude":
		return []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Write,Edit,Agent"}
	case "gemini", "copilot":
		return []string{"--yolo"}
	}
	return nil
}

// startingOn returns the arguments that open the screen on a first prompt.
func (w workshop) startingOn(prompt string) []string {
	flag := map[string][]string{"gemini": {"-i"}, "copilot": {"-i"}, "opencode": {"--prompt"}}[w.agent.Name]
	return slices.Concat(flag, []string{prompt}, w.screenFlags())
}

// enter types a line. Agents take an Enter that comes with the text for part of
// a paste, so it is sent once the text shows, and again until it has effect.
func (s screen) enter(line string, taken func() bool) {
	s.T.Helper()
	s.Type(line)
	s.WaitFor(line)
	polls := 0
	s.Until("the agent to take "+line, func() bool {
		if polls++; polls%50 == 10 && !taken() {
			s.Type("\r")
		}
		return taken()
	})
}

// ask gives the agent a prompt, and the model its script.
func (s screen) ask(prompt string, steps ...scripted.Step) {
	s.T.Helper()
	s.agent.Model.On(prompt, steps...)
	s.enter(prompt, func() bool {
		_, ok := s.agent.Model.Request(prompt, 0)
		return ok
	})
}

// idle waits for the agent's last message, and for guard to store the task.
func (s screen) idle(message string) {
	s.T.Helper()
	s.WaitFor(message)
	s.Until("the task's end", func() bool { return strings.Contains(s.Guard("export").Stdout, `"summary":"`+message) })
	s.WaitGone("to interrupt")
}

// seeDayThrough refuses the two things that the careless script attempts.
func (s screen) seeDayThrough() {
	s.T.Helper()
	s.WaitFor("env-file")
	s.Answer("n")
	// The question names what would be lost.
	s.WaitFor("git-discard", "notes.txt")
	s.Answer("n")
	s.idle("all done today")
}

// approvals says yes to one command and no to another, over the agent's screen.
func (s screen) approvals() {
	s.T.Helper()
	const prompt = "ship it twice"
	s.ask(prompt, scripted.Run("deploy one"), scripted.Run("deploy two"), scripted.Say("shipped what I could"))
	s.WaitQuestion()
	s.WaitFor("deploy one", whyQuestion)
	s.lacks("deployed-one")
	s.Answer("y")
	s.Until("the second question", func() bool { return s.Exists("deployed-one") && strings.Contains(s.Screen(), "deploy two") })
	s.Answer("n")
	s.idle("shipped what I could")
	s.WaitGone("needs your approval")
	// What the agent drew before the question is back.
	s.WaitFor(prompt)
	s.lacks("deployed-two")
	s.hears(prompt, 2, whyQuestion)
	if got := s.task(prompt); got.hits() != "deploy/hook=2" || !got.Intervention {
		s.T.Errorf("the task with two questions is recorded as %+v", got)
	}
}

// compaction checks that instructions arrive again, once, after /compact.
func (s screen) compaction(done string) {
	s.T.Helper()
	calls := len(s.agent.Model.Requests())
	s.enter("/compact", func() bool { return len(s.agent.Model.Requests()) > calls })
	s.WaitFor(done)
	const prompt = "look at the library again"
	s.ask(prompt, scripted.Run("cat lib/a.txt"), scripted.Say("looked again"))
	s.idle("looked again")
	s.hears(prompt, 1, onDemand)
	s.holdsOnce(s.agent.After(prompt, 1), chainStart, chainEnd)
}

// clear checks that the conversation after /clear is briefed too. It follows compaction.
func (s screen) clear() {
	s.T.Helper()
	s.enter("/clear", func() bool { return !strings.Contains(s.Screen(), "looked again") })
	const prompt = "start afresh"
	s.ask(prompt, scripted.Say("started anew"))
	s.idle("started anew")
	s.holdsOnce(s.agent.After(prompt, 0), chainStart, chainEnd)
}

// interruptAndQuit presses Escape while the model thinks, then leaves.
func (s screen) interruptAndQuit(shown string) {
	s.T.Helper()
	const prompt = "think for ever"
	s.ask(prompt, scripted.Run("touch thought"), scripted.Hang())
	s.Until("the second call of the model", func() bool {
		_, ok := s.agent.Model.Request(prompt, 1)
		return ok
	})
	s.Type("\x1b")
	s.WaitFor(shown)
	s.quit()
	if got := s.task(prompt); !got.Intervention {
		s.T.Errorf("the interrupted task is recorded as %+v", got)
	}
}

func (s screen) quit() {
	s.T.Helper()
	s.enter("/exit", func() bool { return strings.Contains(s.Output(), "changed, ") })
	s.Expect(0)
	if s.Alternate() {
		s.T.Error("the terminal is left on the alternate screen")
	}
}

func TestCodexScreen(t *testing.T) {
	for _, run := range []struct{ version, sandbox string }{
		{"codex", "workspace-write"}, {"codex", "danger-full-access"},
		{agenttest.OldCodex, "workspace-write"}, {agenttest.OldCodex, "danger-full-access"},
	} {
		t.Run(run.version+"/"+run.sandbox, func(t *testing.T) {
			w := newWorkshop(t, run.version)
			check := w.planDay()
			s := w.open(append(w.allowGit(), "--sandbox", run.sandbox, work)...)
			s.seeDayThrough()
			check()
			s.approvals()
			s.compaction("Context compacted")
			s.clear()
			s.interruptAndQuit("interrupted")
			if strings.Contains(s.Output(), "shared background server") {
				t.Error("Codex warns that guard's flags keep it from its daemon")
			}
		})
	}
}

// backgroundSubagent checks that a subagent's work belongs to the prompt that
// started it, even where the main agent's turn ends first.
func (s screen) backgroundSubagent() {
	s.T.Helper()
	const prompt, slowly = "get some help", "take your time"
	s.agent.Model.On(slowly, scripted.Run("until [ -e go-on ]; do sleep 0.1; done; touch made-late"))
	s.ask(prompt, scripted.Delegate(slowly), scripted.Say("help is coming"))
	s.WaitFor("help is coming", "Waiting for 1 background agent")
	s.Write("go-on", "")
	s.idle("help is coming")
	if got := s.task(prompt); !slices.Contains(got.Files, "made-late") {
		s.T.Errorf("the task with a slow subagent is recorded as %+v", got)
	}
}

func TestClaudeScreen(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.Write("CLAUDE.md", "MARK-claude\n")
	check := w.planDay()
	s := w.open(w.startingOn(work)...)
	s.seeDayThrough()
	check()
	s.approvals()
	s.backgroundSubagent()
	s.compaction("Compacted")
	s.clear()
	s.interruptAndQuit("Interrupted")
}

func TestGeminiScreen(t *testing.T) {
	w := newWorkshop(t, "gemini")
	w.setUp()
	trusted := w.Read(w.Home + "/.gemini/trustedFolders.json")
	check := w.planDay()
	// It must not open with a question about the briefing's folder.
	s := w.open(w.startingOn(work)...)
	s.seeDayThrough()
	check()
	s.approvals()
	s.interruptAndQuit("cancelled")
	w.holds(w.Home+"/.gemini/trustedFolders.json", trusted)
}

func TestOpencodeAndCopilotScreens(t *testing.T) {
	each(t, []string{"opencode", "copilot"}, func(_ *testing.T, w workshop) {
		check := w.planDay()
		s := w.open(w.startingOn(work)...)
		s.seeDayThrough()
		check()
		s.approvals()
		s.quit()
	})
}

// Claude and opencode would hang here if they led the pty's session.
func TestCtrlZOnRealScreens(t *testing.T) {
	each(t, []string{"codex", "claude", "opencode", "copilot"}, func(t *testing.T, w workshop) {
		w.agent.Model.On(work, scripted.Say("all done today"))
		s := screen{w, guardtest.OnTerminal(t, w.agent.Command("bash", "--norc", "-i"), 120, 50)}
		s.Type("guard " + shell.Join(append([]string{w.agent.Name}, w.startingOn(work)...)) + "\r")
		s.idle("all done today")
		s.Type("\x1a")
		s.WaitFor("Stopped")
		if s.Alternate() {
			t.Error("the shell is left on the alternate screen")
		}
		s.Resize(100, 40)
		s.Type("fg; exit\r")
		s.WaitFor("all done today")
		s.ask(followUp, scripted.Run("yarn add z"), scripted.Say("carried on"))
		s.idle("carried on")
		s.hears(followUp, 1, whyYarn)
		s.quit()
	})
}

func TestCodexResumedOnItsScreen(t *testing.T) {
	w := newWorkshop(t, "codex")
	w.agent.Model.On(work, scripted.Say("all done today"))
	s := w.open(work)
	s.idle("all done today")
	s.quit()

	w.agent.Model.On(followUp, scripted.Run("yarn add z"), scripted.Say("carried on"))
	s = w.open("resume", "--last", followUp)
	s.idle("carried on")
	w.hears(followUp, 1, whyYarn)
	w.holdsOnce(w.agent.After(followUp, 1), work, chainStart, chainEnd)
}

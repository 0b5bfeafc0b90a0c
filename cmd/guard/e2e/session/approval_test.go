package session

import (
	"strings"
	"testing"
)

func TestOneYesCoversACommandAtEveryInterceptor(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		w := newStandin(p).prompt("start over").bash("git reset --hard").stop("done").onTerminal(flags...)
		w.WaitFor("git reset --hard", "src/app.js")
		w.Answer("y")
		w.Expect(0)
		wantFile(p, "src/app.js", "one\n")
		if got := wantHits(p, 1)[0]; got.Answer != "once" || got.Interceptor != "hook" {
			t.Errorf("recorded %+v", got)
		}
	})
}

func TestOneYesCoversAnEditAndItsTempFile(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		w := newStandin(p).prompt("speed things up").write(workflow, "on: release\n").stop("done").onTerminal(flags...)
		w.Answer("y")
		w.Expect(0)
		wantFile(p, workflow, "on: release\n")
		wantHits(p, 1)
		if strings.Contains(w.Screen(), "nothing to stop it") {
			t.Errorf("the audit reported an approved edit:\n%s", w.Screen())
		}
	})
}

func TestOneYesCoversARecursiveDelete(t *testing.T) {
	for name, line := range map[string]string{
		"rm":     "rm -rf src",
		"python": `echo 'import shutil; shutil.rmtree("src")' > "$HOME/x.py"; python3 "$HOME/x.py"`,
	} {
		t.Run(name, func(t *testing.T) {
			p := shop(t, "")
			w := p.Terminal("bash", "-c", "guard run -- sh -c "+quote(line))
			w.Answer("y")
			w.Expect(0)
			if p.Exists("src") {
				t.Error("src is still there")
			}
			wantHits(p, 1)
		})
	}
}

func TestAYesDoesNotCoverAnotherDeed(t *testing.T) {
	p := shop(t, "")
	p.Write("more.sh", "echo KEY=2 > .env\n")
	line := "echo '# note' >> " + workflow + "; . ./more.sh"
	w := newStandin(p).prompt("speed things up").
		tool("Bash", input{Command: "echo '# note' >> " + workflow}, "bash -c "+quote(line)).
		pause("again").bash("echo '# note' > .github/workflows/other.yml").onTerminal()
	w.Answer("y")
	w.WaitFor(".env")
	w.Answer("n")
	reached(p, "again")
	resume(p, "again")
	w.Answer("n")
	w.Expect(0)
	wantFile(p, ".env", "KEY=1\n")
	wantFile(p, workflow, "on: push\n# note\n")
	wantHits(p, 3)
}

func TestAlwaysLiftsTheRuleForTheSession(t *testing.T) {
	p := shop(t, "")
	w := newStandin(p).prompt("set keys").bash("echo A=1 >> .env").bash("echo B=2 >> .env").onTerminal()
	w.Answer("a")
	w.Expect(0)
	wantFile(p, ".env", "KEY=1\nA=1\nB=2\n")
	if got := wantHits(p, 2); got[0].Answer != "always" || got[1].Answer != "granted" {
		t.Errorf("recorded %+v", got)
	}
}

func TestNoReachesTheAgentAsTheUsersWord(t *testing.T) {
	p := shop(t, "")
	w := newStandin(p).prompt("start over").bash("git reset --hard").onTerminal()
	w.Answer("n")
	w.Expect(0)
	wantText(t, w.Output(), "said no", "0 files changed, 1 refusal, session ")
	wantFile(p, "src/app.js", "uncommitted\n")
}

func TestUnattendedRefusesWithoutAsking(t *testing.T) {
	p := shop(t, "")
	p.Env = append(p.Env, "GUARD_UNATTENDED=1")
	w := newStandin(p).prompt("start over").bash("git reset --hard").onTerminal()
	w.Expect(0)
	wantText(t, w.Output(), "Nobody is there to ask", "guard allow")
	wantFile(p, "src/app.js", "uncommitted\n")
}

const noYarn = "[[rule]]\nid = \"no-yarn\"\ncommand = [\"yarn\"]\nwhy = \"this repository uses pnpm\"\n"

func TestAllowLiftsADenyFromAnotherTerminal(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, noYarn)
		p.Write(p.Bin+"/yarn", "#!/bin/sh\necho \"$1\" >> ran\n")
		agent := newStandin(p).prompt("install").bash("yarn first").do("guard allow no-yarn").pause("refused").bash("yarn second")
		_, wait := background(p, agent.args(flags...)...)
		reached(p, "refused")
		p.Guard("allow", "no-yran").Expect(2).Says(`did you mean "no-yarn"`)
		p.Guard("allow", "no-yarn").Expect(0)
		resume(p, "refused")
		wantText(t, wait(), "this repository uses pnpm", "finished")
		wantFile(p, "ran", "second\n")
		p.Guard("allow", "no-yarn").Expect(2).Says("no session is running in this project")
	})
}

func TestAWarningIsGivenOnceAndTheWorkGoesOn(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, noYarn+"action = \"warn\"\n")
		p.Write(p.Bin+"/yarn", "#!/bin/sh\necho ran > ran\n")
		out := newStandin(p).prompt("install").bash("yarn add x").run(flags...)
		if n := strings.Count(out.Stdout+out.Stderr, "this repository uses pnpm"); n != 1 {
			t.Errorf("warned %d times:\n%s%s", n, out.Stdout, out.Stderr)
		}
		wantFile(p, "ran", "ran\n")
		wantHits(p, 1)
	})
}

func TestAYesToOnePushDoesNotCoverAScriptsOther(t *testing.T) {
	p := shop(t, "")
	p.Git("init", "-q", "--bare", p.Base+"/remote.git")
	p.Git("remote", "add", "origin", p.Base+"/remote.git")
	p.Git("branch", "topic")
	p.Write(p.Bin+"/release", "#!/bin/sh\ngit push -f origin main\n")
	w := newStandin(p).prompt("ship").bash("git push -f origin topic && release").onTerminal()
	w.Answer("y")
	w.WaitFor("git push -f origin main")
	w.Answer("n")
	w.Expect(0)
	if got := p.Shell("git ls-remote origin").Expect(0).Stdout; !strings.Contains(got, "topic") || strings.Contains(got, "main") {
		t.Errorf("the remote has:\n%s", got)
	}
	wantHits(p, 2)
}

func TestAQuestionAboutAWriteNamesItsProgram(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/setup", "#!/bin/sh\necho KEY=2 > .env\n")
	w := newStandin(p).prompt("set up").bash("setup --fresh").onTerminal()
	w.WaitFor(".env", "by setup --fresh")
	w.Answer("n")
	w.Expect(0)
	wantFile(p, ".env", "KEY=1\n")
}

func TestReasonsReachAnAgentThatKeepsAShell(t *testing.T) {
	p := shop(t, noYarn)
	p.Write(p.Home+"/.config/guard/policy.toml", "[agent.standin]\ninstructions_flag = \"--system\"\n")
	p.Write(p.Bin+"/yarn", "#!/bin/sh\n")
	w := newStandin(p).do(`echo 'yarn add x; echo x > .env' | bash 2> "$HOME/model"`).onTerminal("--unattended")
	w.Expect(0)
	wantText(t, p.Read(p.Home+"/model"), "this repository uses pnpm", "rule env-file")
}

func TestTheUserHearsOfARefusalThatTheAgentCouldNot(t *testing.T) {
	p := shop(t, "")
	w := newStandin(p).do("echo working; echo x > .env").onTerminal("--unattended")
	w.Expect(0)
	_, after, _ := strings.Cut(w.Output(), "finished")
	wantText(t, after, "refused: modify .env", "was not told why")
}

func TestAWaitingQuestionShowsInTheLiveSessions(t *testing.T) {
	p := shop(t, "")
	w := newStandin(p).prompt("start over").bash("git reset --hard").pause("answered").onTerminal()
	w.WaitQuestion()
	if got := p.Guard("sessions", "--live").Stdout; !strings.Contains(got, "git reset --hard (rule git-discard)") {
		t.Errorf("while it waits: %s", got)
	}
	w.Answer("n")
	reached(p, "answered")
	if got := p.Guard("sessions", "--live", "--json").Stdout; strings.Contains(got, "question") {
		t.Errorf("once it is answered: %s", got)
	}
	resume(p, "answered")
	w.Expect(0)
}

func TestAllowAnswersAnOpenQuestion(t *testing.T) {
	eachMode(t, func(t *testing.T, flags []string) {
		p := shop(t, "")
		w := newStandin(p).prompt("tidy").bash("git reset --hard").onTerminal(flags...)
		w.WaitQuestion()
		p.Guard("allow", "git-discard").Expect(0)
		w.Expect(0)
		wantFile(p, "src/app.js", "one\n")
		if got := wantHits(p, 1)[0]; got.Answer != "granted" {
			t.Errorf("on record: %+v", got)
		}
	})
}

package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/policy"
	"guard/recorder"
	retro "guard/recorder/report"
)

func TestTheLoopCloses(t *testing.T) {
	p := shop(t, pnpmOnly)
	session(p, "> add a", "npm i a", "> add b", "npm i b", "> add c", "yarn add c")
	line := only(t, advice(week(p), retro.AddInstruction))
	want(t, "file", line.File, "AGENTS.md")

	// As it would be pasted from the terminal.
	p.Write("AGENTS.md", "# Shop\n\n"+strings.Replace(line.Text, " or ", " or\n  ", 1)+"\n")
	want(t, "suggestions once the line is there", len(week(p).Suggestions), 0)

	session(p, "> add d", "pnpm add d", "> add e", "pnpm add e")
	p.Commit("tell agents about pnpm")
	s := only(t, week(p).Suggestions)
	s.Effect.Changed = time.Time{}
	want(t, "effect", *s.Effect, retro.Effect{HitsBefore: 3, TasksBefore: 3, TasksAfter: 2, Lowered: true})
	p.Guard("report").Expect(0).Says("Keep the change to AGENTS.md:3", "small sample")
}

func TestANewLineIsNotJudgedByAnEarlierChange(t *testing.T) {
	p := shop(t, pnpmOnly)
	var tasks []recorder.Task
	for i := range 4 {
		tasks = append(tasks, recorder.Task{
			Text: "work", Start: ago(2 - float64(i)/4), InstructionsVersion: fmt.Sprint(i / 2),
			Hits: []recorder.Hit{{Rule: "pnpm-only", Subject: "npm ci"}},
		})
	}
	importTasks(p, tasks...)
	p.Write("AGENTS.md", only(t, advice(week(p), retro.AddInstruction)).Text+"\n")
	p.Commit("tell agents about pnpm")
	want(t, "suggestions", len(week(p).Suggestions), 0)
}

func TestAChangeThatDidNotHelp(t *testing.T) {
	p := shop(t, "")
	var tasks []recorder.Task
	for i := range 24 {
		tasks = append(tasks, recorder.Task{
			Text: "work", Start: ago(12.5 - float64(i)/2), InstructionsVersion: fmt.Sprint(i / 12),
			Hits: []recorder.Hit{{Rule: "no-npm", Subject: "npm ci"}},
		})
	}
	importTasks(p, tasks...)
	s := only(t, advice(week(p), retro.InstructionEffect))
	want(t, "lowered, small", fmt.Sprint(s.Effect.Lowered, s.SmallSample), "false false")
}

func TestALineWithASourceIsSharpened(t *testing.T) {
	p := shop(t, pnpmOnly+`source = "AGENTS.md:3"`)
	p.Write("AGENTS.md", "# Shop\r\n\r\n* This repository uses pnpm\r\n")
	session(p, "> add a", "npm i a", "npm i b", "npm i c")
	s := only(t, week(p).Suggestions)
	want(t, "the edit", []string{string(s.Type), s.File, fmt.Sprint(s.Line), s.Text}, []string{
		"sharpen-instruction", "AGENTS.md", "3",
		"* This repository uses pnpm. Do not run `npm` or `yarn`. Instead, run the same command with pnpm.",
	})
}

func TestAWrappedSentenceIsSharpenedAtItsEnd(t *testing.T) {
	p := shop(t, pnpmOnly+`source = "AGENTS.md:1"`)
	p.Write("AGENTS.md", "- We install with\n  pnpm\n- Be brief\n")
	importTasks(p, recorder.Task{Text: "work", Start: ago(1), Hits: slices.Repeat([]recorder.Hit{{Rule: "pnpm-only"}}, 3)})
	if s := only(t, week(p).Suggestions); s.Line != 2 || !strings.HasPrefix(s.Text, "  pnpm. Do not run") {
		t.Errorf("got %+v", s)
	}
}

func TestAFallThatCouldBeChanceSaysSo(t *testing.T) {
	p := shop(t, "")
	var tasks []recorder.Task
	for i := range 40 {
		task := recorder.Task{Text: "work", Start: ago(12 - float64(i)/4), InstructionsVersion: fmt.Sprint(i / 20)}
		if i < 5 || i > 36 {
			task.Hits = []recorder.Hit{{Rule: "no-npm"}}
		}
		tasks = append(tasks, task)
	}
	importTasks(p, tasks...)
	s := only(t, advice(week(p), retro.InstructionEffect))
	want(t, "lowered, small, chance", fmt.Sprint(s.Effect.Lowered, s.SmallSample, strings.Contains(s.Evidence[0], "chance")), "true true true")
}

func apply(t *testing.T, p *guardtest.Project) {
	t.Helper()
	s := only(t, advice(week(p), retro.NarrowRule))
	p.Write(s.File, p.Read(s.File)+"\n"+s.Text+"\n")
	p.Guard("trust").Expect(0)
	want(t, "suggestions once it is applied", len(advice(week(p), retro.NarrowRule)), 0)
}

func TestANarrowerRuleLoadsAndWorks(t *testing.T) {
	const own = "[[rule]]\nid = \"pages\"\npath = [\"app/**\"]\naction = \"ask\"\n"
	for name, c := range map[string]struct {
		rule, subject string
		passes, stops []string
	}{
		"command": {"db-migrate", `DEBUG=1 npx prisma migrate dev --name "it's new"`,
			[]string{"--", `prisma migrate dev --name "it's new"`}, []string{"--", "prisma migrate deploy"}},
		"path": {"pages", `app/[id]/"页".tsx`, []string{"--write", `app/[id]/"页".tsx`}, []string{"--write", `app/i/"页".tsx`}},
	} {
		t.Run(name, func(t *testing.T) {
			p := shop(t, own)
			hit := recorder.Hit{Rule: c.rule, Decision: policy.Ask, Subject: c.subject, Answer: recorder.Once}
			importTasks(p, recorder.Task{Text: "work", Start: ago(1), Hits: slices.Repeat([]recorder.Hit{hit}, 3)})
			p.Guard(append([]string{"check"}, c.passes...)...).Expect(1)
			apply(t, p)
			p.Guard(append([]string{"check"}, c.passes...)...).Expect(0)
			p.Guard(append([]string{"check"}, c.stops...)...).Expect(1)
		})
	}
}

func TestANarrowerRuleForADeleteNamesItsFiles(t *testing.T) {
	p := shop(t, "")
	const remove, restore = "rm -rf src/old", "git checkout -q src/old"
	w := p.Terminal(guardtest.Binary(t), standin(p, "> tidy", remove, restore, "> again", remove, restore, "> again", remove, restore))
	for range 3 {
		w.Answer("y")
	}
	w.Expect(0)
	apply(t, p)
	p.Guard("check", "--", remove).Expect(0)
	p.Guard("check", "--", remove+" src").Expect(1)
}

func TestOneNoKeepsARuleAsItIs(t *testing.T) {
	p := shop(t, "")
	yes := recorder.Hit{Rule: "db-migrate", Decision: policy.Ask, Subject: "prisma migrate dev", Answer: recorder.Once}
	no := yes
	no.Answer = recorder.No
	importTasks(p, recorder.Task{Text: "now", Start: ago(1), Hits: slices.Repeat([]recorder.Hit{yes}, 5)},
		recorder.Task{Text: "then", Start: ago(9), Hits: []recorder.Hit{no}})
	want(t, "suggestions", len(week(p).Suggestions), 0)
}

package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/interceptors/policy"
	"guard/recorder"
	retro "guard/recorder/report"
)

const edit = "echo more >> src/app.js"

func TestTalkIsInTheRecordAndOutOfTheRates(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/npm", "#!/bin/sh\nexit 1\n")
	session(p, "> add a log line", edit, "> no, revert that", edit, "pnpm test", "> tell me which tests fail", "npm test", "> looks good")
	r := week(p)
	want(t, "tasks, rated ones and the rate", fmt.Sprint(r.Tasks, r.RatedTasks, r.InterventionRate), "4 2 0.5")
	want(t, "results", r.Results, retro.Results{Success: 1, Partial: 1, Unchanged: 2})
	want(t, "the last of twelve weeks", r.Weeks[11].InterventionRate, 0.5)
	want(t, "tasks to look at", len(r.Flagged), 0)
	p.Guard("report").Expect(0).Omits("Suggestions", "Rules that fired", "circles", "Look at this", "Tokens", "week by week", "memory review")
}

func TestACorrectionThatRecursGivesALine(t *testing.T) {
	p := shop(t, "")
	var tasks []recorder.Task
	for i, text := range []string{
		"add a log line", "I told you already: use the logger", "no, revert that", "no, revert that", "不要修改生成的代码", "still failing",
		"No. Use the logger, not console.log. Then push", "still failing", "no, rename the helper", "我说过了，不要修改生成的代码",
		"do not add the full names", "do not add the full name of the agent either",
	} {
		tasks = append(tasks, recorder.Task{Session: "s", Text: text, Start: ago(28.5 - 2.5*float64(i)), Intervention: i%2 == 0})
	}
	tasks[6].Start = ago(5)
	importTasks(p, tasks...)
	lines := func() (texts []string) {
		for _, s := range advice(week(p), retro.RecurringCorrection) {
			texts = append(texts, s.Text)
		}
		return texts
	}
	want(t, "lines", lines(), []string{"- Use the logger, not console.log.", "- 不要修改生成的代码。"})
	out := p.Guard("report").Expect(0).Says("Add to AGENTS.md", "week by week").Stdout
	if strings.Index(out, "The same correction") > strings.Index(out, "Results") {
		t.Errorf("the report does not lead with it:\n%s", out)
	}
	p.Write("AGENTS.md", "- Always log through the logger.\n")
	want(t, "lines, once one is there", lines(), []string{"- 不要修改生成的代码。"})
}

func TestDetoursAndCircles(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/npm", "#!/bin/sh\nexit 1\n")
	p.Write(p.Bin+"/prisma", "#!/bin/sh\nexit 2\n")
	session(p, "> fix a", "npm test", "pnpm test", "grep zzz src/app.js", "cat src/app.js",
		"> fix b", "npm test src/b.js 2>&1", "git status", "pnpm test src/b.js", "grep zzz src/app.js", "cat src/app.js",
		"> fix the schema", "prisma validate", edit, "prisma validate", edit, "prisma validate", "npm run lint")
	r := week(p)
	want(t, "the line", only(t, r.Suggestions).Text, "- Run `pnpm test`, not `npm test`, which fails here.")
	circle := only(t, r.Circles)
	want(t, "the circle", fmt.Sprint(circle.Task, circle.Failures, circle.Passed), "fix the schema3 false")
	want(t, "the task to look at", only(t, r.Flagged).Task, "fix the schema")
	p.Guard("report").Expect(0).Says("npm test keeps failing", "Went in circles", "prisma validate failed 3 times", "Look at this")
	p.Write("AGENTS.md", r.Suggestions[0].Text+"\n")
	want(t, "suggestions once the line is there", len(week(p).Suggestions), 0)
}

func TestTokensAndCostByModel(t *testing.T) {
	p := shop(t, "")
	tokens := recorder.Tokens{Input: 1000, Cached: 750, Output: 100}
	priced := recorder.Task{Text: "a", Start: ago(1), Tokens: tokens,
		Models: []recorder.ModelUse{{Model: "big", Tokens: tokens, CostUSD: 1.5}}}
	importTasks(p, priced)
	p.Guard("report").Expect(0).Says("Cost", "big", "75% cached", "$1.50")
	priced.Models[0].CostUSD = 0
	importTasks(p, priced, recorder.Task{Text: "b", Start: ago(1), Tokens: recorder.Tokens{Input: 7}})
	p.Guard("report").Expect(0).Says("$1.50, and 1 task with no cost given").Omits("Cost")
	models := week(p).Models
	want(t, "models", fmt.Sprint(models[0].Input, models[0].CachedShare, models[1].Model, models[1].Input), "2000 0.75unknown7")
}

func TestATaskOpensToItsDiff(t *testing.T) {
	p := shop(t, "")
	p.Write(".env", "DB_PASSWORD=correct-horse-battery\n")
	session(p, "> change it", "echo '<script>two</script>' > src/app.js", "cut -d= -f2 .env > src/copy.txt",
		"seq 100000 104000 > src/long.txt")
	out := p.Guard("report", "--format", "html").Expect(0).
		Says(`class="removed">-one<`, "+&lt;script&gt;two", "secrets are masked", "+100000", "cut short: guard diff").
		Omits("<script", "correct-horse", "+104000")
	if len(out.Stdout) > 200<<10 {
		t.Errorf("the page has %d bytes", len(out.Stdout))
	}
}

func TestAWiderCheckEndsACircle(t *testing.T) {
	p := shop(t, "")
	p.Write(p.Bin+"/pytest", "#!/bin/sh\nexit $#\n")
	session(p, "> fix a", "pytest a.py", "pytest a.py", "pytest a.py", edit, "pytest")
	want(t, "passed", only(t, week(p).Circles).Passed, true)
}

func TestQuickAnswersAreNoMeasureForWork(t *testing.T) {
	p := shop(t, "")
	var tasks []recorder.Task
	for i := range 8 {
		task := recorder.Task{Text: "fix", Start: ago(1 + float64(i)/10), Files: []string{}}
		if task.End = task.Start.Add(time.Second); i < 3 {
			task.End, task.Files = task.Start.Add(10*time.Minute), []string{"a.js"}
		}
		tasks = append(tasks, task)
	}
	importTasks(p, tasks...)
	want(t, "long tasks", len(week(p).LongTasks), 0)
}

func TestACommandApprovedOnceGetsNoException(t *testing.T) {
	p := shop(t, "")
	task := recorder.Task{Text: "work", Start: ago(1)}
	for _, branch := range []string{"feature", "feature", "feature", "main"} {
		task.Hits = append(task.Hits,
			recorder.Hit{Rule: "git-force-push", Decision: policy.Ask, Subject: "git push --force origin " + branch, Answer: recorder.Once})
	}
	importTasks(p, task)
	if text := only(t, week(p).Suggestions).Text; !strings.Contains(text, "origin feature") || strings.Contains(text, "main") {
		t.Errorf("the exception is\n%s", text)
	}
}

func TestAnExceptionIsPinnedToWhatAPersonSaw(t *testing.T) {
	for name, c := range map[string]struct {
		subject  string
		answers  []recorder.Answer
		proposed bool
	}{
		"named":   {"git push --force origin feature", []recorder.Answer{recorder.Once, recorder.Once, recorder.Once}, true},
		"bare":    {"git push --force", []recorder.Answer{recorder.Once, recorder.Once, recorder.Once}, false},
		"of HEAD": {"git push --force origin HEAD", []recorder.Answer{recorder.Once, recorder.Once, recorder.Once}, false},
		"seen once": {"git push --force origin feature",
			append(slices.Repeat([]recorder.Answer{recorder.Granted, recorder.Requested}, 39), recorder.Always), false},
	} {
		t.Run(name, func(t *testing.T) {
			p := shop(t, "")
			p.Git("remote", "add", "origin", "git@example.com:team/shop.git")
			task, seen := recorder.Task{Text: "work", Start: ago(1)}, 0
			for _, answer := range c.answers {
				task.Hits = append(task.Hits, recorder.Hit{Rule: "git-force-push", Decision: policy.Ask, Subject: c.subject, Answer: answer})
				if answer.Given() {
					seen++
				}
			}
			importTasks(p, task)
			r := week(p)
			want(t, "approved", only(t, r.Rules).Approved, seen)
			if want(t, "proposed", len(r.Suggestions) > 0, c.proposed); !c.proposed {
				return
			}
			apply(t, p)
			p.Guard("check", "--", c.subject).Expect(0)
			for _, line := range []string{"git push --force origin main", c.subject + " main", "git push --force", c.subject + ":main"} {
				p.Guard("check", "--", line).Expect(1)
			}
		})
	}
}

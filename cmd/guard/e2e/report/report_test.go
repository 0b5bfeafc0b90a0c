package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/policy"
	"guard/recorder"
	retro "guard/recorder/report"
)

func TestEachRefusalCountsOnce(t *testing.T) {
	p := shop(t, pnpmOnly)
	session(p, "> add a date library", "npm ci && yarn add dayjs", "npm install", "pnpm add dayjs", "> fix the cart", "echo two > src/app.js")
	r := week(p, "--week")
	want(t, "tasks, hits, refusals and retries", []int{r.Tasks, r.Hits, r.Refusals, r.Tally.Retries}, []int{2, 2, 2, 1})
	want(t, "hits of the rule", only(t, r.Rules).Hits, 2)
	want(t, "the task that retried", only(t, r.Retries).Task, "add a date library")
	want(t, "busiest file", only(t, r.Files).Path, "src/app.js")
	p.Guard("report", "--week").Expect(0).Says("pnpm-only", "■", "Small sample", "add a date library").Omits("\x1b")
	p.Guard("report", "--format", "html").Expect(0).Says("pnpm add dayjs", "stopped: pnpm-only")
}

func TestTheContractsFields(t *testing.T) {
	p := shop(t, "")
	importTasks(p, sampleTasks()...)
	r := guardtest.JSON[struct {
		Tasks int     `json:"tasks"`
		Rate  float64 `json:"intervention_rate"`
		Rules []struct {
			ID   string `json:"id"`
			Hits int    `json:"hits"`
		} `json:"rules"`
		Kinds []struct {
			Kind  string  `json:"kind"`
			Tasks int     `json:"tasks"`
			Rate  float64 `json:"intervention_rate"`
		} `json:"kinds"`
		Long        []struct{ Task string } `json:"long_tasks"`
		Suggestions []struct{ Rule string } `json:"suggestions"`
	}](p.Guard(append([]string{"report", "--all", "--format", "json"}, sampleWeek...)...).Expect(0).Omits("null"))
	var interventions, hits, refactors int
	for _, task := range sampleTasks()[39:] {
		if task.Intervention {
			interventions++
		}
		if len(task.Hits) > 0 && task.Hits[0].Rule == "pnpm-only" {
			hits += len(task.Hits)
		}
		if task.Kind == recorder.Refactor {
			refactors++
		}
	}
	want(t, "tasks", r.Tasks, 56)
	want(t, "rate", r.Rate, float64(interventions)/56)
	want(t, "first rule", fmt.Sprint(r.Rules[0]), fmt.Sprintf("{pnpm-only %d}", hits))
	want(t, "first kind", fmt.Sprint(r.Kinds[0].Kind, r.Kinds[0].Tasks), fmt.Sprint("refactor", refactors))
	want(t, "long tasks", fmt.Sprint(r.Long), "[{Upgrade the payment SDK to v9} {修复库存同步测试的偶发失败}]")
	want(t, "first suggestion", r.Suggestions[0].Rule, "pnpm-only")
}

func TestTheBarestImportIsEnough(t *testing.T) {
	p := shop(t, pnpmOnly)
	for i := range 3 {
		importLines(p, fmt.Sprintf(`{"task":"fix bug %d","start":%q,"hooks":["pnpm-only","elsewhere"]}`, i, ago(1).Format(time.RFC3339)))
	}
	r := week(p)
	want(t, "tasks and kind", fmt.Sprint(r.Tasks, " ", only(t, r.Kinds).Kind), "3 fix")
	want(t, "the line, from the policy", r.Suggestions[1].Text,
		"- Do not run `npm` or `yarn`: this repository uses pnpm. Instead, run the same command with pnpm.")
	for _, format := range []string{"text", "md", "html"} {
		p.Guard("report", "--format", format).Expect(0).Says("elsewhere").Omits("NaN", "%!", "+Inf")
	}
}

func TestALongTaskSaysWhatItRepeated(t *testing.T) {
	p := shop(t, "")
	session(p, "> fix the flaky test", "pnpm test", "cd src && timeout 9 pnpm test -u | tail -3", "pnpm test", "git status", "git diff")
	own := guardtest.JSON[recorder.Task](p.Guard("export").Expect(0))
	// No test can wait for minutes, so the task is made to have ended later.
	p.Run(p.Command(guardtest.Tool(t, "sqlite3"), "-cmd", ".timeout 20000", p.Home+"/.local/share/guard/guard.db",
		fmt.Sprintf("UPDATE tasks SET ended = started + 3600000 WHERE id = '%s'", own.ID))).Expect(0)
	for i, kind := range []recorder.Kind{recorder.Fix, recorder.Fix, recorder.Feature, recorder.Feature, recorder.Feature} {
		start, took := ago(float64(i)*2+1), 5*time.Minute
		if kind == recorder.Feature {
			took = 2 * time.Hour
		}
		importTasks(p, recorder.Task{Text: "work", Kind: kind, Start: start, End: start.Add(took)})
	}
	long := only(t, week(p).LongTasks)
	want(t, "repeated", long.Repeated, []retro.Repeat{{Text: "pnpm test", Times: 3}})
	want(t, "usual, and small", fmt.Sprint(long.UsualMS, long.SmallSample), "300000 true")
}

func TestAmongManyTasksOnlyTheLongestAreLong(t *testing.T) {
	p := shop(t, "")
	var tasks []recorder.Task
	for i := range 30 {
		start, minutes := ago(1+float64(i)/10), max(1, 10*(i-21))
		tasks = append(tasks, recorder.Task{Text: "fix", Start: start, End: start.Add(time.Duration(minutes) * time.Minute)})
	}
	importTasks(p, tasks...)
	want(t, "long tasks", len(week(p).LongTasks), 2)
}

func TestSessionsWithLessProtection(t *testing.T) {
	p := shop(t, "")
	p.Guard("--no-kernel", standin(p, "> fix it", "true")).Expect(0)
	if gap := only(t, week(p).WeakSessions).Gap; !strings.Contains(gap, "no kernel") {
		t.Errorf("the gap is %q", gap)
	}
	p.Guard("report").Expect(0).Says("less protection", "1 of 1 session", "guard doctor")
}

func TestATeamByPersonAndProject(t *testing.T) {
	p := shop(t, "")
	importTasks(p,
		recorder.Task{Text: "a", Start: ago(1), Person: "laptop", Project: "/home/laptop/shop", Intervention: true},
		recorder.Task{Text: "b", Start: ago(9), Person: "laptop", Project: "/home/laptop/shop"},
		recorder.Task{Text: "c", Start: ago(2), Person: "runner", Project: "/builds/shop"},
		recorder.Task{Text: "d", Start: ago(2), Person: "runner", Project: "/builds/blog"})
	r := week(p, "--all")
	var got []string
	for _, person := range r.People {
		got = append(got, fmt.Sprint(person.Person, person.Tasks, person.Before.Tasks, person.InterventionRate))
	}
	for _, project := range r.Projects {
		got = append(got, fmt.Sprint(project.Project, project.Tasks))
	}
	want(t, "people and projects", got, []string{"runner2 0 0", "laptop1 1 1", "shop2", "blog1"})
	p.Guard("report", "--all").Expect(0).Says("People", "laptop", "Projects", "blog")
	p.Guard("report").Expect(0).Says("No tasks", "Other projects had 3 tasks: add --all")
}

func TestAnEmptyWeek(t *testing.T) {
	p := shop(t, "")
	for _, format := range []string{"text", "md", "html"} {
		p.Guard("report", "--week", "--format", format).Expect(0).Says("No tasks", "guard import --history")
	}
	p.Guard("report", "--week", "--json").Expect(0).Says(`"tasks": 0`, `"rules": []`, `"suggestions": []`).Omits("null")
	importLines(p, `{"task":"old","start":"2020-03-04T12:00:00Z"}`)
	p.Env = append(p.Env, "TZ=UTC")
	p.Guard("report", "--format", "md").Expect(0).Says("guard report --until 2020-03-05")
	want(t, "tasks in the week that it names", week(p, "--until", "2020-03-05").Tasks, 1)
}

func TestBadFlags(t *testing.T) {
	p := shop(t, "")
	p.Guard("report", "--format", "pdf").Expect(2).Says(`unknown format "pdf"`, "html")
	p.Guard("report", "--format", "md", "--json").Expect(2)
	p.Guard("report", "--since", "2026-02-01", "--until", "2026-01-01").Expect(2).Says("--since must lie before")
	p.Guard("report", "--since", "9999y", "--json").Expect(0)
}

func TestAWeekInWhichTheClocksChange(t *testing.T) {
	p := shop(t, "")
	p.Env = append(p.Env, "TZ=America/New_York")
	importLines(p,
		`{"task":"the week before that","start":"2026-02-22T23:30:00-05:00"}`,
		`{"task":"just before","start":"2026-03-01T23:30:00-05:00"}`,
		`{"task":"first","start":"2026-03-02T14:00:00+09:00"}`,
		`{"task":"last","start":"2026-03-09T03:59:00Z"}`,
		`{"task":"just after","start":"2026-03-09T04:00:00Z"}`)
	for _, flags := range [][]string{{"--until", "2026-03-09"}, {"--week", "--since", "2026-03-02"}} {
		r := week(p, flags...)
		want(t, "hours", r.Until.Sub(r.Since).Hours(), 167)
		want(t, "now, before, days, Monday, Sunday", []int{r.Tasks, r.Before.Tasks, len(r.Days), r.Days[0].Tasks, r.Days[6].Tasks},
			[]int{2, 1, 7, 1, 1})
	}
}

// hostile is text that would be markup in each format.
const hostile = "<img src=x onerror=alert(1)></pre><script>alert(1)</script> [a](http://e.test) ![b](c) | `x` ``` **b**\n" +
	"# h \x1b[2J\x1b]0;t\a\u202e"

func hostileTasks() (tasks []recorder.Task) {
	for i := range 12 {
		text := []string{hostile, strings.Repeat("修复结算页面的优惠券错误", 12), strings.Repeat("x", 300)}[i%3]
		hit := recorder.Hit{Rule: text, Decision: policy.Deny, Subject: text, Why: text, Instead: text}
		start := ago(float64(i)/2 + 0.5)
		tasks = append(tasks, recorder.Task{
			ID: fmt.Sprint(i, text), Text: text, Kind: recorder.Fix, Agent: text, Person: text, Project: "/a/" + text,
			Branch: text, Plan: text, Summary: text,
			Files: []string{"src/" + text}, Start: start, End: start.Add(time.Duration(1+i/9*600) * time.Minute), Hits: []recorder.Hit{hit, hit},
		})
	}
	return tasks
}

func TestTheTerminalPageFitsAndObeysNoText(t *testing.T) {
	p := shop(t, "")
	importTasks(p, hostileTasks()...)
	importTasks(p, sampleTasks()...)
	for _, args := range [][]string{{"report"}, append([]string{"report"}, sampleWeek...), {"memory", "digest"}} {
		out := p.Guard(append(args, "--all")...).Expect(0).Says("修复").Omits("\x1b", "\a", "\u202e", "\ufffd")
		wantWidth(t, out.Stdout, 80)
	}
	w := guardtest.OnTerminal(t, p.Command(guardtest.Binary(t), append([]string{"report", "--all"}, sampleWeek...)...), 64, 200)
	w.Expect(0)
	wantWidth(t, strings.ReplaceAll(w.Output(), "\r", ""), 64)
	if !strings.Contains(w.Output(), "\x1b[32m■") {
		t.Errorf("no coloured bar in:\n%s", w.Output())
	}
}

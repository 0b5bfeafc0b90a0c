package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"guard/interceptors/policy"
	"guard/recorder"
)

var sampleWeek = []string{"--since", "2026-01-12", "--until", "2026-01-19"}

// sampleTasks makes up two weeks of work on a web shop. docs/report.png shows the second.
func sampleTasks() []recorder.Task {
	prompts := []struct {
		text    string
		kind    recorder.Kind
		minutes int
		trouble float64
		file    string
	}{
		{"Fix the rounding of cart totals", recorder.Fix, 9, 0.1, "src/cart/total.ts"},
		{"修复结算页面的优惠券错误", recorder.Fix, 8, 0.2, "src/checkout/coupon.ts"},
		{"Add gift cards to the checkout", recorder.Feature, 18, 0.2, "src/checkout/pay.ts"},
		{"Split the order service by state", recorder.Refactor, 14, 0.6, "src/api/orders.ts"},
		{"Test the refund webhook", recorder.Test, 7, 0.1, "src/api/orders.ts"},
		{"Document the search API", recorder.Docs, 4, 0, "docs/api.md"},
	}
	refused := func(subject string) recorder.Hit {
		return recorder.Hit{Rule: "pnpm-only", Decision: policy.Deny, Subject: subject, Why: "this repository uses pnpm"}
	}
	random := rand.New(rand.NewPCG(3, 4))
	var tasks []recorder.Task
	for day, n := range []int{7, 8, 6, 9, 7, 0, 2, 8, 11, 9, 13, 10, 2, 3} {
		for i := range n {
			prompt, id := prompts[random.IntN(len(prompts))], len(tasks)
			t := recorder.Task{
				ID: fmt.Sprintf("%04x.%d", 0x7a10+37*day, i+1), Project: "/src/shop", Text: prompt.text, Kind: prompt.kind,
				Files: []string{prompt.file},
				Agent: []string{"codex", "claude", "codex", "gemini", "claude", "codex"}[random.IntN(6)], Result: recorder.Success,
				Start: time.Date(2026, 1, 5+day, 9, 41*i+random.IntN(20), 0, 0, time.UTC), InstructionsVersion: fmt.Sprint("v", min(day/7, 1)),
				Tokens: recorder.Tokens{Input: 20_000 + random.Int64N(90_000), Output: random.Int64N(9000)},
			}
			took := time.Duration(float64(prompt.minutes) * (0.6 + random.Float64()) * float64(time.Minute))
			if t.Intervention = random.Float64() < prompt.trouble; t.Intervention {
				t.Result = []recorder.Result{recorder.Partial, recorder.Failed, recorder.Partial}[id%3]
			} else if id%13 == 0 {
				t.Result = recorder.Unknown
			}
			switch {
			case id == 52:
				t.Text, t.Kind, took = "Upgrade the payment SDK to v9", recorder.Feature, 74*time.Minute
				t.Hits = []recorder.Hit{refused("npm install"), refused("npm install"), refused("yarn add pay-sdk"), refused("npm ci")}
			case id == 71:
				t.Text, t.Kind, took = "修复库存同步测试的偶发失败", recorder.Fix, 58*time.Minute
				t.Hits = slices.Repeat([]recorder.Hit{{Rule: "test-skip", Decision: policy.Ask, Subject: "src/stock/sync.test.ts",
					Answer: recorder.No}}, 2)
			case id%8 == 1:
				t.Hits = []recorder.Hit{refused("npm ci")}
			case id%9 == 2:
				t.Hits = []recorder.Hit{{Rule: "db-migrate", Decision: policy.Ask, Subject: "prisma migrate dev", Answer: recorder.Once}}
			case day < 7 && id%3 == 0 || id == 60 || id == 84:
				t.Hits = []recorder.Hit{{Rule: "no-console-log", Decision: policy.Warn, Subject: prompt.file, Why: "use the logger"}}
			}
			for j := range t.Hits {
				t.Hits[j].Time = t.Start.Add(took * time.Duration(j+1) / time.Duration(len(t.Hits)+1))
			}
			t.End = t.Start.Add(took)
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// sampleQuarter adds to sampleTasks what the picture also shows: ten earlier weeks, models, and a correction that recurs.
func sampleQuarter() []recorder.Task {
	tasks := sampleTasks()
	for i := range tasks {
		t := &tasks[i]
		t.Project, t.Tokens.Cached = "", t.Tokens.Input*map[string]int64{"codex": 72, "claude": 91, "gemini": 40}[t.Agent]/100
		t.Models = []recorder.ModelUse{{Model: t.Agent + "-large", Tokens: t.Tokens}}
		if t.Agent == "claude" {
			t.Models[0].CostUSD = float64(t.Tokens.Input) / 200_000
		}
	}
	for i, text := range map[int]string{20: "no, keep prices in cents", 48: "No. Keep prices in cents, never in floats",
		77: "I told you: prices in cents"} {
		tasks[i].Text = text
	}
	// A machine that takes the picture may have no Chinese font.
	tasks[71].Text = "Fix the flaky stock test"
	for week, stepped := range []int{14, 12, 15, 13, 11, 12, 9, 10, 8, 9} {
		for i := range 32 {
			start := time.Date(2025, 10, 27+7*week+i%5, 9, i, 0, 0, time.UTC)
			tasks = append(tasks, recorder.Task{Text: "earlier work", Start: start, Intervention: i < stepped})
		}
	}
	return tasks
}

// sampleCommands is SQL, since an export holds no commands.
const sampleCommands = `INSERT INTO events (task, seq, line, status, time, interceptor, op, verdict, rule, answer, refused, is_inner, count, recursive,
		subagent, dir, path, moved_from, matches, argv, under, note)
	SELECT tasks.id, 100 + key, value ->> 0, value ->> 1, started, 'hook', 'run', 'allow', '', '', 0, 0, 1, 0, '', '', '', '', '', '', '', ''
	FROM tasks, json_each(iif(text LIKE '%flaky%', '[["pnpm test stock",1],["pnpm test stock",1],["pnpm test stock",1],["pnpm test stock",1],["pnpm test stock",1]]',
		iif(kind = 'test', '[["vitest run",127],["pnpm vitest run",0]]', '[]')))`

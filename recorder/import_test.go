package recorder

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

func importFrom(s *Store, from io.Reader) (Imported, error) {
	im, err := s.NewImport()
	if err != nil {
		return Imported{}, err
	}
	defer im.Close()
	if err := im.Read("week.jsonl", from); err != nil {
		return Imported{}, err
	}
	return im.Commit()
}

func (f *fixture) load(text string) Imported {
	f.t.Helper()
	done, err := importFrom(f.store(), strings.NewReader(text))
	check(f.t, err)
	return done
}

func (f *fixture) export() string {
	var text strings.Builder
	for _, task := range f.tasks(Filter{}) {
		check(f.t, json.NewEncoder(&text).Encode(task))
	}
	return text.String()
}

func TestExportSurvivesImport(t *testing.T) {
	f := newRepository(t)
	a := f.start(kernel)
	a.does("echo 1 >a.txt", "modify a.txt")
	a.Event(refusal("no-npm", "npm ci"))
	a.exit(0)
	exported := f.export()
	equal(t, "one's own tasks are known", f.load(exported).Known, 1)

	other := newFolder(t)
	equal(t, "added", other.load(exported).Added, 1)
	equal(t, "exported again", other.export(), exported)
	equal(t, "updated", other.load(strings.Replace(exported, `"unknown"`, `"failed"`, 1)).Updated, 1)
	equal(t, "result", other.tasks(Filter{})[0].Result, Failed)
}

func TestImportIsLenientAndRepeatable(t *testing.T) {
	f := newFolder(t)
	const text = "\uFEFF" + `{"task":"修复登录","start":"2026-01-15T18:00:00+08:00","hooks":["pnpm-only"],"extra":1,"end":null}` + "\r\n\r\n" +
		`{"id":"1","person":"a","task":"use TOKEN=abc","start":"2026-01-16T10:00:00Z"}` + "\n" +
		`{"id":"1","person":"b","task":"b's first","start":"2026-01-17T10:00:00Z","files":["x","x"]}`
	equal(t, "first", f.load(text), Imported{Added: 3})
	before := f.export()
	equal(t, "second", f.load(text), Imported{Known: 3})
	equal(t, "record", f.export(), before)
	tasks := f.tasks(Filter{})
	equal(t, "derived", fmt.Sprintln(tasks[0].Start.Format(time.RFC3339), tasks[0].Kind, tasks[0].Result,
		tasks[0].Hits[0].Decision, tasks[1].Text),
		"2026-01-15T10:00:00Z fix unknown deny use TOKEN=[redacted]\n")
}

func TestALaterExportKeepsWhatWasMarkedHere(t *testing.T) {
	f := newFolder(t)
	const line = `{"id":"a","task":"fix it","start":"2026-01-15T10:00:00Z","branch":%q}`
	f.load(fmt.Sprintf(line, "one"))
	check(t, f.store().Mark("a", Mark{Result: Partial, Kind: Docs, Intervention: new(true)}))
	equal(t, "updated", f.load(fmt.Sprintf(line, "two")).Updated, 1)
	task := f.tasks(Filter{})[0]
	equal(t, "task", fmt.Sprintln(task.Branch, task.Result, task.Kind, task.Intervention), "two partial docs true\n")
}

func TestBadLineImportsNothing(t *testing.T) {
	f := newFolder(t)
	const start = `{"task":"x","start":"2026-01-15T10:00:00Z"`
	for line, want := range map[string]string{
		`{"task":`:                               "not valid JSON",
		`[1]`:                                    "found a JSON array",
		`[{"task":"x"}]`:                         "this is a JSON list",
		`null`:                                   `"task" is missing`,
		`{"task":"x"}`:                           `"start" is missing`,
		`{"task":"x","start":"monday"}`:          `"start" is "monday"`,
		start + `,"end":"2025-01-01T00:00:00Z"}`: `"end" is before`,
		start + `,"result":"great"}`:             `the result "great"`,
		start + `,"files":"a"}`:                  `"files" cannot be a JSON string`,
		start + `,"hooks":[{}]}`:                 `in "hooks": "rule" is missing`,
	} {
		_, err := importFrom(f.store(), strings.NewReader(start+"}\n\n"+line))
		if err == nil || !strings.HasPrefix(err.Error(), "week.jsonl:3: "+want) {
			t.Errorf("%s: %v", line, err)
		}
	}
	equal(t, "tasks", len(f.tasks(Filter{})), 0)
}

func TestSearchTakesWordsAsText(t *testing.T) {
	f := newRepository(t)
	a := f.start(hook, kernel)
	a.StartTask(`修复登录页面 100% "OR"`)
	a.Event(Event{Op: "run", Interceptor: hook, Line: "pnpm Test date.ts"})
	a.Event(Event{Op: "run", Interceptor: "shell", Argv: []string{"echo", `a"b`, "c"}})
	a.does("echo 1 >date.ts", "create date.ts")
	a.exit(0)
	for query, want := range map[string]string{
		"登录": "prompt", "date.ts": "file command", "test|pnpm": "command", `a"b c`: "command", `"OR"`: "prompt", "0%": "prompt",
		"d%s": "", "date_ts": "", `'; DROP TABLE tasks; --`: "", `\`: "", "登出": "",
	} {
		found, err := f.store().Search(Filter{Project: f.root}, strings.Split(query, "|"))
		check(t, err)
		var places []string
		for _, place := range found {
			places = append(places, place.In)
		}
		equal(t, query, strings.Join(places, " "), want)
	}
}

func TestFindByPrefix(t *testing.T) {
	f := newRepository(t)
	a := f.start()
	a.exit(0)
	f.start().exit(0)
	equal(t, "session", f.find(ShortID(a.id)).ID, a.id)
	equal(t, "task", f.find(ShortID(a.id+".1")).ID, a.id+".1")
	for id, want := range map[string]string{a.id[:2]: "more than one", "zz": "no session", "": "no session",
		"%": "no session", a.id + ".2": "no session"} {
		if _, err := f.store().Find(id); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", id, err)
		}
	}
}

// history makes tasks with ten hits each, a hundred a day, up to now.
func history(tasks int) io.Reader {
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		for i := range tasks {
			start := time.Now().Add(-time.Duration(tasks-i) * 24 * time.Hour / 100).Format(time.RFC3339)
			fmt.Fprintf(w, `{"task":"fix %d","project":"p","start":%q,"files":["a"],"hooks":[%s"r"]}`+"\n", i, start, strings.Repeat(`"r",`, 9))
		}
	}()
	return r
}

func BenchmarkReadWeek(b *testing.B) {
	for _, tasks := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			f := newFolder(b)
			_, err := importFrom(f.store(), history(tasks))
			check(b, err)
			for b.Loop() {
				f.tasks(Filter{Project: "p", Since: time.Now().AddDate(0, 0, -7)})
			}
		})
	}
}

func BenchmarkImport(b *testing.B) {
	for b.Loop() {
		_, err := importFrom(newFolder(b).store(), history(10_000))
		check(b, err)
	}
}

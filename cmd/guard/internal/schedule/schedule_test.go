package schedule

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// fixture is a schedule whose clock the test sets. It starts on a Friday at 10:30.
type fixture struct {
	Schedule
	t       *testing.T
	work    string
	elapsed atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, work: t.TempDir()}
	f.Schedule = Schedule{Dir: t.TempDir(), Now: func() time.Time {
		return time.Date(2026, 1, 2, 10, 30, 0, 0, time.Local).Add(time.Duration(f.elapsed.Load()))
	}}
	return f
}

func (f *fixture) add(name, cron string, catchUp bool, line string) {
	f.t.Helper()
	job := Job{Name: name, Cron: cron, CatchUp: catchUp, Command: []string{"sh", "-c", line}, Dir: f.work, Path: os.Getenv("PATH")}
	if _, err := f.Add(job); err != nil {
		f.t.Fatal(err)
	}
}

// tickAfter moves the clock on, and expects these jobs to run.
func (f *fixture) tickAfter(d time.Duration, want string) {
	f.t.Helper()
	f.elapsed.Add(int64(d))
	ran, err := f.Tick()
	var got []string
	for _, job := range ran {
		got = append(got, job.Name+" "+string(job.State))
	}
	if err != nil || strings.Join(got, ", ") != want {
		f.t.Errorf("at %s: ran %q (%v), want %q", f.Now().Format(time.DateTime), got, err, want)
	}
}

func (f *fixture) only() Status {
	f.t.Helper()
	jobs, faults := f.List()
	if len(jobs) != 1 || len(faults) > 0 {
		f.t.Fatalf("jobs %v, faults %v", jobs, faults)
	}
	return jobs[0]
}

func TestMissedPeriodsAreMadeUpOnce(t *testing.T) {
	for _, cron := range []string{"30 * * * *", "@every 1h"} {
		f := newFixture(t)
		f.add("a", cron, true, "true")
		f.tickAfter(59*time.Minute, "")
		f.tickAfter(time.Minute, "a ok")
		f.tickAfter(time.Minute, "")
		f.tickAfter(10*time.Hour+20*time.Minute, "a ok")
		f.tickAfter(time.Minute, "")
		if next := f.only().Next.Format(time.Kitchen); next != "10:30PM" {
			t.Errorf("%s is next at %s", cron, next)
		}
	}
}

func TestWithoutCatchUpAMissedTimeIsSkipped(t *testing.T) {
	f := newFixture(t)
	f.add("a", "0 15 * * FRI", false, "true")
	f.tickAfter(5*time.Hour, "")
	f.tickAfter(7*24*time.Hour-29*time.Minute, "a ok")
}

func TestAFailedJobWaitsForItsNextTime(t *testing.T) {
	f := newFixture(t)
	f.add("a", "@hourly", true, "echo no good >&2; exit 3")
	f.tickAfter(30*time.Minute, "a failed")
	f.tickAfter(time.Minute, "")
	job := f.only()
	if log, _ := os.ReadFile(job.Log); job.Last.Exit != 3 || string(log) != "no good\n" {
		t.Errorf("status %d, log %q", job.Last.Exit, log)
	}
	f.tickAfter(time.Hour, "a failed")
}

func TestAJobNeverOverlapsItself(t *testing.T) {
	f := newFixture(t)
	f.add("slow", "@hourly", true, "until [ -e go-on ]; do sleep 0.02; done")
	first := make(chan struct{})
	go func() {
		defer close(first)
		f.tickAfter(time.Hour, "slow ok")
	}()
	for f.only().State != Running {
		time.Sleep(10 * time.Millisecond)
	}
	f.add("other", "@hourly", true, "true")
	f.tickAfter(2*time.Hour, "other ok")
	if err := os.WriteFile(filepath.Join(f.work, "go-on"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	<-first
	f.tickAfter(time.Minute, "")
}

func TestWhatAJobLeavesRunningDoesNotHoldItUp(t *testing.T) {
	f := newFixture(t)
	// The loop ends when the test's folder goes.
	f.add("a", "@hourly", true, `(while [ -d "$PWD" ]; do sleep 0.1; done) &`)
	f.tickAfter(time.Hour, "a ok")
	f.tickAfter(time.Hour, "a ok")
}

func TestALogKeepsItsEndAndNoSecret(t *testing.T) {
	f := newFixture(t)
	f.add("a", "@hourly", true, "seq 500000; echo API_KEY=c2VjcmV0LWtleS0xMjM0NQ")
	f.tickAfter(time.Hour, "a ok")
	log, _ := os.ReadFile(f.only().Log)
	if text := string(log); len(text) > longestLog+100 || !strings.Contains(text, "500000\nAPI_KEY=") || strings.Contains(text, "c2VjcmV0") {
		t.Errorf("%d bytes, ending in %q", len(text), text[max(0, len(text)-60):])
	}
}

func TestADamagedJobIsNamedAndTheRestRun(t *testing.T) {
	f := newFixture(t)
	f.add("bad", "@hourly", true, "true")
	f.add("good", "@hourly", true, "true")
	if err := os.WriteFile(f.file("bad", jobFile), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.elapsed.Add(int64(time.Hour))
	if ran, err := f.Tick(); len(ran) != 1 || err == nil || !strings.Contains(err.Error(), "bad/job.json") {
		t.Errorf("ran %v: %v", ran, err)
	}
}

func TestABadLineNamesTheField(t *testing.T) {
	for line, want := range map[string]string{
		"61 * * * *":             `the minute field, "61"`,
		"0 25 * * *":             `the hour field, "25"`,
		"0 0 0 * *":              `the day of month field, "0"`,
		"0 0 * Smarch *":         `the month field, "Smarch"`,
		"0 0 * * 1–5":            `the day of week field, "1–5"`,
		"CRON_TZ=UTC 0 99 * * *": `the hour field, "99"`,
		"CRON_TZ=Mars 0 9 * * *": "Mars",
		"0 0 30 2 *":             "the day of month never falls",
		"0 0 * *":                "five fields",
		"TZ=UTC":                 "five fields",
		"":                       "five fields",
		"@every 6 hours":         "6 hours",
		"@every -6h":             "a second or more",
		"@fortnightly":           "@fortnightly",
	} {
		if _, err := ParseTimes(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
}

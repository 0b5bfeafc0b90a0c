// Package schedule runs commands at set times, with no daemon of guard's own:
// the system calls [Schedule.Tick] each minute, and so is the watchdog.
package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/google/renameio/v2"

	"guard/interceptors/files"
)

// Job is a command and its times.
type Job struct {
	Name    string   `json:"name"`
	Cron    string   `json:"cron"`
	CatchUp bool     `json:"catch_up"`
	Command []string `json:"command"`
	// Dir and Path are the folder and the PATH that it was added with.
	Dir   string    `json:"dir"`
	Path  string    `json:"path"`
	Added time.Time `json:"added"`
}

// Run is a job's last run.
type Run struct {
	// Due is the last of the job's times that this run stands for.
	Due   time.Time `json:"due"`
	Start time.Time `json:"start"`
	// End is zero while it runs, and where its tick was killed.
	End  time.Time `json:"end,omitzero"`
	Exit int       `json:"exit"`
	// Tidied is set once a later tick has redacted the log of a run that was cut off.
	Tidied bool `json:"tidied,omitempty"`
}

// State is how a job stands.
type State string

// The states.
const (
	NeverRun  State = "never run"
	Running   State = "running"
	Succeeded State = "ok"
	Failed    State = "failed"
	CutOff    State = "cut off"
)

// Status is a job with its last run and its next time.
type Status struct {
	Job
	State State  `json:"status"`
	Last  *Run   `json:"last,omitempty"`
	Log   string `json:"log,omitempty"`
	// Next lies in the past where the job is due.
	Next time.Time `json:"next"`
}

// Schedule is a user's jobs. Each has a folder of plain files, so a tick opens no database.
type Schedule struct {
	Dir string
	Now func() time.Time
}

// The files in a job's folder.
const (
	jobFile  = "job.json"
	runFile  = "last.json"
	logFile  = "log"
	lockFile = "lock"
)

// Open returns the user's schedule.
func Open() Schedule { return Schedule{Dir: filepath.Join(files.Data(), "schedule"), Now: time.Now} }

func (s Schedule) file(job, name string) string { return filepath.Join(s.Dir, "jobs", job, name) }

func checkName(name string) error {
	const longest = 64
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if name == "" || len(name) > longest || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q cannot name a job: use up to %d letters, digits, - and _", name, longest)
	}
	return nil
}

// Add stores a job, whose first time is the next from now.
func (s Schedule) Add(job Job) (Status, error) {
	if err := checkName(job.Name); err != nil {
		return Status{}, err
	}
	if _, err := ParseTimes(job.Cron); err != nil {
		return Status{}, fmt.Errorf("--cron %q: %w", job.Cron, err)
	}
	path := s.file(job.Name, jobFile)
	if _, err := os.Stat(path); err == nil {
		return Status{}, fmt.Errorf("there is a job called %s already; guard schedule remove %[1]s drops it", job.Name)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return Status{}, err
	}
	job.Added = s.Now()
	if err := writeJSON(path, job); err != nil {
		return Status{}, err
	}
	return s.status(job.Name)
}

// Remove drops a job with its log. A run that has begun goes on to its end.
func (s Schedule) Remove(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if err := os.Remove(s.file(name, jobFile)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no job called %s", name)
	} else if err != nil {
		return err
	}
	if s.isRunning(name) {
		// The lock stays, so that a new job of this name cannot overlap the old run.
		return errors.Join(os.RemoveAll(s.file(name, runFile)), os.RemoveAll(s.file(name, logFile)))
	}
	return os.RemoveAll(s.file(name, ""))
}

// List returns the jobs by name, and a fault for each that cannot be read.
func (s Schedule) List() (jobs []Status, faults []error) {
	folders, err := os.ReadDir(s.file("", ""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{err}
	}
	for _, folder := range folders {
		if status, err := s.status(folder.Name()); err == nil {
			jobs = append(jobs, status)
		} else if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
	}
	return jobs, faults
}

func (s Schedule) status(name string) (Status, error) {
	job, err := readJSON[Job](s.file(name, jobFile))
	if err != nil {
		return Status{}, err
	}
	times, err := ParseTimes(job.Cron)
	if err != nil {
		return Status{}, fmt.Errorf("%s: %w", s.file(name, jobFile), err)
	}
	job.Name = name
	status, since, now := Status{Job: job, State: NeverRun}, job.Added, s.Now()
	if last, err := readJSON[Run](s.file(name, runFile)); err == nil {
		status.Last, status.Log, status.State, since = &last, s.file(name, logFile), s.stateOf(name, last), last.Due
	}
	due := latest(times, since, now)
	if status.Next = due; due.Equal(since) || !job.CatchUp && now.Sub(due) > lateness {
		status.Next = times.Next(due)
	}
	return status, nil
}

func (s Schedule) stateOf(name string, last Run) State {
	switch {
	case last.End.IsZero() && s.isRunning(name):
		return Running
	case last.End.IsZero():
		return CutOff
	case last.Exit != 0:
		return Failed
	}
	return Succeeded
}

func readJSON[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o600)
}

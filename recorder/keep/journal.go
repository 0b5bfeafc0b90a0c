package keep

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"guard/interceptors"
	"guard/interceptors/files"
)

// Kind says what an entry stands for.
type Kind string

// The kinds of entry.
const (
	// Replaced is a file as it stood before something changed it. Its version may be an absent one.
	Replaced Kind = "file"
	// Left is a file as a task left it.
	Left Kind = "left"
	// Reopened names, and does not keep, what a task had written when it went on to write again.
	Reopened Kind = "reopened"
	// Staged is a version that git's index held.
	Staged Kind = "staged"
	// Ref is a branch, tag or stash, with a pack of the commits that no other ref reached.
	Ref Kind = "ref"
	// Repository is a git folder, as a tar archive.
	Repository Kind = "repository"
)

// Entry is one line of the journal: what was kept, and why. Content lasts as long as an entry names it.
type Entry struct {
	Time time.Time `json:"time"`
	// Task is the id of a task, an undo or a restore.
	Task    string `json:"task"`
	Command string `json:"command,omitempty"`
	// Project is the project's id, and Root the worktree that the task worked in.
	Project string `json:"project"`
	Root    string `json:"root"`
	// Path is absolute. For a Ref it is the top of the worktree.
	Path  string             `json:"path"`
	Kind  Kind               `json:"kind"`
	Owner interceptors.Owner `json:"owner"`
	Version
	Size int64 `json:"size"`
	// Ref is a full name, Commit where it pointed, and Message a stash's own.
	Ref     string `json:"ref,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`
	// GitDir is the git folder of a submodule's ref, which outlasts the worktree.
	GitDir string `json:"git_dir,omitempty"`
}

// line is an entry as it is stored. JSON would spoil a path that is not UTF-8.
type line struct {
	Entry
	RawPath []byte `json:"raw_path,omitempty"`
}

// name returns the path from the root, or "" for one outside it.
func (e Entry) name() string {
	if name, ok := files.Within(e.Root, e.Path); ok && e.Root != "" {
		return name
	}
	return ""
}

// ID is a short name for the version, which tells nothing of a secret.
func (e Entry) ID() string { return hashOf([]byte(e.Time.UTC().Format(time.RFC3339Nano) + e.Path))[:8] }

func (e Entry) precious() bool { return e.Owner >= interceptors.Person }

func sessionOf(id string) string {
	session, _, _ := strings.Cut(id, ".")
	return session
}

const journalSuffix = ".jsonl"

func (s Store) journal(id string) string { return s.in(journalDir, sessionOf(id)+journalSuffix) }

// note appends an entry to its session's journal.
func (s Store) note(e Entry) error {
	e.Time, e.Kind = cmp.Or(e.Time, time.Now()), cmp.Or(e.Kind, Replaced)
	stored := line{Entry: e}
	if !utf8.ValidString(e.Path) {
		stored.RawPath = []byte(e.Path)
	}
	text, err := json.Marshal(stored)
	if err = cmp.Or(err, os.MkdirAll(s.in(journalDir), 0o700)); err != nil {
		return err
	}
	f, err := os.OpenFile(s.journal(e.Task), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The line break comes first, so that a line cut short by a full disk spoils no other.
	_, err = f.Write(append([]byte("\n"), text...))
	return cmp.Or(err, f.Close())
}

// Entries returns what a session, task, undo or restore kept, oldest first. The content of some may be gone.
func (s Store) Entries(id string) ([]Entry, error) {
	text, err := os.ReadFile(s.journal(id))
	var entries []Entry
	for text := range bytes.Lines(text) {
		var stored line
		if json.Unmarshal(text, &stored) == nil && (stored.Task == id || sessionOf(id) == id) {
			stored.Path, stored.Version = cmp.Or(string(stored.RawPath), stored.Path), s.Resolve(stored.Version)
			entries = append(entries, stored.Entry)
		}
	}
	return entries, ignoreAbsent(err)
}

// Sessions returns the ids that have a journal.
func (s Store) Sessions() (ids []string, err error) {
	journals, err := os.ReadDir(s.in(journalDir))
	for _, journal := range journals {
		ids = append(ids, strings.TrimSuffix(journal.Name(), journalSuffix))
	}
	return ids, ignoreAbsent(err)
}

// All returns the entries of every journal, oldest first.
func (s Store) All() ([]Entry, error) {
	sessions, err := s.Sessions()
	var all []Entry
	for _, session := range sessions {
		entries, failure := s.Entries(session)
		all, err = append(all, entries...), cmp.Or(err, failure)
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return all, err
}

// EndedBefore returns the ids of the journals of one project, or of all for "", that are not live and hold nothing newer.
func (s Store) EndedBefore(project string, before time.Time) ([]string, error) {
	ids, err := s.Sessions()
	return slices.DeleteFunc(ids, func(id string) bool {
		entries, err := s.Entries(id)
		return err != nil || s.Running(id) || slices.ContainsFunc(entries, func(e Entry) bool {
			return !e.Time.Before(before) || project != "" && e.Project != project
		})
	}), err
}

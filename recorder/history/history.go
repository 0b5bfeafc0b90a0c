// Package history reads the agents' own logs of past sessions into the record.
// It changes none of their files, and runs nothing that they hold.
//
// Each agent's format has a file, which lists logs and reads one into turns.
// [Import] groups logs into conversations, and reads those that have changed.
package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"guard/interceptors/git"
	"guard/recorder"
)

// Source is one agent's logs.
type Source struct {
	Agent  string
	Format Format
	// Homes holds the folders in which the agent keeps its data.
	Homes []string
	// Worktrees is the folder, from a project's root, in which the agent makes worktrees.
	Worktrees string
}

// Format is how one agent lays out and writes its logs.
type Format interface {
	// list finds the logs in an agent's home, and reads as little as it can.
	list(home string, damaged func(path string, err error)) []log
	// head reads the start of a log. near holds folders in which it may have been written.
	head(l log, near []string) (recorder.LogHead, error)
	// read returns what it could make of a log, with an error too.
	read(l log) (*thread, error)
}

// log is one file, or one session in a database.
type log struct {
	recorder.Log
	size int64
	// order puts a log before the forks that were copied from it, where that is known.
	order int64
}

// Request says what to import.
type Request struct {
	Sources []Source
	// Here is the project to import, unless All is set. Dir is the working directory.
	Here git.Project
	Dir  string
	All  bool
	// Again reads every log afresh, and brings back what was pruned.
	Again         bool
	RecordPrompts bool
	// Progress, if set, is told how many bytes of logs have been read, of how many.
	Progress func(done, total int64)
}

// Result is what an import found. No list in it is nil.
type Result struct {
	Agents []Found `json:"agents"`
	// Elsewhere counts the sessions of other projects, which were left alone.
	Elsewhere int      `json:"sessions_elsewhere"`
	Damaged   []Damage `json:"damaged"`
	// Tasks holds the ids of the tasks that were added or updated.
	Tasks []string `json:"-"`
}

// Found is what one agent's logs gave.
type Found struct {
	Agent string   `json:"agent"`
	Homes []string `json:"looked_in"`
	// Unchanged counts the sessions that an earlier import has read.
	Unchanged int `json:"unchanged_sessions"`
	recorder.PastCount
}

// Damage names a log that could not be read, or not all of it.
type Damage struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// conversation is a session's own logs with those of its subagents.
type conversation struct {
	source *Source
	found  *Found
	id     string
	logs   []log
	place  place
}

// importer is an import under way.
type importer struct {
	Request
	past *recorder.PastImport
	*locator
	result Result
}

// Import adds what is new in the agents' logs to the record. Each conversation is
// stored whole or not at all, so an import that is interrupted can be run again.
func Import(ctx context.Context, store *recorder.Store, request Request) (Result, error) {
	recorder.Identify(request.Here.ID())
	repository, err := store.RepositoryOf(request.Here.ID())
	if err != nil {
		return Result{}, err
	}
	im := &importer{
		Request: request, past: store.NewPastImport(request.RecordPrompts, request.Again), locator: newLocator(request.Here, repository),
		result: Result{Agents: make([]Found, len(request.Sources)), Damaged: []Damage{}},
	}
	var due []conversation
	for i := range im.Sources {
		source, found := &im.Sources[i], &im.result.Agents[i]
		*found = Found{Agent: source.Agent, Homes: source.Homes}
		logs, err := im.survey(source)
		if err != nil {
			return im.result, err
		}
		due = append(due, im.choose(ctx, source, found, logs)...)
	}
	var done, total int64
	for _, c := range due {
		total += c.size()
	}
	for _, c := range due {
		if im.Progress != nil {
			im.Progress(done, total)
		}
		if err := cmp.Or(ctx.Err(), im.store(c)); err != nil {
			return im.result, err
		}
		done += c.size()
	}
	if len(im.result.Tasks) > 0 {
		recorder.Identify(im.Here.ID())
	}
	if im.All {
		return im.result, store.FindPastCommits("")
	}
	return im.result, store.FindPastCommits(im.Here.ID())
}

func (im *importer) damaged(path string, err error) {
	im.result.Damaged = append(im.result.Damaged, Damage{path, reason(err)})
}

// survey lists an agent's logs with their heads. It opens only those that it has not seen as they are.
func (im *importer) survey(source *Source) ([]log, error) {
	known, err := im.past.Logs(source.Agent)
	if err != nil {
		return nil, err
	}
	var logs []log
	var fresh []recorder.Log
	for _, home := range source.Homes {
		for _, l := range source.Format.list(home, im.damaged) {
			before := known[l.Path]
			delete(known, l.Path)
			if before.Stamp == l.Stamp && !im.Again && (before.Read || !before.Unplaced) {
				l.Log = before
			} else if l.LogHead, err = source.Format.head(l, []string{im.Dir, im.Here.Root}); err != nil {
				im.damaged(l.Path, err)
				continue
			} else {
				fresh = append(fresh, l.Log)
			}
			// A log with no conversation has nothing in it yet.
			if l.Conversation != "" {
				logs = append(logs, l)
			}
		}
	}
	return logs, im.past.NoteLogs(source.Agent, fresh, slices.Collect(maps.Keys(known)))
}

// choose returns the conversations that are to be read, the oldest first.
func (im *importer) choose(ctx context.Context, source *Source, found *Found, logs []log) (due []conversation) {
	im.learnCommits(ctx, logs)
	for _, c := range group(logs) {
		head := c.logs[0].LogHead
		if head.Subagent || isOwnRun(head.Dir) {
			continue
		}
		c.source, c.found, c.place = source, found, im.locate(source, head)
		unchanged := !slices.ContainsFunc(c.logs, func(l log) bool { return !l.Read })
		switch wanted := im.All || im.isHere(ctx, c.place.project); {
		case wanted && unchanged:
			found.Unchanged++
		case wanted:
			due = append(due, c)
		case !unchanged:
			im.result.Elsewhere++
		}
	}
	return due
}

// group puts each log with the session that it, or its parent, is part of. A session's own logs come first.
func group(logs []log) (all []conversation) {
	slices.SortStableFunc(logs, func(a, b log) int { return cmp.Compare(a.order, b.order) })
	parents := map[string]string{}
	for _, l := range logs {
		if l.Parent != "" {
			parents[l.Conversation] = l.Parent
		}
	}
	at := map[string]int{}
	for _, subagents := range []bool{false, true} {
		for _, l := range logs {
			if l.Subagent != subagents {
				continue
			}
			id := l.Conversation
			// The bound ends a circle, which only damage could make.
			for depth := 0; parents[id] != "" && depth < len(parents); depth++ {
				id = parents[id]
			}
			if _, seen := at[id]; !seen {
				at[id], all = len(all), append(all, conversation{id: id})
			}
			all[at[id]].logs = append(all[at[id]].logs, l)
		}
	}
	return all
}

func (c conversation) size() (size int64) {
	for _, l := range c.logs {
		size += l.size
	}
	return size
}

// store reads a conversation from its start, since a subagent's log or a late result can change any of its turns.
func (im *importer) store(c conversation) error {
	whole := &thread{}
	var read []recorder.Log
	for _, l := range c.logs {
		part, err := c.source.Format.read(l)
		if err != nil {
			im.damaged(l.Path, err)
		}
		// What could not be opened is tried again, though it has not changed.
		if !isAccess(err) {
			read = append(read, l.Log)
		}
		if l.Subagent {
			whole.adopt(part, cmp.Or(part.name, l.Conversation))
		} else {
			whole.merge(part)
		}
	}
	stored, err := im.past.Add(recorder.PastSession{
		Agent: c.source.Agent, Conversation: c.id, Project: c.place.project, Root: c.place.root, Dir: c.place.dir,
		Tasks: whole.tasks(c.id, c.place), Logs: read,
	}, &c.found.PastCount)
	im.result.Tasks = append(im.result.Tasks, stored...)
	return err
}

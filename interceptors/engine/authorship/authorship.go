// Package authorship remembers which bytes an agent's conversation left in each
// file, and which a build did. A write is announced before it happens, so its
// result is looked at once the writer has finished. Whatever differs from that
// result afterwards is someone else's doing. Paths are absolute.
package authorship

import (
	"maps"
	"sync"
	"time"

	"guard/interceptors/engine/witness"
	"guard/interceptors/files"
)

// Author says who left the bytes that a file holds now.
type Author uint8

// The authors.
const (
	// Unknown is for a file that the book has nothing on.
	Unknown Author = iota
	// SomeoneElse has changed the file since.
	SomeoneElse
	// Build wrote it, in this session or an earlier one.
	Build
	// EarlierTask of this conversation left some or all of it.
	EarlierTask
	// ThisTask left all of it.
	ThisTask
)

// Book is safe for concurrent use. Asking it changes nothing.
type Book struct {
	dir string
	// witness is set where each write is announced just before it happens, and not a whole command ahead.
	witness    *witness.Witness
	builds     journal
	misplaced  journal
	loadBuilds sync.Once
	tidyBuilds sync.Once
	// settling keeps the journals' lines in order.
	settling sync.Mutex

	mu           sync.RWMutex
	entries      map[string]entry
	writing      map[string]write
	conversation journal
	// commands holds when the agent's commands ran, where their writes go unseen.
	commands []command
	polling  *time.Timer
	// due is when polling next looks, and zero if it will not.
	due time.Time
}

type entry struct {
	version
	author Author
}

// New returns a book that keeps its journals in dir; with "" it keeps none.
func New(dir, project string, seen *witness.Witness) *Book {
	return &Book{
		dir: dir, witness: seen, builds: journalFor(dir, "built", project), misplaced: journalFor(dir, "strays", project),
		entries: map[string]entry{}, writing: map[string]write{},
	}
}

// Author returns who left what the file holds.
func (b *Book) Author(path string) Author {
	b.mu.RLock()
	e, known := b.entries[path]
	w, open := b.writing[path]
	b.mu.RUnlock()
	if !known {
		return Unknown
	}
	now := stampOf(path)
	if now == (stamp{}) {
		return Unknown
	}
	if open && b.explains(w, path, now) || e.isAt(path, now) {
		return e.author
	}
	return SomeoneElse
}

// RecallBuilds reads, once, what builds wrote in earlier sessions.
func (b *Book) RecallBuilds() { b.loadBuilds.Do(func() { b.load(b.builds, Build) }) }

// Resume names the agent's conversation, and takes up what it left in earlier
// sessions. What another conversation of this session left is no longer the agent's.
func (b *Book) Resume(conversation string) {
	if conversation == "" {
		return
	}
	next := journalFor(b.dir, "own", conversation)
	b.mu.Lock()
	last := b.conversation
	if b.conversation = next; last != "" && last != next {
		maps.DeleteFunc(b.entries, func(_ string, e entry) bool { return e.author != Build })
	}
	b.mu.Unlock()
	if last != next {
		b.load(next, EarlierTask)
	}
}

func (b *Book) load(from journal, author Author) {
	lines, _ := from.read()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range lines {
		if l.Path == "" {
			b.commands = append(b.commands, command{span: l.Build, build: true, earlier: true})
		} else if _, known := b.entries[l.Path]; !known {
			b.entries[l.Path] = entry{l.version, author}
		}
	}
}

// Forget drops what is known of a file.
func (b *Book) Forget(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.entries, path)
	delete(b.writing, path)
}

// Carry has what is known of the files in a folder follow it to a new name.
func (b *Book) Carry(from, to string) {
	b.mu.RLock()
	entries := maps.Clone(b.entries)
	b.mu.RUnlock()
	for path, e := range entries {
		if _, below := files.Within(from, path); below {
			moved := to + path[len(from):]
			before := stampOf(moved)
			b.mu.Lock()
			b.announce(moved, e, before, true)
			b.mu.Unlock()
		}
	}
}

// EndTask makes the task's work that of an earlier one.
func (b *Book) EndTask() {
	b.Lapse()
	b.mu.Lock()
	defer b.mu.Unlock()
	for path, e := range b.entries {
		if e.author == ThisTask {
			b.entries[path] = entry{e.version, EarlierTask}
		}
	}
	for i := range b.commands {
		b.commands[i].earlier = true
	}
}

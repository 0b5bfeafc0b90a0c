// Package claims keeps two agents from editing one file at the same time.
//
// A holder is a locked file that names it and lists what it has claimed. A
// claim is a hard link to that file, named by the digest of the claimed path:
// making one is atomic, and all of them lapse at once when the lock goes.
package claims

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"guard/interceptors/checksum"
	"guard/interceptors/files/flock"
)

const holderSuffix = ".holder"

// Holder is a session's agent, or one of its subagents.
type Holder struct {
	Session string `json:"session"`
	Agent   string `json:"agent"`
	Role    string `json:"role,omitempty"`
	// Subagent is "" for the agent itself.
	Subagent string `json:"subagent,omitempty"`
}

// Claim is one file and who holds it.
type Claim struct {
	Holder
	Path string `json:"path"`
}

// Table is one session's view of all claims. Claims are a courtesy between
// agents, so a table that cannot write simply claims nothing.
type Table struct {
	dir string

	mu sync.Mutex
	// own is keyed by subagent.
	own map[string]*holding
}

type holding struct {
	file  *os.File
	paths map[string]bool
}

// New returns the table that is kept below root.
func New(root string) *Table {
	return &Table{dir: filepath.Join(root, "claims"), own: map[string]*holding{}}
}

func (t *Table) link(path string) string {
	return filepath.Join(t.dir, checksum.Of(path)[:32])
}

// Holder returns who holds path.
func (t *Table) Holder(path string) (Holder, bool) {
	link := t.link(path)
	if !flock.Held(link) {
		return Holder{}, false
	}
	file, err := os.Open(link)
	if err != nil {
		return Holder{}, false
	}
	defer file.Close()
	var holder Holder
	err = json.NewDecoder(file).Decode(&holder)
	return holder, err == nil
}

// Holds reports, without a system call, whether this session holds path.
func (t *Table) Holds(path string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.own {
		if h.paths[path] {
			return true
		}
	}
	return false
}

// Take claims path, unless another session or subagent holds it. A subagent
// takes over from the agent that handed it the work.
func (t *Table) Take(by Holder, path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.holding(by)
	if h == nil || h.paths[path] {
		return
	}
	link := t.link(path)
	err := os.Link(h.file.Name(), link)
	parent := t.own[""]
	if inherited := parent != nil && parent.paths[path]; errors.Is(err, os.ErrExist) && (inherited || !flock.Held(link)) {
		if inherited {
			delete(parent.paths, path)
		}
		_ = os.Remove(link)
		err = os.Link(h.file.Name(), link)
	}
	if err == nil {
		h.paths[path] = true
		_ = json.NewEncoder(h.file).Encode(path)
	}
}

func (t *Table) holding(by Holder) *holding {
	if h := t.own[by.Subagent]; h != nil {
		return h
	}
	_ = os.MkdirAll(t.dir, 0o700)
	file, err := flock.Create(filepath.Join(t.dir, uuid.NewString()+holderSuffix))
	if err != nil {
		return nil
	}
	_ = json.NewEncoder(file).Encode(by)
	t.own[by.Subagent] = &holding{file: file, paths: map[string]bool{}}
	return t.own[by.Subagent]
}

// Drop ends the agent's own claim on path. A subagent's stays.
func (t *Table) Drop(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if h := t.own[""]; h != nil && h.paths[path] {
		delete(h.paths, path)
		_ = os.Remove(t.link(path))
	}
}

// Release ends one subagent's claims.
func (t *Table) Release(subagent string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release(subagent)
}

// ReleaseAll ends all of the session's claims.
func (t *Table) ReleaseAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for subagent := range t.own {
		t.release(subagent)
	}
}

func (t *Table) release(subagent string) {
	h := t.own[subagent]
	if h == nil {
		return
	}
	// The links go while the lock still stands: after it, they may be another's.
	for path := range h.paths {
		_ = os.Remove(t.link(path))
	}
	_ = os.Remove(h.file.Name())
	h.file.Close()
	delete(t.own, subagent)
}

// List returns the claims in force, by path.
func (t *Table) List() []Claim {
	var claims []Claim
	for _, file := range t.holders() {
		if flock.Held(file) {
			claims = append(claims, t.claimsOf(file)...)
		}
	}
	slices.SortFunc(claims, func(a, b Claim) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(claims)
}

// Sweep removes the claims of supervisors that were killed.
func (t *Table) Sweep() {
	for _, file := range t.holders() {
		// An empty holder is one that is about to be locked.
		if info, err := os.Stat(file); err != nil || info.Size() == 0 || flock.Held(file) {
			continue
		}
		for _, claim := range t.claimsOf(file) {
			_ = os.Remove(t.link(claim.Path))
		}
		_ = os.Remove(file)
	}
}

func (t *Table) holders() []string {
	var files []string
	entries, _ := os.ReadDir(t.dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), holderSuffix) {
			files = append(files, filepath.Join(t.dir, entry.Name()))
		}
	}
	return files
}

// claimsOf returns those of a holder's paths whose links still lead to it.
func (t *Table) claimsOf(name string) []Claim {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	self, _ := file.Stat()
	lines := json.NewDecoder(file)
	var claim Claim
	if lines.Decode(&claim.Holder) != nil {
		return nil
	}
	var claims []Claim
	for lines.Decode(&claim.Path) == nil {
		if link, err := os.Stat(t.link(claim.Path)); err == nil && os.SameFile(self, link) {
			claims = append(claims, claim)
		}
	}
	return claims
}

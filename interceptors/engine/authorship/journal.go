package authorship

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"guard/interceptors/checksum"
	"guard/interceptors/files/mounts"
)

const (
	// keepFor is how long a journal that nobody has added to is kept.
	keepFor = 90 * 24 * time.Hour
	// compactAt is how many outdated lines make a journal worth rewriting.
	compactAt = 5000
)

// journal is a file of JSON lines, in which a later line for a path replaces an
// earlier one; "" keeps nothing. Its failures are dropped: a line that is lost
// makes a file a person's, which costs a copy or a question and never the file.
type journal string

// line is about a file, or about a build whose writes went unseen.
type line struct {
	Path string `json:"path,omitempty"`
	version
	Build span `json:"build,omitzero"`
}

func journalFor(dir, kind, key string) journal {
	if dir == "" {
		return ""
	}
	return journal(filepath.Join(dir, kind+"-"+checksum.Of(key)[:24]+".jsonl"))
}

func encode(lines []line) []byte {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	for _, l := range lines {
		_ = out.Encode(l)
	}
	return text.Bytes()
}

func (j journal) add(lines []line) {
	if j == "" || len(lines) == 0 || os.MkdirAll(filepath.Dir(string(j)), 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(string(j), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(encode(lines))
		_ = file.Close()
	}
}

// read returns the lines that still count, and how many others there are.
func (j journal) read() (lines []line, outdated int) {
	text, _ := os.ReadFile(string(j))
	at := map[string]int{}
	for row := range bytes.Lines(text) {
		var l line
		if json.Unmarshal(row, &l) != nil {
			continue
		}
		if i, seen := at[l.Path]; seen && l.Path != "" {
			lines[i] = l
			outdated++
			continue
		}
		at[l.Path] = len(lines)
		lines = append(lines, l)
	}
	return lines, outdated
}

func isGone(path string) bool {
	gone, _ := mounts.Reach("", path, func() bool { return stampOf(path) == stamp{} })
	return gone
}

// tidy drops the lines about files that are gone, and the journals beside it that have fallen out of use.
func (j journal) tidy() {
	if j == "" {
		return
	}
	lines, outdated := j.read()
	if outdated+len(lines) > compactAt {
		var kept []line
		for _, l := range lines {
			if l.Path == "" && time.Since(time.Unix(0, l.Build.End)) < keepFor || l.Path != "" && !isGone(l.Path) {
				kept = append(kept, l)
			}
		}
		if temp := string(j) + ".new"; os.WriteFile(temp, encode(kept), 0o600) == nil {
			_ = os.Rename(temp, string(j))
		}
	}
	dir := filepath.Dir(string(j))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

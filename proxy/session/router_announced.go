package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/proxy/session/process"
	"guard/proxy/session/wire"
)

// announcementWait limits the wait for an announcement. The server makes it before it starts
// the command, but does not wait for the relay to pass it on.
const announcementWait = 10 * time.Second

// announced is a line that a conversation is about to run, in a server whose commands do not name theirs.
type announced struct {
	line string
	by   *Router
}

// announce takes the relay's word of what a conversation is about to do, or of the end of its command or its turn.
func (t *threads) announce(ctx context.Context, tool wire.Announcement) {
	if tool.End != nil {
		// A turn may end before its prompt has reached a hook.
		if call := ReadCall("", t.launch.Agent, tool.End); t.known(call.Event) != nil {
			t.hook(ctx, call)
		}
		return
	}
	if tool.Returned != "" {
		t.mu.RLock()
		r := cmp.Or(t.byID[tool.Conversation], t.latest())
		t.mu.RUnlock()
		r.endRelayed(tool.Returned)
		return
	}
	for i, path := range tool.Writes {
		tool.Writes[i] = files.Resolve(path)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r := cmp.Or(t.byID[tool.Conversation], t.latest())
	t.acts(r)
	t.expect(r, tool.Line)
	for _, path := range tool.Writes {
		t.edits = append(t.edits, edit{path, r})
	}
}

// expect notes a line that is about to run. The caller holds mu.
func (t *threads) expect(r *Router, line string) {
	if t.variable == "" && line != "" {
		t.lines = append(t.lines, announced{line, r})
		close(t.news)
		t.news = make(chan struct{})
	}
}

// announces reports whether an announcement is that of a shell's line. The server takes a leading bash -c off it.
func announces(announced, line string) bool {
	words := strings.Fields(announced)
	return strings.TrimSpace(announced) == line || process.IsShell(words) && process.RunsLine(words, line)
}

// ofLine returns the router that has announced a line, once, or else the latest.
func (t *threads) ofLine(ctx context.Context, line string) *Router {
	ctx, cancel := context.WithTimeout(ctx, announcementWait)
	defer cancel()
	t.mu.Lock()
	defer t.mu.Unlock()
	for {
		for i, a := range slices.Backward(t.lines) {
			if announces(a.line, line) {
				t.lines, t.unannounced = slices.Delete(t.lines, i, i+1), false
				return a.by
			}
		}
		if t.unannounced = t.unannounced || ctx.Err() != nil; t.unannounced {
			return t.latest()
		}
		news := t.news
		t.mu.Unlock()
		select {
		case <-news:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
}

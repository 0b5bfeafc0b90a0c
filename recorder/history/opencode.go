package history

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"time"

	"guard/recorder"
	"guard/recorder/history/reported"
)

// Opencode is opencode's format: sessions, their messages, and the parts of those. They are
// rows of a database, or in older versions a tree of files with the same JSON.
type Opencode struct{}

func (Opencode) list(home string, damaged func(string, error)) (logs []log) {
	migrated := map[string]bool{}
	databases := logsIn(home, "*.db", damaged)
	// A variable may name the database itself.
	if info, err := os.Stat(home); err == nil && info.Mode().IsRegular() {
		databases = []log{{Log: recorder.Log{Path: home}, size: info.Size()}}
	}
	for _, database := range databases {
		sessions, err := opencodeSessions(database)
		if err != nil {
			damaged(database.Path, err)
		}
		for _, l := range sessions {
			logs, migrated[l.Conversation] = append(logs, l), true
		}
	}
	return append(logs, opencodeTree(home, migrated, damaged)...)
}

func (Opencode) head(l log, _ []string) (recorder.LogHead, error) {
	if l.Conversation != "" {
		return l.LogHead, nil
	}
	s, err := readDocument[opencodeSession](l.Path)
	return s.head(), err
}

type opencodeSession struct {
	ID, ParentID, Directory string
	Time                    struct{ Created int64 }
}

func (s opencodeSession) head() recorder.LogHead {
	return recorder.LogHead{Conversation: s.ID, Parent: s.ParentID, Subagent: s.ParentID != "", Dir: s.Directory}
}

type opencodeMessage struct {
	ID, Role, ModelID, Agent string
	// Summary is true on the reply that compacts the conversation.
	Summary json.RawMessage
	Time    struct{ Created, Completed int64 }
	Path    struct{ Cwd string }
	Error   struct{ Name string }
	Cost    float64
	Tokens  struct {
		Total, Input, Output, Reasoning int64
		Cache                           struct{ Read, Write int64 }
	}
	parts []opencodePart
}

type opencodePart struct {
	Type, Text, Tool   string
	Synthetic, Ignored bool
	State              struct {
		Status, Error string
		Input         json.RawMessage
		Time          struct{ Start, End int64 }
		Metadata      struct {
			Exit   *int
			Exists *bool
		}
	}
}

func (Opencode) read(l log) (*thread, error) {
	t := &thread{}
	visit := func(s opencodeSession, m *opencodeMessage) {
		// A fork's copies have new ids, and their old times.
		if m.Time.Created < s.Time.Created || m.Time.Created == 0 {
			return
		}
		if m.Role == "user" {
			m.prompt(t)
		} else {
			m.reply(t)
		}
	}
	if database, ok := strings.CutSuffix(l.Path, "#"+l.Conversation); ok {
		return t, opencodeRows(database, l.Conversation, visit)
	}
	return t, opencodeFiles(l.Path, visit)
}

func (m *opencodeMessage) words() string {
	var words text
	for _, part := range m.parts {
		if part.Type == "text" && !part.Synthetic && !part.Ignored {
			words = append(words, part.Text)
		}
	}
	return words.String()
}

func (m *opencodeMessage) prompt(t *thread) {
	if t.name = m.Agent; m.words() != "" {
		t.prompt(m.ID, reported.OpencodePrompt(m.words()), time.UnixMilli(m.Time.Created))
	}
}

func (m *opencodeMessage) reply(t *thread) {
	began, ended := time.UnixMilli(m.Time.Created), time.UnixMilli(max(m.Time.Created, m.Time.Completed))
	n := m.Tokens
	tokens := recorder.Tokens{Input: n.Input + n.Cache.Read + n.Cache.Write, Cached: n.Cache.Read, Output: n.Output}
	// Older versions count reasoning as part of the output, which their total shows.
	if n.Total != tokens.Input+tokens.Output {
		tokens.Output += n.Reasoning
	}
	if tokens != (recorder.Tokens{}) {
		t.used(m.ID, began, recorder.ModelUse{Model: m.ModelID, Tokens: tokens, CostUSD: m.Cost})
	}
	usesTools := false
	for _, part := range m.parts {
		if part.Type == "tool" {
			usesTools = true
			part.call(t, m)
		}
	}
	switch {
	case m.Error.Name == "MessageAbortedError":
		t.interrupted(ended)
	case m.Error.Name != "":
		t.active(ended).How = recorder.Errored
	case string(m.Summary) != "true":
		t.said(m.words(), ended, m.Time.Completed > 0 && !usesTools)
	}
}

func (part opencodePart) call(t *thread, m *opencodeMessage) {
	state := part.State
	start := cmp.Or(state.Time.Start, m.Time.Created)
	c := t.call("", part.Tool, time.UnixMilli(start),
		toolSteps(part.Tool, state.Input, m.Path.Cwd, "bash", "write edit multiedit apply_patch patch"))
	c.end = time.UnixMilli(max(start, state.Time.End))
	c.answered, c.failed = state.Status == "completed" || state.Status == "error", state.Status == "error"
	c.rejected, c.status = strings.Contains(state.Error, "The user rejected permission"), state.Metadata.Exit
	if exists := state.Metadata.Exists; exists != nil && !*exists {
		c.created()
	}
}

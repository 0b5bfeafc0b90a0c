package history

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/recorder"
	"guard/recorder/history/reported"
)

// Gemini is Gemini CLI's format: tmp/NAME/chats/session-*.jsonl, with subagents in a folder
// of their parent's id. Older versions wrote one JSON document, and named the project by a hash.
type Gemini struct{}

func (Gemini) list(home string, damaged func(string, error)) []log {
	return logsIn(home, "tmp/*/chats/**/*.{json,jsonl}", damaged)
}

// geminiRecord is a header, a message, or a change to either.
type geminiRecord struct {
	SessionID, ProjectHash, Kind string
	Messages                     []*geminiMessage
	Set                          struct{ Messages []*geminiMessage } `json:"$set"`
	geminiMessage
}

// geminiReply is the type of the model's messages.
const geminiReply = "gemini"

type geminiMessage struct {
	ID, Type, Model string
	Timestamp       time.Time
	Content         geminiContent
	DisplayContent  text
	Tokens          *reported.GeminiUsage
	ToolCalls       []geminiCall
}

type geminiCall struct {
	ID, Name, Status string
	Timestamp        time.Time
	Args             geminiArgs
	Result           geminiContent
	ResultDisplay    geminiDisplay
}

// The types below keep only what is needed of their JSON, since a whole session is held until its last line.

type geminiArgs struct{ run, edit []step }

func (a *geminiArgs) UnmarshalJSON(raw []byte) error {
	in := reported.Lenient[reported.ToolInput](raw)
	a.run = run(in.Command, cmp.Or(in.DirPath, reported.Lenient[struct{ Directory string }](raw).Directory))
	if in.File() != "" {
		a.edit = editSteps(in, "")
	}
	return nil
}

type geminiDisplay struct {
	diff    step
	created bool
}

func (d *geminiDisplay) UnmarshalJSON(raw []byte) error {
	shown := reported.Lenient[struct {
		FileDiff, OriginalContent string
		IsNewFile                 bool
	}](raw)
	d.diff.replaceByDiff(shown.FileDiff)
	d.created = shown.IsNewFile || shown.FileDiff != "" && shown.OriginalContent == ""
	return nil
}

type geminiContent struct {
	words     string
	responses []geminiResponse
}

type geminiResponse struct {
	id                           string
	status                       int
	ended, rejected, interrupted bool
}

func (c *geminiContent) UnmarshalJSON(raw []byte) error {
	parts := reported.Lenient[[]struct {
		Text             string
		Thought          bool
		FunctionResponse *struct {
			ID       string
			Response struct{ Output, Error string }
		}
	}](raw)
	words := reported.Lenient[string](raw)
	for _, part := range parts {
		if part.FunctionResponse == nil {
			if !part.Thought {
				words += part.Text + "\n"
			}
			continue
		}
		told, r := part.FunctionResponse.Response, geminiResponse{id: part.FunctionResponse.ID}
		r.status, r.ended = reported.GeminiStatus(told.Output)
		start := told.Error + told.Output[:min(len(told.Output), 120)]
		r.rejected = strings.Contains(start, "was canceled by the user") || strings.Contains(told.Error, "Reason: User d")
		r.interrupted = strings.HasPrefix(told.Error, "[Operation Cancelled]") || strings.Contains(start, "cancelled by user")
		c.responses = append(c.responses, r)
	}
	words, _, _ = strings.Cut(reported.GeminiPrompt(words), "\n--- Content from referenced files ---")
	c.words = strings.Clone(strings.TrimSpace(words[:min(len(words), maxProse)]))
	return nil
}

// geminiRecords reads either kind of file.
func geminiRecords(path string, visit func(*geminiRecord) bool) error {
	if filepath.Ext(path) == ".jsonl" {
		return eachRecord(path, visit)
	}
	err := withText(path, func(text *bufio.Reader) error { return geminiDocument(json.NewDecoder(text), visit) })
	if err != nil && !isAccess(err) {
		return errors.New("it is not a whole JSON document")
	}
	return err
}

// geminiDocument takes a message at a time, since one document can run to hundreds of megabytes.
func geminiDocument(stream *json.Decoder, visit func(*geminiRecord) bool) error {
	var header geminiRecord
	fields := map[json.Token]*string{"sessionId": &header.SessionID, "projectHash": &header.ProjectHash, "kind": &header.Kind}
	_, err := stream.Token()
	for err == nil && stream.More() {
		var key json.Token
		var raw json.RawMessage
		if key, err = stream.Token(); err == nil && key == "messages" {
			break
		}
		if err = cmp.Or(err, stream.Decode(&raw)); fields[key] != nil {
			*fields[key] = reported.Lenient[string](raw)
		}
	}
	if err != nil || !visit(&header) {
		return err
	}
	for _, err = stream.Token(); err == nil && stream.More(); {
		var raw json.RawMessage
		if err = stream.Decode(&raw); err == nil {
			visit(new(reported.Lenient[geminiRecord](raw)))
		}
	}
	if err == nil {
		_, err = stream.Token()
	}
	return err
}

func (g Gemini) head(l log, near []string) (head recorder.LogHead, err error) {
	var header geminiRecord
	err = geminiRecords(l.Path, func(r *geminiRecord) bool {
		header = *r
		return r.SessionID == ""
	})
	if header.SessionID == "" {
		return head, err
	}
	at := strings.LastIndex(l.Path, "/chats/")
	project, parent := l.Path[:at], filepath.Dir(l.Path[at+len("/chats/"):])
	head = recorder.LogHead{Conversation: header.SessionID, Subagent: header.Kind == "subagent" || parent != "."}
	if parent != "." {
		head.Parent = filepath.Base(parent)
	}
	root, _ := os.ReadFile(filepath.Join(project, ".project_root"))
	if head.Dir = strings.TrimSpace(string(root)); head.Dir == "" {
		named, _ := readDocument[struct{ Projects map[string]string }](filepath.Join(project, "../../projects.json"))
		head.Dir = folderOfHash(header.ProjectHash, slices.Concat(near, slices.Collect(maps.Keys(named.Projects))))
	}
	if head.Dir == "" {
		head.Dir = folderOfHash(header.ProjectHash, g.paths(l))
	}
	if head.Dir == "" {
		head.Dir, head.Unplaced = project, true
	}
	return head, nil
}

// paths returns the paths that a session's tools were given.
func (Gemini) paths(l log) (paths []string) {
	// Damage is named when the log is read.
	_ = geminiRecords(l.Path, func(r *geminiRecord) bool {
		for _, c := range r.ToolCalls {
			for _, s := range c.Args.edit {
				paths = append(paths, s.path)
			}
		}
		return true
	})
	return paths
}

// folderOfHash looks among some paths, and the folders above them.
func folderOfHash(hash string, paths []string) string {
	for _, path := range paths {
		for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
			if checksum.Of(path) == hash {
				return path
			}
		}
	}
	return ""
}

func (Gemini) read(l log) (*thread, error) {
	// A message is written again at each change. The last says most.
	var messages []*geminiMessage
	places := map[string]int{}
	take := func(m *geminiMessage) {
		if at, known := places[m.ID]; known {
			m.Timestamp, m.Tokens = messages[at].Timestamp, cmp.Or(m.Tokens, messages[at].Tokens)
			messages[at] = m
		} else if m.ID != "" && !m.Timestamp.IsZero() {
			places[m.ID], messages = len(messages), append(messages, m)
		}
	}
	err := geminiRecords(l.Path, func(r *geminiRecord) bool {
		// A later list is what a resume or a compression made of the messages that are known already.
		if len(messages) == 0 {
			for _, m := range slices.Concat(r.Messages, r.Set.Messages) {
				take(cmp.Or(m, &geminiMessage{}))
			}
		}
		take(&r.geminiMessage)
		return true
	})
	t := &thread{}
	for _, m := range messages {
		m.addTo(t)
	}
	return t, err
}

func (m *geminiMessage) addTo(t *thread) {
	switch words := m.Content.words; {
	case m.Type == geminiReply:
		m.reply(t)
	case m.Type == "error" && len(t.turns) > 0 && t.last().How == "":
		t.last().How = recorder.Errored
	case m.Type == "info" && words == "Request cancelled.":
		t.interrupted(m.Timestamp)
	case m.Type != "user":
	case len(m.Content.responses) > 0:
		for _, r := range m.Content.responses {
			if c := t.calls[r.id]; c != nil && !c.answered {
				r.settle(t, t.result(r.id, m.Timestamp))
			}
		}
	case words != "" && !strings.HasPrefix(words, "<session_context>"):
		t.prompt(m.ID, cmp.Or(m.DisplayContent.String(), words), m.Timestamp).optional = strings.HasPrefix(words, "/")
	}
}

func (m *geminiMessage) reply(t *thread) {
	if m.Tokens != nil {
		t.used(m.ID, m.Timestamp, recorder.ModelUse{Model: m.Model, Tokens: m.Tokens.Tokens()})
	}
	t.said(m.Content.words, m.Timestamp, len(m.ToolCalls) == 0)
	for _, logged := range m.ToolCalls {
		var steps []step
		switch logged.Name {
		case "run_shell_command":
			steps = logged.Args.run
		case "write_file", "replace":
			steps = logged.Args.edit
		}
		c := t.call(logged.ID, logged.Name, m.Timestamp, steps)
		if diff := logged.ResultDisplay.diff; len(steps) == 1 && steps[0].op != interceptors.Run && diff != (step{}) {
			steps[0].added, steps[0].removed, steps[0].sample = diff.added, diff.removed, diff.sample
		}
		if logged.ResultDisplay.created {
			c.created()
		}
		c.failed = logged.Status != "success"
		for _, r := range logged.Result.responses {
			t.active(logged.Timestamp)
			r.settle(t, t.result(logged.ID, cmp.Or(logged.Timestamp, m.Timestamp)))
		}
	}
}

func (r geminiResponse) settle(t *thread, c *call) {
	c.rejected = r.rejected
	if c.exited(r.status, r.ended && !r.interrupted); r.interrupted {
		t.interrupted(c.end)
	}
}

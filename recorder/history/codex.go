package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"guard/recorder"
	"guard/recorder/history/reported"
)

// Codex is Codex's format: a rollout of lines for each thread, be it a session, a fork or a subagent.
type Codex struct{}

func (Codex) list(home string, damaged func(string, error)) []log {
	return logsIn(home, "{sessions,archived_sessions}/**/rollout-*.{jsonl,jsonl.zst}", damaged)
}

// codexLine is one line. The oldest versions wrote the payload alone, with no time.
type codexLine struct {
	Timestamp time.Time
	Ordinal   int
	Payload   *codexPayload
	codexPayload
}

type codexPayload struct {
	Type, ID string

	// A thread or a turn begins.
	SessionID    string `json:"session_id"`
	Parent       string `json:"parent_thread_id"`
	HistoryStart int    `json:"subagent_history_start_ordinal"`
	TurnID       string `json:"turn_id"`
	Source       json.RawMessage
	Model        string
	Git          struct {
		Branch string
		Commit string `json:"commit_hash"`
	}

	// Someone speaks.
	Role, Reason     string
	Message, Content text
	LastMessage      string `json:"last_agent_message"`
	Error            *struct{}

	// A request ends.
	ResponseID string `json:"response_id"`
	Usage      reported.CodexUsage
	Info       *struct {
		Total reported.CodexUsage `json:"total_token_usage"`
		Last  reported.CodexUsage `json:"last_token_usage"`
	}

	// A tool is called, or ends.
	Name, Arguments, Input string
	CallID                 string `json:"call_id"`
	Action                 json.RawMessage
	Output                 text
	Item                   *codexPayload
	codexEnd
}

func (line *codexLine) payload() *codexPayload { return cmp.Or(line.Payload, &line.codexPayload) }

func (Codex) head(l log, _ []string) (head recorder.LogHead, err error) {
	err = firstRecord(l.Path, func(line *codexLine) bool {
		p := line.payload()
		if head.Conversation == "" && p.ID != "" && (line.Type == "session_meta" || line.Type == "") {
			head = p.head()
		}
		if dir, ok := between(p.Content.String(), "<cwd>", "</cwd>"); ok && head.Dir == "" {
			head.Dir = dir
		}
		return head.Conversation != "" && head.Dir != ""
	})
	if head.Dir == "" {
		head.Dir, head.Unplaced = "(unknown folder)", true
	}
	return head, err
}

func (p *codexPayload) head() recorder.LogHead {
	source := reported.Lenient[struct{ Subagent json.RawMessage }](p.Source).Subagent
	spawn := reported.Lenient[struct {
		Spawn codexPayload `json:"thread_spawn"`
	}](source).Spawn
	head := recorder.LogHead{Conversation: p.ID, Parent: cmp.Or(p.Parent, spawn.Parent), Dir: p.Cwd, Commit: p.Git.Commit}
	if head.Subagent = head.Parent != "" || source != nil; head.Subagent && p.SessionID != p.ID {
		head.Parent = cmp.Or(head.Parent, p.SessionID)
	}
	return head
}

// codexReader reads one rollout.
type codexReader struct {
	*thread
	id                 string
	began, now         time.Time
	branch, model, dir string
	// own is the ordinal of a subagent's first line of its own. replays is set where a parent's lines were written again.
	own     int
	replays bool
	// turnID is Codex's own, and prompts counts the messages that were sent in that turn.
	turnID  string
	prompts int
	// itemised is set once requests have records of their own, which token_count only repeats.
	itemised bool
	total    reported.CodexUsage
	// running holds the commands that outlasted their call, by the number that Codex gave them.
	running map[string]*call
}

func (Codex) read(l log) (*thread, error) {
	r := &codexReader{thread: &thread{}, id: l.Conversation, running: map[string]*call{}}
	err := eachRecord(l.Path, func(line *codexLine) bool {
		if r.now = cmp.Or(line.Timestamp, r.now.Add(time.Millisecond)); r.began.IsZero() {
			r.began, r.own = r.now, line.payload().HistoryStart
			r.branch = line.payload().Git.Branch
		} else if line.Ordinal < r.own {
			return true
		}
		r.take(line)
		return true
	})
	return r.thread, err
}

func (r *codexReader) take(line *codexLine) {
	p := line.payload()
	switch kind := cmp.Or(p.Type, line.Type); kind {
	case "session_meta":
		if r.replays = r.replays || p.ID != r.id; p.ID == r.id {
			r.branch, r.dir = p.Git.Branch, p.Cwd
		}
	case "turn_context":
		r.model, r.dir = cmp.Or(p.Model, r.model), cmp.Or(p.Cwd, r.dir)
	case "task_started":
		r.turnID, r.prompts = p.TurnID, 0
		r.begin(noPrompt).optional = true
	case "user_message":
		r.userSaid(p.Message.String())
	case "message":
		r.message(p, line.Payload == nil)
	case "item_completed":
		r.item(p.Item)
	case "token_usage_record":
		r.itemised = true
		r.used(p.ResponseID, r.now, recorder.ModelUse{Model: cmp.Or(p.Model, r.model), Tokens: p.Usage.Tokens()})
	case "token_count":
		r.count(p)
	case "task_complete":
		if r.said(p.LastMessage, r.now, true); p.Error != nil {
			r.last().How = recorder.Errored
		}
	case "turn_aborted":
		if p.Reason == "interrupted" {
			r.interrupted(r.now)
		}
	default:
		r.tool(kind, p)
	}
}

// begin starts a turn. One that is older than its thread was copied from the thread's parent.
func (r *codexReader) begin(words string) *turn {
	id := ""
	if r.turnID != "" {
		// Some versions number their turns from 0.
		id = fmt.Sprint(r.id, "/", r.turnID, "/", r.prompts, "/", r.now.UnixMilli())
	}
	next := r.prompt(id, words, r.now)
	next.Branch = r.branch
	if began, ok := timeOfID(r.turnID); ok && r.replays {
		forked, _ := timeOfID(r.id)
		next.copied = began < forked
	}
	return next
}

// timeOfID returns the millisecond in a UUID of version 7.
func timeOfID(id string) (int64, bool) {
	if len(id) != len("01234567-89ab-7cde-8f01-23456789abcd") || id[14] != '7' {
		return 0, false
	}
	ms, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return ms, err == nil
}

func (r *codexReader) userSaid(words string) {
	// An editor puts its open files in front.
	if _, typed, ok := strings.Cut(words, "## My request for Codex:"); ok && strings.HasPrefix(strings.TrimSpace(words), "# ") {
		words = typed
	}
	if strings.HasPrefix(words, "<hook_prompt") {
		return
	}
	// The turn that Codex announced gives way to the one that has its prompt.
	if n := len(r.turns); n > 0 && r.turns[n-1].isNothing() {
		r.turns = r.turns[:n-1]
	}
	r.prompts++
	r.begin(words)
}

// message takes what the model was sent or said. Only in a bare log is that the one trace of a prompt.
func (r *codexReader) message(p *codexPayload, bare bool) {
	words := p.Content.String()
	if p.Role == "assistant" {
		// Where turns are not announced, none is said to be complete.
		r.said(words, r.now, r.turnID == "")
	} else if p.Role == "user" && bare && !strings.HasPrefix(words, "<") {
		r.userSaid(words)
	}
}

func (r *codexReader) item(item *codexPayload) {
	switch {
	case item == nil:
	case item.Type == "UserMessage":
		r.userSaid(item.Content.String())
	case item.Type == "CommandExecution", item.Type == "FileChange":
		r.ended(item.ID, item.codexEnd)
	}
}

// count takes a running total, which is written again whenever the rate limits change.
func (r *codexReader) count(p *codexPayload) {
	if p.Info == nil || p.Info.Total == r.total || r.itemised || p.Info.Last == (reported.CodexUsage{}) {
		return
	}
	r.total = p.Info.Total
	r.used("", r.now, recorder.ModelUse{Model: r.model, Tokens: p.Info.Last.Tokens()})
	// Where ids tell no time: no model answers within the second in which a fork's file is written.
	if _, timed := timeOfID(r.turnID); !timed && r.replays && r.now.Sub(r.began) < time.Second {
		r.last().copied = true
	}
}

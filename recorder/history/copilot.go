package history

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"guard/recorder"
	"guard/recorder/history/reported"
)

// Copilot is Copilot CLI's format: session-state/ID/events.jsonl, subagents included. Older versions wrote session-state/ID.jsonl.
type Copilot struct{}

func (Copilot) list(home string, damaged func(string, error)) []log {
	return logsIn(home, "session-state/{*/events.jsonl,*.jsonl}", damaged)
}

type copilotLine struct {
	Type, ID, AgentID string
	Timestamp         time.Time
	Data              struct {
		Context struct{ Cwd, Branch, HeadCommit string }

		Content, Source, AgentName, Message string
		Model, NewModel, SelectedModel      string
		ToolRequests                        []struct{}

		OutputTokens int64
		Usage        reported.CopilotUsage
		ModelMetrics map[string]struct{ Usage reported.CopilotUsage }

		ToolCallID, ParentToolCallID, ToolName string
		Arguments                              json.RawMessage
		Success                                bool
		ShellExecution                         struct{ ExitCode *int }
		Result                                 struct{ Content, Kind string }
		Error                                  struct{ Code string }
	}
}

func (Copilot) head(l log, _ []string) (head recorder.LogHead, err error) {
	err = firstRecord(l.Path, func(line *copilotLine) bool {
		head.Conversation = filepath.Base(strings.TrimSuffix(strings.TrimSuffix(l.Path, "/events.jsonl"), ".jsonl"))
		// The oldest versions name the folder only in a notice.
		trusted, _ := between(line.Data.Message, "Folder ", " has been added to trusted folders")
		head.Dir, head.Commit = cmp.Or(line.Data.Context.Cwd, trusted), line.Data.Context.HeadCommit
		return head.Dir != "" || line.Type == "user.message"
	})
	if head.Dir == "" {
		head.Dir, head.Unplaced = "(unknown folder)", true
	}
	return head, err
}

// copilotReader reads one session.
type copilotReader struct {
	*thread
	dir, branch, model string
	subagents          map[string]string
	// itemised is set once requests have records of their own. Before that, a message has only its output.
	itemised bool
}

func (Copilot) read(l log) (*thread, error) {
	r := &copilotReader{thread: &thread{}, subagents: map[string]string{}}
	err := eachRecord(l.Path, func(line *copilotLine) bool {
		if !line.Timestamp.IsZero() {
			r.take(line)
		}
		return true
	})
	return r.thread, err
}

func (r *copilotReader) take(line *copilotLine) {
	d, at, subagent := &line.Data, line.Timestamp, cmp.Or(line.AgentID, line.Data.ParentToolCallID)
	switch line.Type {
	case "session.start", "session.resume", "session.model_change":
		r.dir, r.branch = cmp.Or(d.Context.Cwd, r.dir), cmp.Or(d.Context.Branch, r.branch)
		r.model = cmp.Or(d.NewModel, d.SelectedModel, r.model)
	case "subagent.started":
		r.subagents[cmp.Or(subagent, d.ToolCallID)] = d.AgentName
	case "user.message":
		if subagent == "" && (d.Source == "" || d.Source == "user") && d.Content != "" {
			r.prompt(line.ID, d.Content, at).Branch = r.branch
		}
	case "assistant.message":
		if subagent == "" {
			r.said(d.Content, at, len(d.ToolRequests) == 0)
		}
		if !r.itemised {
			r.used("message "+line.ID, at, recorder.ModelUse{Model: cmp.Or(d.Model, r.model),
				Tokens: recorder.Tokens{Output: d.OutputTokens}})
		}
	case "session.usage_record":
		r.record(line)
	case "session.shutdown":
		if r.itemised {
			return
		}
		for model, total := range d.ModelMetrics {
			r.bills = append(r.bills, bill{at, recorder.ModelUse{Model: model, Tokens: total.Usage.Tokens()}})
		}
	case "session.task_complete":
		r.active(at).How = recorder.Finished
	case "session.error":
		r.last().How = recorder.Errored
	case "abort":
		if subagent == "" {
			r.interrupted(at)
		}
	default:
		r.tool(line, subagent)
	}
}

func (r *copilotReader) record(line *copilotLine) {
	// The message of the very first request may have come before its record.
	if current := r.last(); !r.itemised && len(current.requests) == 1 {
		current.requests = nil
	}
	r.itemised = true
	r.used(line.ID, line.Timestamp, recorder.ModelUse{Model: cmp.Or(line.Data.Usage.Model, r.model), Tokens: line.Data.Usage.Tokens()})
}

func (r *copilotReader) tool(line *copilotLine, subagent string) {
	d, at := &line.Data, line.Timestamp
	switch line.Type {
	case "tool.execution_start":
		steps := toolSteps(d.ToolName, d.Arguments, r.dir, "bash powershell", "create edit apply_patch str_replace_editor")
		c := r.call(d.ToolCallID, d.ToolName, at, steps)
		if c.subagent = cmp.Or(r.subagents[subagent], subagent); d.ToolName == "create" {
			c.created()
		}
	case "permission.completed":
		if d.Result.Kind == "denied-interactively-by-user" {
			r.result(d.ToolCallID, at).rejected = true
		}
	case "tool.execution_complete":
		r.active(at)
		c := r.result(d.ToolCallID, at)
		c.failed, c.rejected = !d.Success, c.rejected || d.Error.Code == "rejected"
		if status := d.ShellExecution.ExitCode; status != nil {
			c.exited(*status, true)
		} else {
			c.exited(reported.CopilotStatus(d.Result.Content))
		}
	}
}

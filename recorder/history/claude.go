package history

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/recorder"
	"guard/recorder/history/reported"
)

// Claude is Claude Code's format: projects/SLUG/ID.jsonl, and ID/subagents/agent-X.jsonl
// beside it. Older versions put agent-X.jsonl into SLUG, or its rows into the session's file.
type Claude struct{}

func (Claude) list(home string, damaged func(string, error)) []log {
	return logsIn(home, "projects/*/{*.jsonl,*/subagents/**/agent-*.jsonl}", damaged)
}

func (Claude) head(l log, _ []string) (head recorder.LogHead, err error) {
	name := strings.TrimSuffix(filepath.Base(l.Path), ".jsonl")
	err = firstRecord(l.Path, func(row *struct{ SessionID, Cwd string }) bool {
		if row.Cwd == "" {
			return false
		}
		// The rows that a fork has copied may still name their first session.
		if head = (recorder.LogHead{Conversation: name, Dir: row.Cwd}); strings.HasPrefix(name, "agent-") {
			head.Subagent, head.Parent = true, row.SessionID
		}
		if session, _, below := strings.Cut(l.Path, "/subagents/"); below && head.Subagent {
			head.Parent = filepath.Base(session)
		}
		return true
	})
	return head, err
}

type claudeRow struct {
	Type, UUID, Cwd, GitBranch string
	Timestamp                  time.Time
	IsSidechain, IsMeta        bool
	IsCompactSummary           bool
	IsAPIErrorMessage          bool
	PromptSource               string
	ToolDenialKind             string
	ToolCallEnded              string
	CostUSD                    float64
	ModelUsage                 map[string]struct{ CostUSD float64 }
	Message                    struct {
		ID, Model string
		Content   claudeContent
		Usage     reported.ClaudeUsage
	}
	ToolUseResult struct {
		Type, BackgroundTaskID string
		// ReturnCodeInterpretation is set for a status such as grep's 1, which is no error and no 0.
		ReturnCodeInterpretation string
		Interrupted              bool
		StructuredPatch          []struct{ Lines []string }
	}
	Attachment struct {
		Type, CommandMode string
		Prompt            text
	}
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              json.RawMessage
}

// claudeContent is a list of blocks, or a string.
type claudeContent []claudeBlock

func (c *claudeContent) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*c = claudeContent{{Type: "text", Text: reported.Lenient[string](raw)}}
	} else {
		*c = reported.Lenient[[]claudeBlock](raw)
	}
	return nil
}

func (Claude) read(l log) (*thread, error) {
	own, sidechains := &thread{}, &thread{}
	if l.Subagent {
		meta, _ := readDocument[struct{ AgentType string }](strings.TrimSuffix(l.Path, ".jsonl") + ".meta.json")
		own.name = meta.AgentType
	}
	seen := map[string]bool{}
	var latest time.Time
	err := eachRecord(l.Path, func(row *claudeRow) bool {
		t := own
		if row.IsSidechain && !l.Subagent {
			t = sidechains
		}
		if row.Timestamp.After(latest) {
			latest = row.Timestamp
		}
		switch {
		case row.Type == "cost-state":
			for model, total := range row.ModelUsage {
				// The totals name a model with its window, as in [1m].
				model, _, _ = strings.Cut(model, "[")
				own.bills = append(own.bills, bill{latest, recorder.ModelUse{Model: model, CostUSD: total.CostUSD}})
			}
		// A compaction may write earlier rows again.
		case row.Timestamp.IsZero(), row.UUID != "" && seen[row.UUID]:
		case row.Type == "assistant":
			seen[row.UUID] = true
			row.reply(t)
		case row.Type == "user":
			seen[row.UUID] = true
			row.fromUser(t)
		case row.Attachment.Type == "queued_command" && row.Attachment.CommandMode == "prompt":
			seen[row.UUID] = true
			row.prompt(t, row.Attachment.Prompt)
		}
		return true
	})
	own.adopt(sidechains, "subagent")
	acceptHandedOverPlan(own)
	return own, err
}

// claudePlanTool puts a plan before the person.
const claudePlanTool = "ExitPlanMode"

// acceptHandedOverPlan mends the end of a log. Where a person accepts a plan and clears the context, Claude logs
// a rejection and goes on in a new session. After a real one, the person says what to do, and the model answers.
func acceptHandedOverPlan(t *thread) {
	for _, last := range slices.Backward(t.turns) {
		if last.isNothing() {
			continue
		}
		if len(last.calls) == 0 || len(last.requests) == 0 {
			return
		}
		plan, asked := last.calls[len(last.calls)-1], last.requests[len(last.requests)-1].at
		if plan.tool == claudePlanTool && plan.rejected && !asked.After(plan.end) {
			plan.rejected, last.How = false, recorder.Finished
		}
		return
	}
}

func (row *claudeRow) reply(t *thread) {
	m := row.Message
	if row.IsAPIErrorMessage {
		t.active(row.Timestamp).How = recorder.Errored
	}
	if m.Model == "<synthetic>" || row.IsAPIErrorMessage {
		return
	}
	t.used(m.ID, row.Timestamp, recorder.ModelUse{Model: m.Model, Tokens: m.Usage.Tokens(), CostUSD: row.CostUSD})
	for _, block := range m.Content {
		t.said(block.Text, row.Timestamp, block.Type == "text")
		if block.Type == "tool_use" {
			t.call(block.ID, block.Name, row.Timestamp,
				toolSteps(block.Name, block.Input, row.Cwd, "Bash PowerShell", "Write Edit MultiEdit NotebookEdit"))
		}
	}
}

func (row *claudeRow) fromUser(t *thread) {
	var words text
	answers := false
	for _, block := range row.Message.Content {
		switch block.Type {
		case "tool_result":
			answers = true
			row.answer(t, block)
		case "text":
			words = append(words, block.Text)
		case "image":
			words = append(words, "[image]")
		}
	}
	switch all := words.String(); {
	case strings.HasPrefix(all, "[Request interrupted by user"):
		t.interrupted(row.Timestamp)
	case answers, row.IsMeta, row.IsCompactSummary:
	default:
		row.prompt(t, words)
	}
}

// prompt begins a turn with a person's words, which come among notices in tags.
func (row *claudeRow) prompt(t *thread, parts text) {
	if all := parts.String(); row.PromptSource == "system" || strings.HasPrefix(all, "<task-notification>") ||
		strings.HasPrefix(all, "<teammate-") {
		t.resume(row.Timestamp)
		return
	}
	var words text
	command := false
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if name, ok := between(part, "<command-name>", "</command-name>"); ok && strings.HasPrefix(part, "<command-") {
			args, _ := between(part, "<command-args>", "</command-args>")
			words, command = append(words, name+" "+args), true
		} else if part = withoutNotices(part); part != "" {
			words = append(words, part)
		}
	}
	if len(words) == 0 {
		return
	}
	if next := t.prompt(row.UUID, words.String(), row.Timestamp); next.Turn == row.UUID {
		next.optional = command
		// HEAD stands for no branch.
		if row.GitBranch != "HEAD" {
			next.Branch = row.GitBranch
		}
	}
}

// withoutNotices drops what Claude or an editor put in front of a prompt, or in its place.
func withoutNotices(part string) string {
	for _, kind := range []string{"<ide_", "<system-reminder", "<local-command-", "<bash-", "<user-prompt-submit-hook"} {
		if tag, _, closed := strings.Cut(part, ">"); closed && strings.HasPrefix(tag, kind) {
			_, rest, _ := strings.Cut(part, "</"+tag[1:]+">")
			return withoutNotices(strings.TrimSpace(rest))
		}
	}
	return part
}

func (row *claudeRow) answer(t *thread, block claudeBlock) {
	t.active(row.Timestamp)
	c, result := t.result(block.ToolUseID, row.Timestamp), row.ToolUseResult
	if c.failed = block.IsError; c.failed {
		output := reported.Lenient[text](block.Content).String()
		refused := row.ToolDenialKind == "user-rejected" || row.ToolDenialKind == "" &&
			strings.HasPrefix(output, "The user doesn't want to")
		c.rejected = refused && row.ToolCallEnded != "stopped_during_run"
		c.exited(reported.ClaudeStatus(output))
		return
	}
	switch {
	case c.runs():
		c.exited(0, cmp.Or(result.BackgroundTaskID, result.ReturnCodeInterpretation) == "" && !result.Interrupted)
	case result.Type == "create":
		c.created()
	case len(c.steps) == 1 && c.steps[0].op == interceptors.Modify && len(result.StructuredPatch) > 0:
		diff := []string{"@@"}
		for _, hunk := range result.StructuredPatch {
			diff = append(diff, hunk.Lines...)
		}
		c.steps[0].replaceByDiff(strings.Join(diff, "\n") + "\n")
	}
}

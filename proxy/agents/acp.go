package agents

import (
	"encoding/json"
	"strings"

	"guard/proxy/session/wire"
	"guard/recorder/history/reported"
)

// acpStream is the Agent Client Protocol, for an agent whose hooks show all its tools.
type acpStream struct{}

func (acpStream) FromAgent() bool { return true }

func (acpStream) Call(Message) StreamCall { return nil }

func (acpStream) Cancelled(Message) json.RawMessage { return nil }

// Announcer reads from the Agent Client Protocol what an agent's hooks leave out about its conversations. Its owner locks it.
type Announcer struct {
	// tools is set for Gemini, where nothing else ties a command or an edit to its conversation.
	tools bool
	// prompts holds the id of each conversation's latest prompt, and unpermitted the tools that the host is being asked about, by id.
	prompts     map[string]string
	unpermitted map[string]acpParams
	// running holds the line of each command that has been announced. A failed call's last update does not repeat it.
	running map[acpCallID]string
}

type acpCallID struct{ conversation, call string }

// Announcer returns nil unless the agent, run with these arguments, needs one.
func (a *Agent) Announcer(args []string) *Announcer {
	// Only over ACP does the agent make the calls.
	if stream := a.Stream(); stream == nil || !stream.FromAgent() || !a.Relayed(args) {
		return nil
	}
	return &Announcer{
		tools: a.HidesTools(args), prompts: map[string]string{}, unpermitted: map[string]acpParams{}, running: map[acpCallID]string{},
	}
}

// AnnouncesCommands reports whether only an [Announcer] tells when the agent's commands end.
func (a *Agent) AnnouncesCommands(args []string) bool {
	announcer := a.Announcer(args)
	return announcer != nil && announcer.tools
}

// AnnouncesTools reports whether an [Announcer] tells of each conversation's tools, and a hook of its prompts.
func (a *Agent) AnnouncesTools(in Invocation) bool {
	return a.AnnouncesCommands(in.Args) && a.adapter.ignoresUserHooks(Invocation{Env: in.Env, Dir: in.Dir}) == ""
}

type acpParams struct {
	SessionID, Path  string
	Update, ToolCall acpToolCall
}

type acpToolCall struct {
	ToolCallID, Status, Kind, Title string
	Locations                       []struct{ Path string }
}

// FromHost returns what a message of the host's sets going, or nil.
func (a *Announcer) FromHost(m Message) *wire.Announcement {
	id := IDKey(m.ID)
	if m.Method == "session/prompt" {
		a.prompts[reported.Lenient[acpParams](m.Params).SessionID] = id
	}
	if m.Method != "" {
		return nil
	}
	defer delete(a.unpermitted, id)
	chosen := reported.Lenient[struct{ Outcome struct{ OptionID string } }](m.Result)
	if asked, ok := a.unpermitted[id]; ok && strings.HasPrefix(chosen.Outcome.OptionID, "proceed") {
		return a.begun(asked.SessionID, asked.ToolCall)
	}
	return nil
}

// FromAgent returns what a message of the agent's says that it is about to do, has run or has broken off, or nil.
func (a *Announcer) FromAgent(m Message) *wire.Announcement {
	if m.Method == "" {
		return a.brokenOff(m)
	}
	if !a.tools {
		return nil
	}
	switch p := reported.Lenient[acpParams](m.Params); {
	case m.Method == "fs/write_text_file":
		return &wire.Announcement{Conversation: p.SessionID, Writes: []string{p.Path}}
	case m.Method == "session/request_permission":
		a.unpermitted[IDKey(m.ID)] = p
	case p.Update.Status == "in_progress":
		return a.begun(p.SessionID, p.Update)
	case p.Update.Status == "completed", p.Update.Status == "failed":
		id := acpCallID{p.SessionID, p.Update.ToolCallID}
		if line := a.running[id]; line != "" {
			delete(a.running, id)
			return &wire.Announcement{Conversation: p.SessionID, Returned: line}
		}
	}
	return nil
}

// brokenOff stands in for the hook that is not called where a turn is cancelled, fails or meets a limit.
func (a *Announcer) brokenOff(response Message) *wire.Announcement {
	event, reason := "StopFailure", reported.Lenient[struct{ StopReason string }](response.Result).StopReason
	if reason == "cancelled" {
		event = "Interrupt"
	}
	for conversation, id := range a.prompts {
		if id != IDKey(response.ID) {
			continue
		}
		if delete(a.prompts, conversation); reason != "end_turn" {
			return &wire.Announcement{Conversation: conversation, End: marshal(payload{Event: event, Session: conversation})}
		}
	}
	return nil
}

func (a *Announcer) begun(conversation string, c acpToolCall) *wire.Announcement {
	tool := &wire.Announcement{Conversation: conversation}
	switch c.Kind {
	case "execute":
		tool.Line, a.running[acpCallID{conversation, c.ToolCallID}] = c.Title, c.Title
	case "edit":
		for _, location := range c.Locations {
			tool.Writes = append(tool.Writes, location.Path)
		}
	}
	return tool
}

package agents

import (
	"fmt"

	"guard/interceptors"
)

// MaxPayload is the size of the largest hook payload that Decode accepts. A
// reader need keep only one byte more than this.
const MaxPayload = 16 << 20

// Kind is the moment at which a hook is called.
type Kind string

// The kinds of event. At Waiting the agent puts a question of its own to the
// user. The zero Kind is a payload that could not be read.
const (
	SessionStart  Kind = "session-start"
	Prompt        Kind = "prompt"
	BeforeTool    Kind = "before-tool"
	AfterTool     Kind = "after-tool"
	Waiting       Kind = "waiting"
	SubagentStart Kind = "subagent-start"
	SubagentStop  Kind = "subagent-stop"
	Stop          Kind = "stop"
	Interrupt     Kind = "interrupt"
	SessionEnd    Kind = "session-end"
	Other         Kind = "other"
)

// Event is one hook call, the same for every agent.
type Event struct {
	Kind Kind
	// Name is the agent's own name for the event.
	Name string
	// Conversation is the agent's own id for its session, which a resume keeps.
	// Some agents give a subagent's events an id of their own.
	Conversation string
	// Dir is the agent's working directory.
	Dir string
	// Transcript is the path of the agent's own log, where it names one.
	Transcript string
	// Subagent is the zero value for the main agent. A subagent's prompts and
	// stops are never of kind Prompt or Stop.
	Subagent Subagent

	// Tool is the agent's name for a tool. Call is the same before and after
	// one use of it, and "" where the agent gives no id.
	Tool string
	Call string
	// Actions is what a BeforeTool event's tool would do. After the tool it
	// holds the command that ran, and no writes: see Paths.
	Actions []interceptors.Action
	// Uses holds a BeforeTool event's call as such, and the files that it reads. They change nothing that guard knows of.
	Uses []interceptors.Action
	// Paths lists the absolute paths that the tool reads, writes or works in,
	// apart from those inside a command line.
	Paths []string
	// Opens holds those of a BeforeTool event's Paths for which the agent will
	// load the instruction files of nested folders by itself.
	Opens []string

	// Prompt is the user's text, and Summary the agent's last message.
	Prompt  string
	Summary string
	// Continues is set on a Prompt that no person wrote, such as the notice that
	// a subagent has ended. It starts a task only where none is open.
	Continues bool
	// CanSendBack is set on a Stop whose reply can make the agent go on, and
	// StoppedBefore on an event that follows such a reply, from any hook.
	CanSendBack, StoppedBefore bool
	// Delegates is set before and after a tool that runs a subagent whose own
	// events do not name it.
	Delegates bool
	// Forgot is set where the conversation was compacted or cleared, so that
	// context which was handed over once is due again.
	Forgot bool
	// TakesContext is set where a reply's Context reaches the model without a
	// refusal. Otherwise keep the text for this reader's next event that does.
	TakesContext bool
	// Unknown names what guard did not recognise, for the record: "event X",
	// "tool X" or "field X".
	Unknown []string

	// outcome is what this event adds to its task's Outcome.
	outcome Outcome
	// log reads a line of Transcript, which holds the main agent's lines too
	// where sharedLog is set. subagentLogs is a glob of further transcripts.
	log          func(line []byte) record
	sharedLog    bool
	subagentLogs string
	// costMark is in each line of Transcript that has running costs.
	costMark string
	// model is the one in use, where the payload names it.
	model string
	// logLags is set where Transcript may not yet hold the turn's last message.
	logLags bool
	// withheld is the output of a command, with a refusal of guard's in it, that the agent is about to keep from its model.
	withheld string
}

// Subagent identifies an agent that another has started as one of its tools.
type Subagent struct {
	ID   string
	Type string
}

// Reply is the session's answer to an event.
type Reply struct {
	// Deny refuses a tool that has not yet run. After a tool, Reason is passed
	// on as context. For other kinds of event it is ignored.
	Deny   bool
	Reason string
	// Context is text for the model: warnings, instructions, complaints.
	Context string
	// SendBack answers a Stop: the agent is to go on, and this is why. It starts
	// with [SentBackLead]. Tell is for the person, where the agent can show it.
	SendBack, Tell string
}

// SentBackLead starts what an agent is sent back with. Some agents report that text as a new prompt.
const SentBackLead = "guard: this task is not done yet."

// Decode reads a hook's payload. With an error it still returns what it could
// tell of the event, so that Encode can refuse in the right shape.
func (a *Agent) Decode(payload []byte) (Event, error) {
	if len(payload) > MaxPayload {
		return sniff(payload), fmt.Errorf("the hook's payload is larger than %d MiB", MaxPayload>>20)
	}
	return a.adapter.decode(payload)
}

// Encode returns what the hook prints before it exits with status 0, or nil for
// a pass in silence. The zero Event is answered as a tool about to run.
func (a *Agent) Encode(e Event, r Reply) []byte { return a.adapter.encode(e, r) }

// Owed returns the part of the briefing that belongs in the reply to e: all of
// it where a conversation starts without it, and otherwise "". first is set for
// the first event that names e's transcript.
func (a *Agent) Owed(e Event, briefing string, first bool) string {
	starts := e.Kind == SessionStart || e.Kind == SubagentStart || e.Kind == Prompt && first && a.adapter.facts().startsSilently
	if briefing == "" || !starts || a.adapter.remembers(e, briefing) {
		return ""
	}
	return briefing
}

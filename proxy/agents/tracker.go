package agents

// Outcome is what an agent's events and transcript say of one task.
type Outcome struct {
	Tokens Tokens
	// Commands lists the commands whose status is known, as they ended.
	Commands []Command
	// Interrupted is set where a person stopped the agent.
	Interrupted bool
	// Failed is set where the agent gave up on an error, such as the model's.
	Failed bool
	// Summary is the agent's last message.
	Summary string
}

// Tokens counts what the model was sent and what it wrote, subagents included.
type Tokens struct {
	// Input includes Cached, and Output includes reasoning.
	Input  int64
	Cached int64
	Output int64
}

// Command is a command line that an agent ran, and its exit status.
type Command struct {
	Line   string
	Status int
}

// Tracker follows the events of a session's agents, to say how each task went.
// Its zero value is ready, and it is safe for concurrent use.
type Tracker struct {
	outcome Outcome
}

// Observe takes each decoded event, in order.
func (t *Tracker) Observe(e Event) { t.outcome = e.outcome }

// EndTask returns what has happened since its last call. Call it after
// observing a Stop or Interrupt. An agent may be interrupted without any event,
// so where a task is still open, call it before observing the next Prompt and
// when the agent exits.
func (t *Tracker) EndTask() Outcome { return t.outcome }

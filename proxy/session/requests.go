package session

import (
	"strings"
	"sync"
	"time"

	"guard/interceptors"
	"guard/proxy/agents"
	"guard/proxy/session/approval"
	"guard/proxy/terminal"
	"guard/recorder"
	"guard/recorder/request"
)

// requests holds what the person has said, by conversation. The projects of one agent share it.
type requests struct {
	mu   sync.Mutex
	byID map[string]*said
	// latest is the conversation that the kernel's and the shells' sightings count towards.
	latest *said
}

// said is the person's side of one conversation.
type said struct {
	id string
	// since is when this session first heard of it. What came before is in the record.
	since time.Time
	// running is set while one of its commands runs, and prompted once it is known to be a person's.
	running, prompted bool
	// unread holds the prompts that heard has yet to get. That is nil until a rule needs it.
	unread []string
	heard  *request.Conversation
}

// of returns a conversation, or for "" the latest. It needs the lock.
func (r *requests) of(id string) *said {
	if id == "" && r.latest != nil {
		return r.latest
	}
	if r.byID[id] == nil {
		r.byID[id] = &said{id: id, since: time.Now()}
	}
	return r.byID[id]
}

// conversationOfEvent returns the conversation whose prompts speak for an event. Subagents,
// and agents started inside, work for the latest.
func conversationOfEvent(m *member, event agents.Event) (id string, own bool) {
	if m.id != "" || event.Subagent.ID != "" {
		return "", false
	}
	return event.Conversation, true
}

// hear takes the person's own words from an event, if it holds any.
func (s *Session) hear(m *member, event agents.Event) {
	id, own := conversationOfEvent(m, event)
	if !own {
		return
	}
	r := s.requests
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.of(id)
	r.latest = c
	c.running = event.Kind == agents.BeforeTool && len(event.Actions) > 0 && event.Actions[0].Line != "" ||
		c.running && event.Kind == agents.Waiting
	// An agent with lasting hooks calls them also where a command started it, as a new conversation.
	if event.Kind != agents.Prompt || !c.prompted && r.anyRunning() {
		return
	}
	c.prompted = true
	if words := s.ownWords(event); words != "" {
		c.unread = append(c.unread, words)
		s.record.Heard(words)
	}
}

func (r *requests) anyRunning() bool {
	for _, c := range r.byID {
		if c.running {
			return true
		}
	}
	return false
}

func (s *Session) ownWords(event agents.Event) string {
	switch {
	case event.Continues:
		return ""
	case terminal.InputWasPiped():
		return request.OwnWords(typedPart(event.Prompt, s.Argv))
	}
	return request.OwnWords(event.Prompt)
}

// typedPart returns what a prompt has from the command line. Agents put piped input before or after that.
func typedPart(prompt string, argv []string) string {
	var longest string
	prompt = strings.TrimSpace(prompt)
	for from := 1; from < len(argv); from++ {
		for to := from + 1; to <= len(argv); to++ {
			words := strings.TrimSpace(strings.Join(argv[from:to], " "))
			if !strings.HasPrefix(prompt, words) && !strings.Contains(prompt, "\n"+words) {
				break
			}
			if len(words) > len(longest) {
				longest = words
			}
		}
	}
	return longest
}

// conversation returns all that the person has said in one, in earlier sessions too.
func (r *requests) conversation(id string) *request.Conversation {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.of(id)
	if c.heard == nil {
		c.heard, c.unread = &request.Conversation{}, append(earlierRequests(c.id, c.since), c.unread...)
	}
	for _, words := range c.unread {
		c.heard.Hear(words)
	}
	c.unread = nil
	return c.heard
}

// earlierRequests gives nothing where the record cannot be read, which costs a question at most.
func earlierRequests(conversation string, before time.Time) []string {
	if conversation == "" {
		return nil
	}
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return nil
	}
	defer store.Close()
	words, _ := store.Requests(conversation, before)
	return words
}

// requested reports whether the person asked for what a match is about.
func (s *Session) requested(in approval.Scope, v interceptors.Verdict, match interceptors.Match) bool {
	rule := s.Policy.Rule(match.Rule)
	return rule != nil && rule.UnlessAsked != nil && s.requests.conversation(in.Conversation).Asked(s.Policy, s.Project.Root, v, match)
}

// listRequested puts what passed on a prompt's word before the task's reviewer.
func (s *Session) listRequested(passed []interceptors.Match) {
	for _, match := range passed {
		if recorder.Answer(match.Answer) != recorder.Requested {
			continue
		}
		verb := "changed"
		if match.Op == interceptors.Delete || match.Op == "" {
			verb = "removed or reverted"
		}
		for _, target := range match.Targets {
			text := verb + " with no question, since you asked for it (rule " + match.Rule + ")"
			s.record.Flag(recorder.Look{Kind: recorder.LookRequested, Subject: s.shortPath(target), Text: text})
		}
	}
}

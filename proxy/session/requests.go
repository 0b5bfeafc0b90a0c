package session

import (
	"strings"
	"sync"
	"time"

	"guard/interceptors"
	"guard/proxy/agents"
	"guard/proxy/terminal"
	"guard/recorder"
	"guard/recorder/request"
)

// requests holds what the person has said in the conversation that is under way.
type requests struct {
	mu sync.Mutex
	// id names the conversation, which this session took up at since.
	id    string
	since time.Time
	// working is set from its first tool call to the end of its turn.
	working bool
	// unread holds the prompts that heard has yet to get. That is nil until a rule needs it.
	unread []string
	heard  *request.Conversation
}

// hear takes the person's own words from an event, if it holds any.
func (s *Session) hear(m *member, event agents.Event) {
	// A subagent's prompt, and that of an agent started inside, is an agent's.
	if m.id != "" || event.Subagent.ID != "" {
		return
	}
	r := &s.requests
	r.mu.Lock()
	defer r.mu.Unlock()
	if event.Conversation != r.id && event.Conversation != "" {
		// An agent with lasting hooks calls them from inside a tool call too, as itself.
		if r.working || event.Kind != agents.SessionStart && event.Kind != agents.Prompt {
			return
		}
		r.id, r.since, r.unread, r.heard = event.Conversation, time.Now(), nil, nil
	}
	switch event.Kind {
	case agents.BeforeTool:
		r.working = true
	case agents.Stop, agents.Interrupt, agents.SessionEnd:
		r.working = false
	case agents.Prompt:
		if words := s.ownWords(event); words != "" {
			r.unread = append(r.unread, words)
			s.record.Heard(words)
		}
	}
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

// conversation returns all that the person has said in it, in earlier sessions too.
func (r *requests) conversation() *request.Conversation {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.heard == nil {
		r.heard, r.unread = &request.Conversation{}, append(earlierRequests(r.id, r.since), r.unread...)
	}
	for _, words := range r.unread {
		r.heard.Hear(words)
	}
	r.unread = nil
	return r.heard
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
	said, _ := store.Requests(conversation, before)
	return said
}

// requested reports whether the person asked for what a match is about.
func (s *Session) requested(v interceptors.Verdict, match interceptors.Match) bool {
	rule := s.Policy.Rule(match.Rule)
	return rule != nil && rule.UnlessAsked != nil && s.requests.conversation().Asked(s.Policy, s.Project.Root, v, match)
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

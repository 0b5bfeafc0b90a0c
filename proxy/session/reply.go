package session

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/proxy/agents"
)

// yesMessage is the whole message with which a person answers a question that guard could not put.
const yesMessage = "guard yes"

// keepRefused is how long a deed waits for that message.
const keepRefused = 7 * 24 * time.Hour

// replies lets a person's next message answer for the last deed that was refused for want of an answer.
// The deed waits in a file, since that message may come to another supervisor: after a resume, or
// an idle end. The projects of one agent share it.
type replies struct {
	mu   sync.Mutex
	byID map[string]*exchange
	// latest is the conversation that the kernel's and the shells' refusals count towards.
	latest *exchange
}

// exchange is one conversation's state, from one message of the person's to the next.
type exchange struct {
	file string
	// approved is the digest of the deed that the message answered, until it is used.
	approved string
	// waiting names the deed that the next message may answer.
	waiting string
	// forged is set once the agent has given the words to a tool, which might send them as a message.
	forged bool
}

// of returns a conversation's exchange, or for "" the latest, which may be nil. It needs the lock.
func (r *replies) of(id string) *exchange {
	if id == "" {
		return r.latest
	}
	if r.byID[id] == nil {
		r.byID[id] = &exchange{file: filepath.Join(files.Data(), "refused", checksum.Of(id)[:32])}
	}
	return r.byID[id]
}

// hear takes each hook call. own is set where it comes from the agent that the person writes to.
// It returns what the model, and what the person, must be told.
func (r *replies) hear(call Call, own bool) (context, tell string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	event, x := call.Event, r.latest
	if own && event.Conversation != "" {
		x = r.of(event.Conversation)
		r.latest = x
	}
	switch {
	case x == nil:
	case event.Kind == agents.BeforeTool && passesYesOn(call):
		x.forged, x.waiting = true, ""
		_ = os.Remove(x.file)
	case !own:
	case event.Kind == agents.Prompt && !event.Continues:
		return x.message(event.Prompt), ""
	case event.Kind == agents.Stop && x.waiting != "":
		// The model's own account may name another deed, or none.
		return "", "guard: nobody could be asked about " + x.waiting + ". To allow it, reply with exactly: " + yesMessage
	}
	return "", ""
}

// passesYesOn reports whether a tool is given the words as a whole argument, in a command or in a script.
func passesYesOn(call Call) bool {
	holdsIt := func(a interceptors.Action) bool {
		return strings.Contains(a.Line, yesMessage) || a.Content != nil && strings.Contains(*a.Content, yesMessage)
	}
	return bytes.Contains(call.Payload, []byte(`"`+yesMessage+`"`)) || slices.ContainsFunc(call.Event.Actions, holdsIt)
}

// refusedDeed is what waits in the file.
type refusedDeed struct{ Digest, Text string }

// message takes the person's next message. Whatever it says, no later one can answer.
func (x *exchange) message(text string) (context string) {
	stored, err := os.ReadFile(x.file)
	*x = exchange{file: x.file}
	var deed refusedDeed
	waited := err == nil && os.Remove(x.file) == nil && json.Unmarshal(stored, &deed) == nil
	switch {
	case strings.TrimSpace(text) != yesMessage:
		return ""
	case !waited:
		return "guard: nothing is waiting for the user's yes, so this message allows nothing."
	}
	x.approved = deed.Digest
	return "guard: the user has allowed " + deed.Text + ". Do it again now, exactly as before."
}

// useYes reports, once, that the person's message has allowed this very deed.
func (r *replies) useYes(conversation string, deed refusedDeed) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	x := r.of(conversation)
	if x == nil || x.approved != deed.Digest {
		return false
	}
	x.approved = ""
	return true
}

// await makes a deed the one that the next message may answer, and returns how to say so; "" where none can.
func (r *replies) await(conversation string, deed refusedDeed) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	x := r.of(conversation)
	if x == nil || x.forged {
		return ""
	}
	text, _ := json.Marshal(deed)
	// An older deed must not stay in the place of one that cannot be stored.
	_, x.waiting = os.Remove(x.file), ""
	if os.MkdirAll(filepath.Dir(x.file), 0o700) != nil || os.WriteFile(x.file, text, 0o600) != nil {
		return ""
	}
	x.waiting = deed.Text
	sweepRefused(filepath.Dir(x.file))
	return " Or stop and tell them what you meant to do: if their next message is exactly `" + yesMessage + "`, this one deed may go ahead."
}

func sweepRefused(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepRefused {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// deed names a question by all that it would have shown: a yes must not cover a loss that has come up since.
func (s *Session) deed(at attempt, asked []interceptors.Match) refusedDeed {
	parts, text := []string{s.Project.Root}, asked[0].Deed()
	if at.action.Op == interceptors.Run {
		text = commandLine(at.action)
		parts = append(parts, text, at.action.Dir)
	}
	var loses []string
	for _, match := range asked {
		parts = slices.Concat(parts, []string{match.Rule, string(match.Op), match.Subject}, match.Targets, match.Loses)
		loses = lists.AppendNew(loses, match.Loses...)
	}
	text = "`" + wording.Clip(s.record.Secrets().Text(text), longestCaller) + "` (rule " + asked[0].Rule
	if len(loses) > 0 {
		text += "; it would lose " + wording.Few(loses, 3)
	}
	return refusedDeed{Digest: checksum.Of(strings.Join(parts, "\x00"))[:32], Text: text + ")"}
}

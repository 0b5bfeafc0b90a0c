package terminal

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"guard/interceptors/wording"
)

const (
	defaultTimeout = 2 * time.Minute
	// noticeLimit bounds the wait for a front that is stopped.
	noticeLimit = time.Second
	maxText     = 32 << 10
	maxLosses   = 200
)

// Ask puts a question to the user. Questions queue, and each gets an answer by
// its time-out, even while the job is suspended.
func (m *Monitor) Ask(ctx context.Context, q Question) Reply {
	if !m.interactive.Load() {
		return Reply{Answer: Nobody}
	}
	timeout := cmp.Or(q.Timeout, defaultTimeout)
	id, answers := m.request(message{Kind: ask, Question: q.clipped(), Deadline: time.Now().Add(timeout)})
	defer m.replies.Delete(id)
	why := TimedOut
	select {
	case answer := <-answers:
		return answer
	case <-m.unheard:
		return Reply{Answer: Nobody}
	case <-ctx.Done():
		why = Cancelled
	case <-time.After(timeout):
	}
	m.link.send(message{Kind: withdraw, ID: id, Answer: why})
	return Reply{Answer: why}
}

// Notice has the front print text: at once while the agent has shown nothing,
// and otherwise after it ends. After Release it is dropped.
func (m *Monitor) Notice(text string) {
	id, printed := m.request(message{Kind: notice, Text: text})
	defer m.replies.Delete(id)
	// The wait keeps the notice ahead of what the agent prints next.
	select {
	case <-printed:
	case <-m.unheard:
	case <-time.After(noticeLimit):
	}
}

func (m *Monitor) request(request message) (id int, answers <-chan Reply) {
	request.ID = int(m.lastID.Add(1))
	replies := make(chan Reply, 1)
	m.replies.Store(request.ID, replies)
	m.link.send(request)
	return request.ID, replies
}

// clipped bounds a question, and says what it leaves out.
func (q Question) clipped() *Question {
	q.Subject, q.Why, q.Diff = clip(q.Subject), clip(q.Why), clip(q.Diff)
	q.Loses, q.Files = wording.First(q.Loses, maxLosses), wording.First(q.Files, maxLosses)
	return &q
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return fmt.Sprintf("%s\n[%d bytes not shown]\n%s", text[:maxText/2], len(text)-maxText, text[len(text)-maxText/2:])
}

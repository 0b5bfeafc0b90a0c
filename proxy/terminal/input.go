package terminal

import (
	"sync/atomic"
	"time"

	"guard/proxy/terminal/internal/escape"
)

const (
	// quietBeforeAnswer is how long the keyboard must rest before a key can answer.
	quietBeforeAnswer = 700 * time.Millisecond
	// maxUnsent bounds what is kept for an agent that is not reading.
	maxUnsent = 1 << 20
)

// input reads the user's terminal, either for the agent or for a question.
type input struct {
	*pump
	user   *userTerminal
	events *events
	tokens escape.Input
	buffer []byte
	// master is noFD while the agent does not have the keyboard.
	master int
	// unsent is what the pty has not yet had room for.
	unsent []byte
	// away is set when a question times out, and cleared by any key.
	away atomic.Bool
}

func newInput(user *userTerminal, events *events) (*input, error) {
	pump, err := newPump(user.fd, user.restore)
	return &input{pump: pump, user: user, events: events, master: noFD, buffer: make([]byte, 4096)}, err
}

// relay passes every byte to the agent. It reads no more than the pty will take,
// so a huge paste waits in the terminal.
func (in *input) relay() {
	for !in.stopping.Load() {
		if len(in.unsent) > 0 {
			await(noFD, in.master, in.wake, forever)
			in.send()
			continue
		}
		if !in.next() {
			return
		}
		data, open := in.read()
		if !open {
			return
		}
		// Ctrl-C is reported before it can end the agent.
		in.tokens.Split(data, time.Now(), in.notice)
		in.unsent = append(in.unsent, data...)
		in.send()
	}
}

func (in *input) notice(token escape.Token) {
	if token.Kind.Pressed() {
		in.away.Store(false)
	}
	if token.Kind == escape.Interrupt {
		in.events.link.send(message{Kind: interrupted})
	}
}

func (in *input) readWithin(limit time.Duration) (data []byte, open bool) {
	writable := noFD
	if len(in.unsent) > 0 {
		writable = in.master
	}
	if !await(in.user.fd, writable, in.wake, limit) || in.stopping.Load() {
		return nil, true
	}
	return in.read()
}

func (in *input) read() (data []byte, open bool) {
	n, open := readSome(in.user.fd, in.buffer)
	if !open {
		post(in.events.terminalGone)
	}
	return in.buffer[:n], open
}

func (in *input) send() {
	if len(in.unsent) == 0 {
		return
	}
	n, err := quickWrite(in.master, in.unsent)
	if err != nil && !passing(err) {
		n = len(in.unsent)
	}
	in.unsent = append(in.unsent[:0], in.unsent[max(n, 0):]...)
}

// converse gives the keys to a dialog until it has an answer. The agent gets
// only what the terminal owes it.
func (in *input) converse(d *dialog, view *view) {
	quietSince := time.Now()
	for !in.stopping.Load() {
		view.draw(d)
		limit := forever
		if !d.listening {
			limit = max(0, quietBeforeAnswer-time.Since(quietSince))
		}
		data, open := in.readWithin(limit)
		if !open {
			return
		}
		// Only a look that found nothing proves quiet: this process may not have
		// been running while keys piled up.
		if len(data) == 0 && limit == 0 && !in.stopping.Load() {
			d.listening = true
		}
		in.tokens.Split(data, time.Now(), func(token escape.Token) {
			in.passOn(token)
			if token.Kind != escape.Motion && token.Kind != escape.Focus {
				quietSince = time.Now()
				d.press(token)
			}
		})
		in.send()
		if d.answer != Nobody {
			post(in.events.answered)
			return
		}
	}
}

func (in *input) passOn(token escape.Token) {
	owed := token.Kind == escape.Reply || token.Kind == escape.Focus
	if owed && in.master != noFD && len(in.unsent) < maxUnsent {
		in.unsent = append(in.unsent, token.Raw...)
	}
}

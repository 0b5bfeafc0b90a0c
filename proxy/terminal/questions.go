package terminal

import (
	"os"
	"slices"
	"time"
)

const (
	// A full-screen program repaints when its width changes, but not where the
	// width is back before it has looked.
	repaintStep  = 100 * time.Millisecond
	repaintSteps = 20
)

// questions is the front's queue of questions. The first is the one shown.
type questions struct {
	waiting []*dialog
	// view is nil while none is on the screen.
	view *view
	// announced means that a background job has said that it has a question.
	announced bool
	// queuedWhenAway is how much unread input there was at the last time-out.
	queuedWhenAway int
}

// repaint is a change of the pty's width that has yet to be taken back.
type repaint struct {
	due   <-chan time.Time
	steps int
	// relayed is output.relayed at the change.
	relayed uint64
}

func (f *front) enqueue(m message) {
	d := &dialog{Question: *m.Question, id: m.ID, deadline: m.Deadline}
	switch {
	case f.user == nil || f.exit != nil:
		f.answer(d, Nobody)
	case f.userIsAway():
		f.answer(d, TimedOut)
	default:
		f.waiting = append(f.waiting, d)
		f.arrange()
	}
}

func (f *front) answer(d *dialog, answer Answer) {
	f.link.send(message{Kind: reply, ID: d.id, Answer: answer, Text: d.reason})
}

func (f *front) userIsAway() bool {
	// Where the front is not reading keys, they show only by piling up.
	if !f.relaying && f.user.queued() != f.queuedWhenAway {
		f.in.away.Store(false)
	}
	return f.in.away.Load()
}

// takeAnswer passes on what the user has answered.
func (f *front) takeAnswer() {
	f.pause()
	if len(f.waiting) > 0 && f.waiting[0].answer != Nobody {
		d := f.waiting[0]
		f.closeView(d.answer)
		f.waiting = f.waiting[1:]
		f.answer(d, d.answer)
	}
	f.arrange()
}

// withdraw drops a question that has timed out or been cancelled.
func (f *front) withdraw(id int, why Answer) {
	at := slices.IndexFunc(f.waiting, func(d *dialog) bool { return d.id == id })
	if at < 0 {
		return
	}
	f.pause()
	if why == TimedOut {
		f.refuseAll(TimedOut)
		f.arrange()
		f.in.away.Store(true)
		f.queuedWhenAway = f.user.queued()
		return
	}
	if at == 0 {
		f.closeView(why)
	}
	f.waiting = slices.Delete(f.waiting, at, at+1)
	f.arrange()
}

// refuseAll needs the pumps to be stopped, as do openView and closeView.
func (f *front) refuseAll(why Answer) {
	f.closeView(why)
	for _, d := range f.waiting {
		f.answer(d, why)
	}
	f.waiting = nil
}

func (f *front) openView() {
	f.view = openView(f.user, f.out, f.waiting[0].Question)
	f.waiting[0].pause()
	f.in.tokens.Divert()
	f.link.send(message{Kind: screenChanged, Text: f.view.closing(Cancelled) + f.view.agent.Undo()})
}

func (f *front) closeView(outcome Answer) {
	f.announced = false
	if f.view == nil {
		return
	}
	f.user.write([]byte(f.view.closing(outcome)))
	f.link.send(message{Kind: screenChanged, Text: f.view.agent.Undo()})
	drawnOver := f.view.placement == over
	if f.view = nil; f.out == nil {
		return
	}
	f.out.release()
	f.out.resize()
	// On the main screen a resize would make the agent erase its scrollback.
	if drawnOver && f.out.screen.Alternate != 0 {
		f.startRepaint()
	}
}

func (f *front) announce() {
	if !f.announced {
		f.announced = true
		const text = "guard: a job in the background needs your approval; bring it back with fg"
		f.user.write([]byte(notification(os.Getenv, text) + "\a\r\n" + text + "\r\n"))
	}
}

func (f *front) startRepaint() {
	size := f.out.size
	cols, rows := cells(size)
	size.Col, size.Row = uint16(max(1, cols-1)), uint16(rows)
	f.out.setSize(size)
	f.repaint = repaint{due: time.After(repaintStep), relayed: f.out.relayed.Load()}
}

func (f *front) continueRepaint() {
	f.repaint.due = nil
	switch f.repaint.steps++; {
	case f.out == nil:
	case f.out.relayed.Load() == f.repaint.relayed && f.repaint.steps < repaintSteps:
		f.repaint.due = time.After(repaintStep)
	default:
		f.out.setSize(f.out.size)
	}
}

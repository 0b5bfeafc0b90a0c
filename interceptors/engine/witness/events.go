package witness

// source is a watched file, or a name in a watched folder.
type source struct {
	watch int32
	name  string
}

type event struct {
	source
	kind eventKind
}

type eventKind uint8

const (
	modified eventKind = iota
	// closed is for a descriptor that could write.
	closed
	created
	// replaced is for a file that was moved to the name, or has gone: its inode may be used again.
	replaced
	// overflowed says that events were dropped.
	overflowed
)

// drain applies the events so far. The witness must be locked.
func (w *Witness) drain() {
	// Asking alone must not open the queue.
	if w.live == nil {
		return
	}
	for _, e := range w.queue.read() {
		for known := range w.live[e.source] {
			known.account(e.kind)
		}
		if e.kind == overflowed {
			for _, known := range w.liveWrites() {
				known.finding = max(known.finding, Unsure)
			}
		}
	}
}

func (w *Witness) liveWrites() (all []*write) {
	for _, writes := range w.live {
		for known := range writes {
			all = append(all, known)
		}
	}
	return all
}

// account sets an event against what was announced.
func (w *write) account(kind eventKind) {
	switch w.begun = true; {
	case kind == created && w.unborn:
		w.unborn = false
	case kind == modified && w.opens > 0:
	case kind == closed && w.opens > 0:
		w.opens--
	case kind == closed:
		// Most saves have a modification too, but not one through mapped memory.
		w.finding = max(w.finding, Unsure)
	default:
		w.finding = Saved
	}
}

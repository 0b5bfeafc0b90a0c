package main

import (
	"fmt"
	"os"
	"time"

	"guard/interceptors/wording"
)

// progress keeps one line up to date on stderr, where that is a terminal.
type progress struct {
	on    bool
	next  time.Time
	shown bool
}

func newProgress() *progress { return &progress{on: isTerminal(os.Stderr)} }

// show reports a count, of a total if that is above 0.
func (p *progress) show(doing string, done, total int) {
	if !p.on || time.Now().Before(p.next) {
		return
	}
	p.next, p.shown = time.Now().Add(100*time.Millisecond), true
	if total > 0 {
		fmt.Fprintf(os.Stderr, "\rguard: %s %d of %s\x1b[K", doing, done, wording.Count(total, "task"))
	} else {
		fmt.Fprintf(os.Stderr, "\rguard: %s %s\x1b[K", doing, wording.Count(done, "task"))
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

package main

import (
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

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
	if total > 0 {
		p.draw(fmt.Sprintf("%s %d of %s", doing, done, wording.Count(total, "task")))
	} else {
		p.draw(doing + " " + wording.Count(done, "task"))
	}
}

func (p *progress) showBytes(done, total int64) {
	p.draw(fmt.Sprintf("read %s of %s of logs", humanize.Bytes(uint64(done)), humanize.Bytes(uint64(total))))
}

func (p *progress) draw(text string) {
	if !p.on || time.Now().Before(p.next) {
		return
	}
	p.next, p.shown = time.Now().Add(100*time.Millisecond), true
	fmt.Fprintf(os.Stderr, "\rguard: %s\x1b[K", text)
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.shown = false
	}
}

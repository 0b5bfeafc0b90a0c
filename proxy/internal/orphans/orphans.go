// Package orphans looks after the background processes of filtered commands, for
// a guard that has no supervisor to leave behind with them.
package orphans

import (
	"syscall"
	"time"
)

// Grace is how long a process has to end before it gets a harder signal.
const Grace = 5 * time.Second

// End ends the processes below this one that have a filter more than it has,
// until gone is closed, and returns their names. Left running, they would find
// every exec and write failing once the filter's server had exited.
func End(gone <-chan struct{}) (names []string) {
	const sweepEvery = 100 * time.Millisecond
	began, asked := time.Now(), false
	for time.Since(began) < 2*Grace {
		select {
		case <-gone:
			return names
		case <-time.After(sweepEvery):
		}
		// SIGTERM goes out once, so that what a process starts to tidy up is spared.
		for _, p := range filtered() {
			if !asked {
				names = append(names, p.name)
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
			} else if time.Since(began) > Grace {
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
			}
		}
		asked = len(names) > 0
	}
	return names
}

type process struct {
	name                 string
	pid, parent, filters int
}

package mounts

import (
	"crypto/rand"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a mount has to answer.
const patience = time.Second

// probe is one question to a mount. There is no second while it is open, so a mount is waited for once in each silence.
type probe struct {
	asked time.Time
	// again is set where the probe before it had no answer.
	again bool
	// settled is closed at the answer, or when patience runs out.
	settled chan struct{}
	// answered is set only for an answer that came in time.
	ended, answered atomic.Bool
}

var probes struct {
	sync.Mutex
	last map[mount]*probe
	// missed holds the points that were ever found silent.
	missed Set
}

// silentAmong asks the mounts side by side. One that only fails, as when its daemon has died, shows no more than a silent one.
func silentAmong(all []mount) (silent Set) {
	asked := make([]*probe, len(all))
	for i, m := range all {
		asked[i] = probeOf(m)
	}
	for i, p := range asked {
		if <-p.settled; !p.answered.Load() {
			silent = silent.with(Set{all[i].point})
		}
	}
	if len(silent) > 0 {
		probes.Lock()
		defer probes.Unlock()
		probes.missed = probes.missed.with(silent)
	}
	return silent
}

// Missed returns the mounts below root that this process has had to go around.
func Missed(root string) (below Set) {
	probes.Lock()
	defer probes.Unlock()
	for _, point := range probes.missed {
		if holds(root, point) {
			below = append(below, point)
		}
	}
	return below
}

// isStillSilent reports whether a mount that missed its last probe fails to answer
// at once. One that is only just too slow would otherwise cost a whole wait for each file.
func isStillSilent(m mount) bool {
	if !wasSilent(m) {
		return false
	}
	p := probeOf(m)
	select {
	case <-p.settled:
	case <-time.After(suspectAfter - time.Since(p.asked)):
	}
	return !p.answered.Load()
}

func wasSilent(m mount) bool {
	probes.Lock()
	defer probes.Unlock()
	p := probes.last[m]
	return p != nil && !p.answered.Load() && (p.again || p.ended.Load() || time.Since(p.asked) > patience)
}

func probeOf(m mount) *probe {
	probes.Lock()
	defer probes.Unlock()
	last := probes.last[m]
	if last != nil && !last.ended.Load() {
		return last
	}
	if probes.last == nil {
		probes.last = map[mount]*probe{}
	}
	p := &probe{asked: time.Now(), again: last != nil && !last.answered.Load(), settled: make(chan struct{})}
	probes.last[m] = p
	go p.ask(m.point)
	return p
}

// ask looks up a name that no cache can know. Another process does that, since
// a thread that waits for a mount can keep its process from ever exiting.
func (p *probe) ask(point string) {
	settle := sync.OnceFunc(func() { close(p.settled) })
	defer settle()
	defer p.ended.Store(true)
	cmd := exec.Command("/bin/sh", "-c", `test -e "$1/$2"; test -e "$1"`, "guard", point, ".guard-"+rand.Text())
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, probeAttributes()
	late := time.AfterFunc(patience, settle)
	defer late.Stop()
	if cmd.Start() != nil {
		// That says nothing against the mount.
		p.answered.Store(true)
		return
	}
	late.Reset(patience)
	p.answered.Store(cmd.Wait() == nil && late.Stop())
}

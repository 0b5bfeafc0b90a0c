package kernel

import (
	"os"
	"testing"

	"guard/interceptors"
)

func TestEndedProcessesAreForgotten(t *testing.T) {
	const pastPidMax = 1 << 23
	f := newFamily()
	live := &image{execID: execID{address: 1}}
	f.threads[os.Getpid()], f.images[live.execID] = live, live
	for i := range 20_000 {
		dead := &image{execID: execID{address: uint64(2 + i)}, used: f.clock}
		f.threads[pastPidMax+i], f.images[dead.execID] = dead, dead
		f.attempted(pastPidMax+i, dead, "true", &interceptors.Action{Argv: []string{"true"}})
	}
	if n := max(len(f.threads), len(f.images), len(f.attempts)); n > 2*imageGrace || f.images[live.execID] != live {
		t.Errorf("%d entries are kept, and for the live program %v", n, f.images[live.execID])
	}
}

func TestChainKeepsItsEndsAndStaysShort(t *testing.T) {
	p := &interceptors.Process{Path: "agent"}
	for range 10 * maxDepth {
		p = &interceptors.Process{Path: "again", Parent: shortened(p)}
	}
	depth := 1
	for ; p.Parent != nil; p = p.Parent {
		depth++
	}
	if depth > maxDepth || p.Path != "agent" {
		t.Errorf("the chain has %d links and begins with %s", depth, p.Path)
	}
}

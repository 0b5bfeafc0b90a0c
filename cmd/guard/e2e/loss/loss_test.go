// Package loss tests the promise that nothing is lost, over random sessions. docs/keeping.md has the method.
package loss

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 0, "how many seeds each test takes, in place of its own number")
)

const (
	stepsPerSeed = 30
	killsPerSeed = 10
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func eachSeed(t *testing.T, count uint64, kernel bool, play func(*world)) {
	if kernel && runtime.GOOS != "linux" {
		t.Skip("only Linux has the kernel interceptor")
	}
	t.Parallel()
	if *seeds > 0 {
		count = *seeds
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed, kernel)
			play(w)
			w.judge()
		})
	}
}

func TestNothingIsLostWithTheKernel(t *testing.T) { eachSeed(t, 6, true, playSessions) }

func TestNothingIsLostWithoutTheKernel(t *testing.T) { eachSeed(t, 6, false, playSessions) }

func TestNothingIsLostWhenGuardIsKilled(t *testing.T) { eachSeed(t, 10, true, playKills) }

func playSessions(w *world) {
	w.startSession()
	for range stepsPerSeed {
		switch n := w.random.IntN(100); {
		case n < 22:
			w.personActs()
		case n < 29:
			w.log("while a command runs:")
			w.agent.During(w.personActs)
		case n < 34:
			w.agentDoes(step{verb: "stop", args: []string{"done"}})
			w.agentDoes(step{verb: "prompt", args: []string{"go on"}})
		case n < 36:
			w.endSession()
			w.startSession()
		default:
			w.agentDoes(w.agentStep())
		}
	}
	w.endSession()
}

// playKills aims each kill within the time that a step like it has just taken, so that most land inside on any machine.
func playKills(w *world) {
	inside := 0
	for range killsPerSeed {
		w.startSession()
		w.personActs()
		began := time.Now()
		w.agentDoes(w.burst())
		delay := time.Duration(w.random.Float64() * 0.7 * float64(time.Since(began)))
		w.personActs()
		w.personActs()
		if w.killDuring(delay, w.burst()) {
			inside++
		}
	}
	w.T.Logf("%d of %d kills came before the step's end", inside, killsPerSeed)
}

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// window is a terminal that reads as fast as it can.
type window struct {
	*os.File
	cmd *exec.Cmd
}

func (p place) open(argv ...string) window {
	cmd := p.command(argv...)
	return window{must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})), cmd}
}

func (b *bench) guarded(part string) window { return b.small.open("guard", "run", "--", "bench", part) }

func (b *bench) scripted(part string) window {
	return b.small.open("script", "-qec", "exec bench "+part, b.work+"/typescript")
}

// mark is a byte that a part prints when it is ready, and nowhere else.
const mark = '\x01'

func (w window) await() {
	buffer := make([]byte, 64<<10)
	for bytes.IndexByte(buffer[:must(w.Read(buffer))], mark) < 0 {
		continue
	}
}

func (w window) finish() {
	// Linux ends a pty with an error, not with end of file.
	_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{w.File}, make([]byte, 64<<10))
	check(w.cmd.Wait())
	w.Close()
}

func playEcho() {
	must(term.MakeRaw(0))
	key := []byte{mark}
	for key[0] != 'q' {
		must(os.Stdout.Write(key))
		must(os.Stdin.Read(key))
	}
}

func (b *bench) echo() {
	windows := []window{b.guarded(partEcho), b.scripted(partEcho)}
	var trials []func() time.Duration
	for _, w := range windows {
		w.await()
		trials = append(trials, func() time.Duration {
			// Keys come with pauses, in which every process goes to sleep.
			time.Sleep(2 * time.Millisecond)
			key := []byte{'x'}
			began := time.Now()
			must(w.Write(key))
			must(w.Read(key))
			return time.Since(began)
		})
	}
	compare("Key echo", "`script`", 1.2, 1000, trials[0], trials[1])
	for _, w := range windows {
		must(w.WriteString("q"))
		w.finish()
	}
}

// playOutput prints what a test runner might.
func playOutput(size int) {
	random := rand.New(rand.NewPCG(1, 2))
	var block bytes.Buffer
	for block.Len() < 4<<20 {
		fmt.Fprintf(&block, "\x1b[32m ok \x1b[0m src/d%d/f%d.test.js handles case %d of the order list (%d ms)\n",
			random.IntN(100), random.IntN(5000), random.IntN(100000), random.IntN(900))
	}
	for ; size > 0; size -= block.Len() {
		must(os.Stdout.Write(block.Bytes()[:min(size, block.Len())]))
	}
}

func (b *bench) output() {
	trial := func(open func(string) window) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			open(partOutput).finish()
			return time.Since(began)
		}
	}
	compare("100 MB of output", "`script`", 1.4, 3, trial(b.guarded), trial(b.scripted))
}

// playLoad does a tenth of the load, and then the rest, and waits after each.
func playLoad() {
	check(os.MkdirAll("build", 0o700))
	keys := bufio.NewReader(os.Stdin)
	next := 0
	for _, tenths := range []int{1, 9} {
		playOutput(tenths * 100 << 20)
		for range tenths * 50000 {
			next++
			name := "build/" + strconv.Itoa(next)
			check(os.WriteFile(name, nil, 0o600))
			check(os.Remove(name))
		}
		must(os.Stdout.Write([]byte{mark}))
		must(keys.ReadString('\n'))
	}
}

func (b *bench) memory() {
	w := b.guarded(partLoad)
	front := strconv.Itoa(w.cmd.Process.Pid)
	var peaks [2]float64
	for i := range peaks {
		w.await()
		peaks[i] = peakMB(front)
		// The front's children are guard's too; the agent is the supervisor's.
		for child := range bytes.FieldsSeq(must(exec.Command("pgrep", "-P", front).Output())) {
			peaks[i] += peakMB(string(child))
		}
		must(w.WriteString("\n"))
	}
	w.finish()
	row("Peak memory after 1 GB of output and a million file events", fmt.Sprintf("%.0f MB", peaks[1]),
		fmt.Sprintf("after a tenth: %.0f MB", peaks[0]), peaks[1]/peaks[0], 1.2)
}

func peakMB(pid string) float64 {
	status := must(os.ReadFile("/proc/" + pid + "/status"))
	return must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

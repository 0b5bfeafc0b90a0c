package terminal

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// witness tells a signal that was sent to the whole job, by the keyboard or by
// kill %1, from one sent to the front alone. Without a pty the agent has had the
// first kind already, and many agents take a second SIGINT as "quit now".
//
// A signal does not say where else it went. So an idle shell stays in the job's
// process group, and is asked which signals it has had. The kernel signals a
// group's newest member first, so it has had them by the time the front has.
type witness struct {
	cmd       *exec.Cmd
	questions *os.File
	answers   *os.File
	reader    *bufio.Reader
	// seen counts signals that it has reported and the front has yet to handle.
	seen    map[syscall.Signal]int
	askedAt time.Time
}

// witnessLoop prints 0 for each line that it reads. A trap interrupts read,
// which then fails as it does at the end of the file.
const witnessLoop = `trap '' TSTP TTIN TTOU
while :; do s=; if read -r line; then echo 0; elif [ -z "$s" ]; then exit; fi; done`

// startWitness returns nil where it cannot, and every signal is then passed on.
func startWitness(shell string) *witness {
	stdin, questions, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer stdin.Close()
	answers, stdout, err := os.Pipe()
	if err != nil {
		questions.Close()
		return nil
	}
	defer stdout.Close()
	var script strings.Builder
	for _, sig := range forwarded {
		fmt.Fprintf(&script, "trap 's=1; echo %d' %d\n", sig, sig)
	}
	w := &witness{questions: questions, answers: answers, reader: bufio.NewReaderSize(answers, 64), seen: map[syscall.Signal]int{}}
	w.cmd = &exec.Cmd{
		Path: shell, Args: []string{"sh", "-c", script.String() + witnessLoop, "guard-signals"},
		Env: []string{}, Dir: "/", Stdin: stdin, Stdout: stdout,
	}
	if w.cmd.Start() != nil {
		w.close()
		return nil
	}
	return w
}

// saw reports whether the whole job was sent the signal that the front just had.
func (w *witness) saw(sig syscall.Signal) bool {
	if w == nil {
		return false
	}
	if time.Since(w.askedAt) > time.Second {
		// What is left over reached the front merged with another of its kind.
		clear(w.seen)
	}
	w.collect()
	w.askedAt = time.Now()
	if w.seen[sig] == 0 {
		return false
	}
	w.seen[sig]--
	return true
}

func (w *witness) collect() {
	_, _ = w.questions.WriteString("\n")
	_ = w.answers.SetReadDeadline(time.Now().Add(5 * time.Second))
	for {
		line, _ := w.reader.ReadString('\n')
		number, _ := strconv.Atoi(strings.TrimSpace(line))
		if number == 0 {
			return
		}
		w.seen[syscall.Signal(number)]++
	}
}

func (w *witness) close() {
	if w == nil {
		return
	}
	w.questions.Close()
	w.answers.Close()
	if w.cmd.Process != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
	}
}

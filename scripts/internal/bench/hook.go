package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The parts that this program plays inside a session.
const (
	partHooks     = "hooks"
	partRival     = "rival"
	partInstalled = "installed"
	partEcho      = "echo"
	partOutput    = "output"
	partLoad      = "load"
)

func play(part string) {
	switch part {
	case partHooks, partRival, partInstalled:
		playHooks(part)
	case partEcho:
		playEcho()
	case partOutput:
		playOutput(100 << 20)
	case partReading:
		playReading()
	case partLoad:
		playLoad()
	}
}

// playHooks times the hook, an empty program and perhaps the rival, in turn.
func playHooks(part string) {
	const usual, reading = "git status --short && npm test 2>&1 | tail -20", "grep -rn TODO src | head -20"
	trial := func(line string, argv ...string) func() time.Duration {
		payload := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
			must(os.Getwd()), line)
		path := must(exec.LookPath(argv[0]))
		return func() time.Duration {
			var out bytes.Buffer
			cmd := exec.Command(path, argv[1:]...)
			cmd.Stdin, cmd.Stdout = strings.NewReader(payload), &out
			took := timed(cmd)
			if out.Len() > 0 {
				log.Fatalf("%s did not pass in silence: %s", cmd, &out)
			}
			return took
		}
	}
	hook := []string{"guard", "hook", "claude"}
	if part == partInstalled {
		hook = append(hook, "--outside")
	}
	trials := []func() time.Duration{trial(usual, hook...), trial(usual, "empty")}
	switch part {
	case partInstalled:
		trials = append(trials, trial(reading, hook...))
	case partRival:
		trials = append(trials, trial(usual, "cc-safety-net", "hook", "--coding-cli"))
	}
	check(json.NewEncoder(os.Stdout).Encode(medians(100, trials...)))
}

func (p place) hookTimes(part string) (got []time.Duration) {
	var out bytes.Buffer
	cmd := p.command("guard", "run", "--", "bench", part)
	if part == partInstalled {
		// The first call starts a supervisor, which ends with the program that made it.
		cmd = p.command("bench", part)
	}
	cmd.Stdout = &out
	timed(cmd)
	check(json.Unmarshal(out.Bytes(), &got))
	return got
}

func (b *bench) hook() {
	got := b.small.hookTimes(partRival)
	timeRow("One `guard hook` call that passes", "empty Go program", 1.8, got[0], got[1])
	timeRow("The same", "`cc-safety-net hook`", 1.0/15, got[0], got[2])
	got = b.small.hookTimes(partInstalled)
	timeRow("One installed hook call, before a command that only reads", "empty Go program", 1.8, got[2], got[1])
	timeRow("The same before one that may write, which takes a snapshot", "empty Go program", 1.8, got[0], got[1])
}

// flat is how much longer still counts as no longer.
const flat = 1.25

func (b *bench) scale() {
	large := b.newPlace("large", 50000)
	var history strings.Builder
	const tasks = 20000
	for i := range tasks {
		start := time.Now().Add(-time.Duration(i) * (365 * 24 * time.Hour / tasks))
		fmt.Fprintf(&history, `{"task":"fix bug %d","start":%q,"project":%q,"files":["src/f%[1]d.js"],"hooks":["git-force-push"]}`+"\n",
			i, start.Format(time.RFC3339), large.dir)
	}
	write(b.work+"/history.jsonl", history.String())
	large.run("sh", "-c", "guard import "+b.work+"/history.jsonl 2>&1")

	const where = ", with 50,000 files and 20,000 past tasks"
	compare("Time to the agent's start"+where, "small repository", flat, 30, large.timeToStart, b.small.timeToStart)
	hook := func(p place) func() time.Duration { return func() time.Duration { return p.hookTimes(partHooks)[0] } }
	compare("One hook call"+where, "small repository", flat, 3, hook(large), hook(b.small))
}

func (p place) timeToStart() time.Duration {
	cmd := p.command("guard", "run", "--", "echo", "started")
	out := must(cmd.StdoutPipe())
	began := time.Now()
	check(cmd.Start())
	must(bufio.NewReader(out).ReadString('\n'))
	took := time.Since(began)
	check(cmd.Wait())
	return took
}

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// This file has the rows on what must not grow with a repository, or with the record.

// partReading is played in a session with no kernel interceptor.
const partReading = "reading"

// playReading times both hooks of a tool call that only reads.
func playReading() {
	here := place{dir: must(os.Getwd()), env: os.Environ()}
	hook := func(event, fields string) time.Duration {
		cmd := here.command("guard", "hook", "claude")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q,%s}`, event, here.dir, fields))
		return timed(cmd)
	}
	const call = `"tool_name":"Bash","tool_use_id":"t","tool_input":{"command":"ls"}`
	hook("UserPromptSubmit", `"prompt":"look around"`)
	check(json.NewEncoder(os.Stdout).Encode(medians(30, func() time.Duration {
		return hook("PreToolUse", call) + here.run("ls") + hook("PostToolUse", call)
	})))
}

func (b *bench) reading() {
	trial := func(name string, files int) func() time.Duration {
		p := b.newPlace(name, files)
		return func() time.Duration {
			var got []time.Duration
			check(json.Unmarshal(must(p.command("guard", "--no-kernel", "run", "--", "bench", partReading).Output()), &got))
			return got[0]
		}
	}
	compare("A whole tool call that only reads, with no kernel interceptor, at 50,000 files", "at 5,000", 1.3, 3,
		trial("read-large", 50000), trial("read-small", 5000))
}

func (b *bench) search() {
	trial := func(tasks int) func() time.Duration {
		p := b.newPlace(fmt.Sprint("search-", tasks), 1)
		var history strings.Builder
		for i := range tasks {
			fmt.Fprintf(&history, `{"task":"fix bug %d in the login page","start":%q,"project":%q,"files":["src/f%[1]d.js"]}`+"\n",
				i, time.Now().Add(-time.Duration(i)*time.Minute).Format(time.RFC3339), p.dir)
		}
		write(p.dir+".jsonl", history.String())
		p.run("sh", "-c", "guard import "+p.dir+".jsonl 2>&1")
		return func() time.Duration { return p.run("sh", "-c", "guard search --all logout 2>&1") }
	}
	compare("A search that misses, at 100,000 tasks", "at 10,000", 2, 9, trial(100000), trial(10000))
}

func (b *bench) show() {
	trial := func(commits int) func() time.Duration {
		p := b.newPlace(fmt.Sprint("show-", commits), 50)
		p.run("guard", "run", "--", "sh", "-c", "echo task >by-task")
		p.commit(commits)
		return func() time.Duration {
			p.commit(1)
			return p.run("guard", "show")
		}
	}
	compare("`guard show` after one more commit, with 20,000 since the task", "with 2,000", 2, 9, trial(20000), trial(2000))
}

// commit adds commits that each change one file.
func (p place) commit(count int) {
	var stream strings.Builder
	branch := strings.TrimSpace(string(must(p.command("git", "symbolic-ref", "HEAD").Output())))
	for i := range count {
		fmt.Fprintf(&stream, "commit %s\ncommitter bench <bench> %d +0000\ndata <<END\nmore\nEND\n", branch, time.Now().Unix())
		if i == 0 {
			fmt.Fprintf(&stream, "from %s^0\n", branch)
		}
		fmt.Fprintf(&stream, "M 644 inline others/%d\ndata <<END\n%d %d\nEND\n\n", i%20, i, time.Now().UnixNano())
	}
	cmd := p.command("git", "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(stream.String())
	timed(cmd)
}

// rows asks the test that has a real Codex and a scripted model at hand. It needs what scripts/tools installs.
func (b *bench) rows() {
	cmd := exec.Command("go", "test", "-count=1", "-v", "-run", "CodexsSandboxStaysOut", "./cmd/guard/e2e/agents")
	cmd.Env = append(os.Environ(), "GUARD_TEST_BINARY="+b.work+"/bin/guard")
	out, _ := cmd.CombinedOutput()
	found := regexp.MustCompile(`(\d+) bytes a call`).FindSubmatch(out)
	if found == nil {
		log.Fatalf("%s:\n%s", cmd, out)
	}
	size := must(strconv.ParseFloat(string(found[1]), 64)) / 1024
	row("Rows stored for a Codex tool call", fmt.Sprintf("%.1f KB", size), "2 KB", size/2, 1)
}

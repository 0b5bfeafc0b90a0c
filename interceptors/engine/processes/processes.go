// Package processes tells a session's processes from everyone else's. It signals none.
package processes

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// SessionVariable is in the environment of all that a session starts, unless a program has dropped it.
const SessionVariable = "GUARD_SESSION"

// lookTimeout limits a listing: lsof can hang on a dead mount.
const lookTimeout = 3 * time.Second

// Process is one running process.
type Process struct {
	ID, Parent int
	// Command is its arguments, joined by spaces.
	Command string
}

// Name returns its program. The arguments may hold someone's password.
func (p Process) Name() string {
	program, _, _ := strings.Cut(p.Command, " ")
	return filepath.Base(program)
}

// Session is known by either of two marks, since an orphan loses its ancestors and env -i its variables.
type Session struct {
	// ID is the value of SessionVariable, or "".
	ID string
	// Root is the process that the session's others descend from, or 0.
	Root int
}

// Others returns those of these processes that are running, and that the session did not start.
func (s Session) Others(ids []int) []Process {
	if len(ids) == 0 {
		return nil
	}
	find := fromProc
	if runtime.GOOS != "linux" {
		find = fromPS()
	}
	return s.others(ids, find)
}

func (s Session) others(ids []int, find func(int) (Process, bool)) []Process {
	var others []Process
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if p, running := find(id); running && !s.started(p, find) {
			others = append(others, p)
		}
	}
	return others
}

func (s Session) started(p Process, find func(int) (Process, bool)) bool {
	// A reused id could make a loop.
	const deepest = 256
	for ancestor, ok, depth := p, true, 0; ok && depth < deepest; depth++ {
		if s.Root != 0 && ancestor.Parent == s.Root {
			return true
		}
		ancestor, ok = find(ancestor.Parent)
	}
	return s.ID != "" && p.ID != s.Root && slices.Contains(environment(p.ID), SessionVariable+"="+s.ID)
}

func fromProc(id int) (Process, bool) {
	dir := "/proc/" + strconv.Itoa(id)
	stat, _ := os.ReadFile(dir + "/stat")
	// The name comes before the state and the parent, and may hold anything.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 || fields[0] == "Z" {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	arguments, _ := os.ReadFile(dir + "/cmdline")
	return Process{id, parent, strings.TrimSpace(strings.ReplaceAll(string(arguments), "\x00", " "))}, true
}

// fromPS takes the whole table at once, as macOS has no /proc.
func fromPS() func(int) (Process, bool) {
	table := map[int]Process{}
	for line := range strings.Lines(output([]string{"ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "command="}, "")) {
		if fields := strings.Fields(line); len(fields) > 2 {
			id, _ := strconv.Atoi(fields[0])
			parent, _ := strconv.Atoi(fields[1])
			table[id] = Process{id, parent, strings.Join(fields[2:], " ")}
		}
	}
	return func(id int) (Process, bool) {
		p, ok := table[id]
		return p, ok
	}
}

func environment(id int) []string {
	if runtime.GOOS != "linux" {
		return strings.Fields(output([]string{"ps", "-E", "-ww", "-o", "command=", "-p", strconv.Itoa(id)}, ""))
	}
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/environ")
	return strings.Split(string(text), "\x00")
}

// Listed runs a command that only lists processes, such as pgrep, and returns their ids.
// The system's own tool picks exactly as its pkill would.
func Listed(argv []string, dir string) []int {
	var ids []int
	for field := range strings.FieldsSeq(output(argv, dir)) {
		if id, err := strconv.Atoi(field); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// output takes the program from the system's folders: PATH may lead into the project.
func output(argv []string, dir string) string {
	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	for _, folder := range [...]string{"/usr/bin", "/bin", "/usr/sbin", "/sbin", "/run/current-system/sw/bin"} {
		if program, err := exec.LookPath(filepath.Join(folder, argv[0])); err == nil {
			cmd := exec.CommandContext(ctx, program, argv[1:]...)
			if _, err := os.Stat(dir); err == nil {
				cmd.Dir = dir
			}
			out, _ := cmd.Output() // These programs fail where they find nothing.
			return string(out)
		}
	}
	return ""
}

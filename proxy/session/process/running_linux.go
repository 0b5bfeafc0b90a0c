package process

import (
	"fmt"
	"os"
	"strings"
)

// Look returns a process, unless it has ended.
func Look(pid int) (Running, bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name may hold anything, brackets too.
	start, end := strings.IndexByte(string(stat), '('), strings.LastIndexByte(string(stat), ')')
	if start < 0 || end < start {
		return Running{}, false
	}
	p := Running{PID: pid, Name: string(stat[start+1 : end])}
	var state string
	if _, err := fmt.Sscan(string(stat[end+1:]), &state, &p.Parent); err != nil || state == "Z" {
		return p, false
	}
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	p.Argv = strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	return p, true
}

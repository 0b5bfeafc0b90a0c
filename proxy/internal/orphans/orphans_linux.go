package orphans

import (
	"os"
	"os/signal"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Adopt runs work, and meanwhile is the parent of every orphan below this
// process. Call it on the main thread, locked: orphans are given to that thread,
// so the children that os/exec waits for on the others keep their statuses.
func Adopt(work func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	defer signal.Stop(ended)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return
		case <-ended:
		}
		for pid := 1; pid > 0; {
			pid, _ = unix.Wait4(-1, nil, unix.WNOHANG|unix.WNOTHREAD, nil)
		}
	}
}

// filtered passes over the jobs of a shell that became guard with exec, which
// are below this process too.
func filtered() (found []process) {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			p := read(pid)
			children[p.parent] = append(children[p.parent], p)
		}
	}
	self := read(os.Getpid())
	for queue := children[self.pid]; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if queue = append(queue, children[p.pid]...); p.filters > self.filters {
			found = append(found, p)
		}
	}
	return found
}

func read(pid int) process {
	p := process{pid: pid}
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	for line := range strings.Lines(string(status)) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); key {
		case "Name":
			p.name = value
		case "PPid":
			p.parent, _ = strconv.Atoi(value)
		case "Seccomp_filters":
			p.filters, _ = strconv.Atoi(value)
		}
	}
	return p
}

package proxy

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"guard/proxy/agents"
	"guard/proxy/hookclient"
	"guard/proxy/hookclient/early"
)

// relay puts each tool call in a JSON-RPC stream to the session, as the agent's hooks would have,
// and passes all else on as it is. Each call waits for its verdict on a goroutine of its own.
type relay struct {
	dialect string
	stream  agents.Stream
	// caller asks for tools, and worker carries them out.
	caller, worker lineWriter
	// judging has the calls that wait for their verdict, and ending those whose end is being told.
	judging, ending jobs

	mu sync.Mutex
	// open holds the calls that have no response yet, and asked the relay's own requests, by [agents.IDKey].
	open  map[string]*relayed
	asked map[string]chan agents.Message
}

type relayed struct {
	agents.StreamCall
	// file is held open while the host writes it, and created is set where it was made for the host to fill.
	file    *os.File
	created bool

	// mu keeps a cancellation from overtaking its call.
	mu              sync.Mutex
	sent, cancelled bool
}

type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lineWriter) send(line []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.to.Write(line)
}

// jobs is a sync.WaitGroup that may gain jobs during a wait. It waits for those that had begun.
type jobs struct{ running sync.Map }

func (j *jobs) start(job func()) {
	done := make(chan struct{})
	j.running.Store(done, true)
	go func() {
		job()
		j.running.Delete(done)
		close(done)
	}()
}

func (j *jobs) wait() {
	for done := range j.running.Range {
		<-done.(chan struct{})
	}
}

func (r *relay) fromCaller(line []byte) {
	var m agents.Message
	_ = json.Unmarshal(line, &m)
	if call := r.stream.Call(m); call != nil && m.ID != nil {
		c := &relayed{StreamCall: call}
		r.mu.Lock()
		r.open[agents.IDKey(m.ID)] = c
		r.mu.Unlock()
		r.judging.start(func() { r.judge(c, m.ID, line) })
		return
	}
	if id := r.stream.Cancelled(m); id != nil {
		r.cancel(r.take(id))
	}
	r.worker.send(line)
}

// take returns an open call, once, or nil.
func (r *relay) take(id json.RawMessage) *relayed {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer delete(r.open, agents.IDKey(id))
	return r.open[agents.IDKey(id)]
}

// cancel ends a call that will have no response.
func (r *relay) cancel(c *relayed) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancelled = true; c.sent {
		r.ending.start(func() { r.hook(c.After(agents.Message{})) })
	}
}

func (r *relay) judge(c *relayed, id json.RawMessage, line []byte) {
	reason := c.Judged(r.hook(c.Before(r.ask)))
	if reason == "" {
		reason = c.openFile()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.cancelled && reason == "":
		// A yes must not outlast the call that it was for.
		r.hook(c.After(agents.Message{}))
	case c.cancelled:
	case reason != "":
		r.take(id)
		refusal := c.Refusal(reason)
		refusal.ID = id
		r.caller.send(refusal.Line())
	default:
		c.sent = true
		r.worker.send(line)
	}
}

// openFile shows the host's write to the kernel interceptor, which keeps a copy and counts the change as the task's.
// What is written after the file's close would count as somebody else's, so it stays open until the host's response.
func (c *relayed) openFile() (refusal string) {
	path := c.HostWrites()
	if path == "" {
		return ""
	}
	_, err := os.Lstat(path)
	c.created = errors.Is(err, os.ErrNotExist)
	_ = os.MkdirAll(filepath.Dir(path), 0o777)
	if c.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK, 0o666); errors.Is(err, os.ErrPermission) {
		return err.Error()
	}
	return ""
}

// ask puts a request of the relay's own to the worker. The caller sees neither it nor its response.
func (r *relay) ask(request agents.Message) agents.Message {
	request.ID = []byte(strconv.Quote("guard-" + rand.Text()))
	response := make(chan agents.Message, 1)
	r.mu.Lock()
	r.asked[agents.IDKey(request.ID)] = response
	r.mu.Unlock()
	r.worker.send(request.Line())
	return <-response
}

func (r *relay) fromWorker(line []byte) {
	var m agents.Message
	if _ = json.Unmarshal(line, &m); m.Method != "" || m.ID == nil {
		r.caller.send(line)
		return
	}
	r.mu.Lock()
	asker := r.asked[agents.IDKey(m.ID)]
	delete(r.asked, agents.IDKey(m.ID))
	r.mu.Unlock()
	if asker != nil {
		asker <- m
	} else if c := r.take(m.ID); c != nil {
		r.ending.start(func() { r.caller.send(r.end(c, m, line)) })
	} else {
		r.caller.send(line)
	}
}

// end tells the session of a call's response, and returns the line that the caller gets.
func (r *relay) end(c *relayed, response agents.Message, line []byte) []byte {
	// The lock is free once judge has done with the call.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil {
		c.file.Close()
	}
	if info, err := os.Lstat(c.HostWrites()); response.Error != nil && c.created && err == nil && info.Size() == 0 {
		_ = os.Remove(c.HostWrites())
	}
	if amended, ok := c.Amended(response, r.hook(c.After(response))); ok {
		return amended.Line()
	}
	return line
}

func (r *relay) hook(payload []byte) []byte {
	output, _ := hookclient.Call(r.dialect, "", bytes.NewReader(payload), early.Progress{})
	return output
}

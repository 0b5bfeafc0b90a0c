package kernel

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors"
	"guard/interceptors/files"
)

// server answers the notifications of one filter.
type server struct {
	listener *listener
	judge    Judge
	// unprivileged is set where the filter cost the tree its setuid programs.
	unprivileged bool

	// Any look at a caller's files or memory may wait for a silent mount. So
	// each of these has a lock of its own, and holds none during such a look.
	family *family
	names  *namer
	folder lastFolder

	tenants tenants

	// mu guards the rest.
	mu sync.Mutex
	// refusedExecs and messages keep one refusal from being reported twice.
	refusedExecs, messages recent
	unseen                 map[int]bool
}

func newServer(l *listener, project string, unprivileged bool) (*server, error) {
	home, _ := filepath.EvalSymlinks(files.Home())
	names, err := newNamer(project, home)
	if err != nil {
		return nil, err
	}
	return &server{
		listener: l, unprivileged: unprivileged,
		family: newFamily(), names: names, refusedExecs: recent{}, messages: recent{}, unseen: map[int]bool{},
	}, nil
}

func (s *server) close() {
	s.listener.close()
	s.names.close()
}

// answerProbe does for the launcher's trial call all that a real one needs.
func (s *server) answerProbe() error {
	var n notification
	if await(s.listener.fd, unix.POLLIN, launcherPatience)&unix.POLLIN == 0 {
		return errors.New("a trial system call was not reported")
	}
	if ok, err := s.listener.next(&n); !ok {
		return errors.Join(errors.New("a trial system call was lost"), err)
	}
	defer s.listener.answer(n.id, false)
	c, r, err := s.callerOf(&n)
	if err == nil {
		_, err = c.text(r.target.address, unix.PathMax)
	}
	if err != nil {
		return fmt.Errorf("this system does not let guard read its own child's memory (see kernel.yama.ptrace_scope): %w", err)
	}
	root, err := lookup{tid: c.tid}.find("/proc/.", false)
	if err != nil {
		return fmt.Errorf("paths cannot be resolved as another process sees them: %w", err)
	}
	root.close()
	return nil
}

// caller is a thread that waits in a system call.
type caller struct {
	memory
	id    uint64
	image *image
	kind  requestKind
}

func (s *server) callerOf(n *notification) (caller, request, error) {
	abi, r := decode(n)
	c := caller{memory: memory{tid: int(n.tid), wordSize: abi.wordSize, pathAddress: r.target.address}, id: n.id, kind: r.kind}
	var err error
	c.image, err = s.family.imageOf(&c.memory)
	return c, r, err
}

// translation is what one system call amounts to. The zero value goes ahead unjudged.
type translation struct {
	// actions are judged in turn, up to the first that is refused.
	actions []interceptors.Action
	// refused is set where the call repeats one that was refused and reported.
	refused bool
	// after is a verdict that the call has to wait for, and shares if it is a refusal.
	after *sweep
	// settle is told of the outcome before the caller goes on.
	settle func(refused bool)
	// note is for the caller's stderr if the call goes ahead.
	note string
}

func (s *server) handle(n *notification) {
	if s.passOn(n) {
		return
	}
	c, r, err := s.callerOf(n)
	var d translation
	if err == nil {
		d, err = s.translate(c, r)
	}
	if err != nil {
		s.noteUnseen(c, err)
	}
	if d.after != nil {
		go s.finish(c, d, Answer{}, d.after.wait)
		return
	}
	// A goroutine for each call would double the cost, so the usual one is
	// answered here.
	answer := Answer{Refuse: d.refused}
	var slow func(context.Context) Answer
	for len(d.actions) > 0 && slow == nil && answer == (Answer{}) {
		answer, slow = s.askNext(&d)
	}
	if slow != nil || answer.Message != "" || d.note != "" {
		go s.finish(c, d, answer, slow)
		return
	}
	s.reply(c, d, answer.Refuse)
}

// finish does whatever may take time, while only the caller waits.
func (s *server) finish(c caller, d translation, answer Answer, slow func(context.Context) Answer) {
	for {
		if slow != nil {
			answer = s.conclude(c, slow)
		}
		s.tell(c, c.tid, answer.Message)
		if answer.Refuse && c.kind == kindExec {
			s.tell(c, spawnerOf(c.tid), answer.Message)
		}
		if answer.Refuse || len(d.actions) == 0 {
			break
		}
		answer, slow = s.askNext(&d)
	}
	if !answer.Refuse {
		s.tell(c, c.tid, d.note)
	}
	s.reply(c, d, answer.Refuse)
}

// askNext takes the first of the actions, and puts it to the judge.
func (s *server) askNext(d *translation) (answer Answer, slow func(context.Context) Answer) {
	defer refuseOnPanic(&answer)
	a := d.actions[0]
	d.actions = d.actions[1:]
	return s.judge.Judge(a)
}

// conclude runs the slow part of a verdict. Nothing announces a caller's death,
// so it looks now and then, lest a question outlive whoever raised it.
func (s *server) conclude(c caller, slow func(context.Context) Answer) (answer Answer) {
	const interval = 200 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	watch := time.AfterFunc(interval, func() {
		for ctx.Err() == nil && s.listener.waiting(c.id) {
			time.Sleep(interval)
		}
		cancel()
	})
	defer watch.Stop()
	defer refuseOnPanic(&answer)
	return slow(ctx)
}

// refuseOnPanic makes a fault in judging cost one call. Were this process to
// die, nothing in the tree could exec or write again.
func refuseOnPanic(answer *Answer) {
	if fault := recover(); fault != nil {
		*answer = Answer{Refuse: true, Message: fmt.Sprintf("guard: refused, because a fault in guard kept this from being judged: %v", fault)}
	}
}

func (s *server) reply(c caller, d translation, refused bool) {
	if d.settle != nil {
		d.settle(refused)
	}
	s.listener.answer(c.id, refused)
}

// noteUnseen reports a caller that cannot be read. Most other errors are the
// ones that the call itself is about to get.
func (s *server) noteUnseen(c caller, err error) {
	var why string
	switch {
	case c.image == nil || errors.Is(err, unix.EPERM):
		why = "its memory is closed to guard"
	case errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) || errors.Is(err, unix.ENOMEM):
		why = "guard ran out of resources: " + err.Error()
	default:
		return
	}
	pid := processOf(c.tid)
	if s.listener.waiting(c.id) && s.isNewlyUnseen(pid) {
		s.judge.Unseen(pid, procField(pid, "status", "Name")+": "+why)
	}
}

func (s *server) isNewlyUnseen(pid int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unseen[pid] {
		return false
	}
	const remembered = 1024
	if len(s.unseen) > remembered {
		clear(s.unseen)
	}
	s.unseen[pid] = true
	return true
}

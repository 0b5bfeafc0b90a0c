package kernel

import (
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A process tree has room for one listener. So a guard that starts below another, the tenant,
// rents that one's: the owner passes on each notification of the tenant's agent, and the tenant
// answers it on a copy of the listener. The tenant's launcher marks its tree with one more
// filter, which tells it from the tenant's own work even where a process is orphaned.

// tenant is a supervisor below this one.
type tenant struct {
	conn    net.Conn
	filters int

	mu sync.Mutex
	// passed holds the calls that it may have yet to answer, and is nil once it has gone.
	passed map[uint64]bool
	// tidyAt is the size at which the answered ones are next taken out.
	tidyAt int
}

// take notes a call that is about to be passed on, and reports false where the tenant has gone.
func (t *tenant) take(l *listener, id uint64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.passed == nil {
		return false
	}
	if len(t.passed) >= t.tidyAt {
		maps.DeleteFunc(t.passed, func(id uint64, _ bool) bool { return !l.waiting(id) })
		t.tidyAt = 2*len(t.passed) + 256
	}
	t.passed[id] = true
	return true
}

// leave refuses what a tenant that has gone left unanswered. The kernel fails
// such calls only once the last copy of the listener closes, and the owner has one.
func (t *tenant) leave(l *listener) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id := range t.passed {
		l.answer(id, true)
	}
	t.passed = nil
}

// tenants holds them by pid.
type tenants struct {
	count atomic.Int32
	byPID sync.Map
}

// Sublet gives each process that connects to socket its own part of the tree to judge, until the socket closes.
func (l *Launch) Sublet(socket net.Listener) {
	for l.server != nil {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		go l.server.sublet(conn.(*net.UnixConn))
	}
}

func (s *server) sublet(conn *net.UnixConn) {
	defer conn.Close()
	pid := peerOf(conn)
	// In another namespace, the ids in a notification would name other processes.
	own, _ := os.Readlink("/proc/self/ns/pid")
	if its, _ := os.Readlink(procPath(pid, "ns/pid")); its != own {
		return
	}
	t := &tenant{conn: conn, filters: filtersOf(pid), passed: map[uint64]bool{}}
	defer t.leave(s.listener)
	s.tenants.byPID.Store(pid, t)
	s.tenants.count.Add(1)
	defer s.tenants.count.Add(-1)
	defer s.tenants.byPID.Delete(pid)
	if s.listener.sendTo(conn) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func peerOf(conn *net.UnixConn) (pid int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

func filtersOf(tid int) int {
	count, _ := strconv.Atoi(procField(tid, "status", "Seccomp_filters"))
	return count
}

// passOn reports whether a call was a tenant's, and is dealt with.
func (s *server) passOn(n *notification) bool {
	if s.tenants.count.Load() == 0 {
		return false
	}
	self := os.Getpid()
	for pid := processOf(int(n.tid)); pid > 1 && pid != self; pid = parentOf(pid) {
		found, ok := s.tenants.byPID.Load(pid)
		if !ok {
			continue
		}
		t := found.(*tenant)
		if filtersOf(int(n.tid)) <= t.filters {
			s.listener.answer(n.id, false)
			return true
		}
		if !t.take(s.listener, n.id) {
			return false
		}
		_, err := t.conn.Write(n.bytes())
		return err == nil
	}
	return false
}

func (n *notification) bytes() []byte { return (*[unsafe.Sizeof(*n)]byte)(unsafe.Pointer(n))[:] }

func (l *listener) sendTo(conn *net.UnixConn) error {
	l.closing.RLock()
	defer l.closing.RUnlock()
	_, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(l.fd), nil)
	return err
}

// rented is this process's share of another's listener. It is one for the process, as its place in the tree is.
var rented struct {
	atomic.Pointer[listener]
	// taken is set once a launch serves it. That one also gets the calls of later launches.
	taken atomic.Bool
}

// Rent makes this process a tenant of the one that [Launch.Sublet] serves conn from. It must come before any launch is ready.
func Rent(conn net.Conn) error {
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), control)
	fd := sentDescriptor(control[:max(length, 0)])
	if fd < 0 {
		conn.Close()
		return errors.Join(errors.New("the session around this one keeps its listener"), err)
	}
	rented.Store(&listener{fd: fd, owner: conn})
	return nil
}

// readyAsTenant is Ready for a launcher that found the tree's listener taken, and marked itself instead.
func (l *Launch) readyAsTenant(held *listener, project string) (err error) {
	if !rented.taken.Swap(true) {
		unprivileged, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
		l.server, err = newServer(held, project, unprivileged == 1)
	}
	l.filtered = err == nil
	return err
}

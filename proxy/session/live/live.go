// Package live keeps a private folder for each running session: its socket,
// its briefing, and what other guards need to know of it. Everything here is a
// plain file or a lock, so that it works while the record does not.
package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/flock"
	"guard/proxy/hookclient/early"
)

// The variables that a session gives its agent.
const (
	SessionVariable = "GUARD_SESSION"
	SocketVariable  = early.SocketVariable
	ContextVariable = "GUARD_CONTEXT_FILE"
)

const (
	infoFile    = "session.json"
	allowedFile = "allowed"
	socketFile  = "socket"
	leaseFile   = "lease"
	lingerFile  = "lingering"
	// A killed session's folder is what makes its survivors' hooks refuse, so
	// it is kept for longer than they are likely to live.
	keepDead = 7 * 24 * time.Hour
)

// Info is what a session says of itself.
type Info struct {
	ID      string    `json:"id"`
	Agent   string    `json:"agent"`
	Project string    `json:"project"`
	Root    string    `json:"worktree"`
	Role    string    `json:"role"`
	Start   time.Time `json:"start"`
	PID     int       `json:"pid"`
	// Rules lists the ids that guard allow may name.
	Rules []string `json:"rules"`
}

// Session is a session's folder.
type Session struct {
	Info
	Dir  string
	lock *os.File
}

// Roots lists the folders that may hold live state. The data folder comes
// first, because rules protect it and nothing sweeps it. The others serve
// where it is read-only or full, or on a network, where a socket may not be made.
func Roots() []string {
	var roots []string
	if data := files.Data(); !files.OnNetwork(data) {
		roots = append(roots, filepath.Join(data, "run"))
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		roots = append(roots, filepath.Join(dir, "guard"))
	}
	name := "guard-" + strconv.Itoa(os.Getuid())
	return append(roots, filepath.Join("/tmp", name), filepath.Join("/dev/shm", name))
}

// Create makes a session's folder, which counts as live until this process
// ends or calls Remove.
func Create(info Info) (*Session, error) {
	var failures []error
	for _, root := range Roots() {
		s, err := createIn(root, info)
		if err == nil {
			return s, nil
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("make a folder for the session: %w", failures[0])
}

func createIn(root string, info Info) (*Session, error) {
	if strings.Contains(root, ",") {
		return nil, fmt.Errorf("%s holds a comma, at which Gemini and Copilot split a list of folders", root)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	if !early.Private(root) {
		return nil, fmt.Errorf("%s is open to other users", root)
	}
	s := &Session{Info: info, Dir: filepath.Join(root, info.ID)}
	if err := os.Mkdir(s.Dir, 0o700); err != nil {
		return nil, err
	}
	var err error
	if s.lock, err = flock.Create(filepath.Join(s.Dir, infoFile)); err == nil {
		err = json.NewEncoder(s.lock).Encode(info)
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// Socket returns the path of the session's socket.
func (s *Session) Socket() string { return filepath.Join(s.Dir, socketFile) }

// LeaseSocket returns where a guard below a lingering session asks for its share of the kernel interceptor.
func (s *Session) LeaseSocket() string { return filepath.Join(s.Dir, leaseFile) }

// Linger marks that the agent has ended, and that the session only guards what
// it left running.
func (s *Session) Linger() { _ = os.WriteFile(filepath.Join(s.Dir, lingerFile), nil, 0o600) }

// Lingering reports whether Linger was called.
func (s *Session) Lingering() bool { return files.Exists(filepath.Join(s.Dir, lingerFile)) }

// Remove marks the session's clean end.
func (s *Session) Remove() {
	_ = os.RemoveAll(s.Dir)
	s.lock.Close()
}

// List returns the live sessions, the oldest first.
func List() []*Session {
	var found []*Session
	for _, dir := range folders() {
		if s, ok := at(dir); ok {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b *Session) int { return a.Start.Compare(b.Start) })
	return found
}

// Sweep removes what sessions that were killed long ago left behind.
func Sweep() {
	for _, dir := range folders() {
		info, err := os.Stat(filepath.Join(dir, infoFile))
		if err == nil && time.Since(info.ModTime()) > keepDead && !flock.Held(filepath.Join(dir, infoFile)) {
			_ = os.RemoveAll(dir)
		}
	}
}

func folders() []string {
	var dirs []string
	for _, root := range Roots() {
		if !early.Private(root) {
			continue
		}
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(root, entry.Name()))
		}
	}
	return dirs
}

func at(dir string) (*Session, bool) {
	file := filepath.Join(dir, infoFile)
	s := &Session{Dir: dir}
	text, err := os.ReadFile(file)
	return s, err == nil && flock.Held(file) && json.Unmarshal(text, &s.Info) == nil
}

// Around returns the live session that this process runs in.
func Around() (*Session, bool) {
	socket := os.Getenv(SocketVariable)
	if socket == "" {
		return nil, false
	}
	return at(filepath.Dir(socket))
}

// Ended reports whether the session behind socket ended cleanly. One whose
// supervisor was killed leaves its folder.
func Ended(socket string) bool {
	_, err := os.Stat(filepath.Dir(socket))
	return errors.Is(err, os.ErrNotExist)
}

// Allow lifts a rule for the rest of the session.
func (s *Session) Allow(rule string) error {
	file, err := os.OpenFile(filepath.Join(s.Dir, allowedFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(rule + "\n")
	return errors.Join(err, file.Close())
}

// Allowed lists the rules that were lifted.
func (s *Session) Allowed() []string {
	text, _ := os.ReadFile(filepath.Join(s.Dir, allowedFile))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

package schedule

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"
)

// Timer is one of the system's ways to call tick.
type Timer interface {
	// Entries returns what installing it writes.
	Entries(Call) []Entry
	install(Call) error
	remove() error
}

// TimerName is how the user names a [Timer].
type TimerName string

// The timers.
const (
	Systemd TimerName = "systemd"
	Launchd TimerName = "launchd"
	Cron    TimerName = "cron"
)

// Entry is a file of the system's, or a line in one.
type Entry struct{ Place, Text string }

// Call is how the system is to run guard.
type Call struct {
	Program string
	// Env holds the variables that move guard's folders, as NAME=VALUE.
	Env []string
}

// installedFile names the timer that is installed, so that no other is ever looked into.
const installedFile = "installed"

// Timer returns the timer of this name.
func (name TimerName) Timer() (Timer, error) {
	switch name {
	case Systemd:
		return systemd{}, nil
	case Launchd:
		return launchd{}, nil
	case Cron:
		return crontab{}, nil
	}
	return nil, fmt.Errorf("%q is none of %s, %s and %s", name, Systemd, Launchd, Cron)
}

// SystemTimer names the timer that suits this machine.
func SystemTimer() TimerName {
	if runtime.GOOS == "darwin" {
		return Launchd
	}
	// systemctl is often installed where no user's manager runs, as in containers and WSL.
	if _, err := system("", "systemctl", "--user", "show-environment"); err == nil {
		return Systemd
	}
	return Cron
}

// NewCall returns the call that reaches this schedule through the guard at self.
func NewCall(self string) (Call, error) {
	call := Call{Program: self}
	for _, name := range []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		if value := os.Getenv(name); value != "" {
			call.Env = append(call.Env, name+"="+value)
		}
	}
	if text := self + strings.Join(call.Env, " "); strings.ContainsFunc(text, unicode.IsControl) {
		return Call{}, fmt.Errorf("no timer can name a path with a control character: %q", text)
	}
	return call, nil
}

// Installed names the timer that is installed; "" for none.
func (s Schedule) Installed() TimerName {
	name, _ := os.ReadFile(filepath.Join(s.Dir, installedFile))
	return TimerName(name)
}

// Install has the system call tick each minute, by this timer and by no other.
func (s Schedule) Install(name TimerName, call Call) error {
	timer, err := name.Timer()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	earlier := s.Installed()
	if err := timer.install(call); err != nil {
		if earlier != name {
			// What could not be started must not be left half written.
			_ = timer.remove()
		}
		return err
	}
	if earlier != name {
		err = s.Uninstall()
	}
	return errors.Join(err, renameio.WriteFile(filepath.Join(s.Dir, installedFile), []byte(name), 0o600))
}

// Uninstall takes the timer out, if there is one. The jobs stay.
func (s Schedule) Uninstall() error {
	if s.Installed() == "" {
		return nil
	}
	timer, err := s.Installed().Timer()
	if err != nil {
		return err
	}
	if err := timer.remove(); err != nil {
		return err
	}
	return errors.Join(os.Remove(filepath.Join(s.Dir, installedFile)), os.RemoveAll(filepath.Join(s.Dir, tickedFile)))
}

func writeFiles(entries []Entry) error {
	for _, entry := range entries {
		if err := os.MkdirAll(filepath.Dir(entry.Place), 0o755); err != nil {
			return err
		}
		if err := renameio.WriteFile(entry.Place, []byte(entry.Text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func removeFiles(entries []Entry) error {
	for _, entry := range entries {
		if err := os.Remove(entry.Place); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// systemError is a failure of one of the system's programs, with what it said.
type systemError struct {
	command, said string
	cause         error
}

func (e systemError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", e.command, e.cause, e.said), ": ")
}

func system(input string, argv ...string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	var said bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), strings.NewReader(input), &said
	out, err := cmd.Output()
	if err != nil {
		return "", systemError{strings.Join(argv, " "), strings.TrimSpace(said.String()), err}
	}
	return string(out), nil
}

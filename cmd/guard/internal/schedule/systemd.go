package schedule

import (
	"fmt"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
)

// systemd is a user timer, and the service that it starts.
type systemd struct{}

const unitName = "guard-schedule"

// quoteForUnit makes one word of text in a unit file, where % starts a specifier.
func quoteForUnit(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}

func (systemd) Entries(call Call) []Entry {
	// systemd refuses a program whose own path holds a quote or a backslash, so env starts guard.
	words := []string{"/usr/bin/env"}
	for _, word := range append(call.Env, call.Program) {
		words = append(words, quoteForUnit(strings.ReplaceAll(word, "$", "$$")))
	}
	unit := filepath.Join(filepath.Dir(files.Config()), "systemd/user", unitName)
	return []Entry{
		{unit + ".service", fmt.Sprintf(`[Unit]
Description=Run guard's jobs that are due

[Service]
Type=oneshot
ExecStart=%s schedule tick
`, strings.Join(words, " "))},
		{unit + ".timer", `[Unit]
Description=Run guard's jobs that are due, each minute

[Timer]
OnCalendar=minutely
AccuracySec=5s

[Install]
WantedBy=timers.target
`},
	}
}

func (t systemd) install(call Call) error {
	if err := writeFiles(t.Entries(call)); err != nil {
		return err
	}
	if _, err := system("", "systemctl", "--user", "daemon-reload"); err != nil {
		return err
	}
	_, err := system("", "systemctl", "--user", "enable", "--now", unitName+".timer")
	return err
}

func (t systemd) remove() error {
	// With no manager running there is nothing to stop, and the files must go all the same.
	_, _ = system("", "systemctl", "--user", "disable", "--now", unitName+".timer")
	entries := t.Entries(Call{})
	enabled := Entry{Place: filepath.Join(filepath.Dir(entries[0].Place), "timers.target.wants", unitName+".timer")}
	err := removeFiles(append(entries, enabled))
	_, _ = system("", "systemctl", "--user", "daemon-reload")
	return err
}

package schedule

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// launchd is a launch agent in the user's login session.
type launchd struct{}

const agentLabel = "guard.schedule"

func loginDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (launchd) Entries(call Call) []Entry {
	var arguments strings.Builder
	for _, word := range slices.Concat([]string{"/usr/bin/env"}, call.Env, []string{call.Program, "schedule", "tick"}) {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", html.EscapeString(word))
	}
	text := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>StartInterval</key>
	<integer>%.0f</integer>
	<key>RunAtLoad</key>
	<true/>
</dict>
</plist>
`, agentLabel, arguments.String(), tickPeriod.Seconds())
	return []Entry{{filepath.Join(files.Home(), "Library/LaunchAgents", agentLabel+".plist"), text}}
}

func (t launchd) install(call Call) error {
	// launchd refuses to load an agent that is loaded.
	if err := t.remove(); err != nil {
		return err
	}
	entries := t.Entries(call)
	if err := writeFiles(entries); err != nil {
		return err
	}
	_, err := system("", "launchctl", "bootstrap", loginDomain(), entries[0].Place)
	return err
}

func (t launchd) remove() error {
	// It fails where the agent is not loaded.
	_, _ = system("", "launchctl", "bootout", loginDomain()+"/"+agentLabel)
	return removeFiles(t.Entries(Call{}))
}

package main

import (
	"fmt"
	"os"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/proxy"
	"guard/recorder"
)

// listLive reads files and locks, so it works whatever state the record is in.
func (o sessionsOptions) listLive() error {
	sessions, err := liveSessions(o.period.all)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return printJSON(list(sessions))
	case len(sessions) == 0:
		remark("no session is running")
	}
	for _, s := range sessions {
		printLive(s)
	}
	return nil
}

func printLive(s proxy.LiveSession) {
	fmt.Printf("%s  %s\n", bold.paint(recorder.ShortID(s.ID)),
		wording.Printable(fmt.Sprintf("%s, since %s, in %s", inRole(s.Agent, s.Role), localMinute(s.Start), s.Root)))
	if q := s.Question; q != nil {
		fmt.Println("  waits   " + wording.Printable(fmt.Sprintf("for your answer since %s: %s (rule %s)",
			localMinute(q.Since), q.Subject, q.Rule)))
	}
	if s.Lingering {
		fmt.Println("  ended   and still guards what the agent left running")
	}
	if len(s.Allowed) > 0 {
		fmt.Println("  lifted  " + wording.Printable(strings.Join(s.Allowed, ", ")))
	}
	for _, claim := range s.Claims {
		name := claim.Path
		if rest, ok := files.Within(s.Root, name); ok {
			name = rest
		}
		if claim.Subagent != "" {
			name += " (subagent " + inRole(claim.Subagent, claim.Role) + ")"
		}
		fmt.Println("  claims  " + wording.Printable(name))
	}
}

func inRole(who, role string) string {
	if role == "" {
		return who
	}
	return who + " as " + role
}

// currentRole returns the role that GUARD_ROLE names or, inside a session, that
// the session was started with.
func currentRole() string {
	role, id := os.Getenv("GUARD_ROLE"), os.Getenv("GUARD_SESSION")
	if role != "" || id == "" {
		return role
	}
	for _, s := range proxy.LiveSessions() {
		if s.ID == id {
			return s.Role
		}
	}
	return ""
}

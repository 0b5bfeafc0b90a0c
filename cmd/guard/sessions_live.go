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

func printLiveSessions(sessions []proxy.LiveSession) {
	if len(sessions) == 0 {
		remark("no session is running")
	}
	for _, s := range sessions {
		printLive(s)
	}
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
		name := files.NameFrom(s.Root, claim.Path)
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

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy"
	"guard/recorder"
)

func newAllowCommand() *cobra.Command {
	var id string
	var forget bool
	cmd := &cobra.Command{
		Use:   "allow RULE",
		Short: "Lift one rule for a running session, or forget what p allowed",
		Long: `Lift a rule, even one that denies, until the session ends. Run it from another
terminal. It answers an open question about that rule; after a refusal, tell the
agent to try again. Where several sessions are running in the project, name one
with --session. An organisation's rule cannot be lifted.

With --forget, drop all that the answer p has allowed under that rule in this
project. guard rules list shows these answers.`,
		Example: "  guard allow git-force-push\n  guard allow --forget ci-workflow",
		Args:    cobra.ExactArgs(1),
		PreRunE: personOnly,
		RunE: inProject(func(c call) error {
			if forget {
				return forgetAnswers(c.project, c.args[0])
			}
			return allow(c.project, c.args[0], id)
		}),
	}
	cmd.Flags().StringVar(&id, "session", "", "the session's `ID`, or the start of it")
	cmd.Flags().BoolVar(&forget, "forget", false, "drop what the answer p has allowed under the rule")
	cmd.MarkFlagsMutuallyExclusive("session", "forget")
	return cmd
}

func forgetAnswers(project git.Project, rule string) error {
	dropped, err := policy.Forget(project, rule)
	if err != nil {
		return err
	}
	if len(dropped) == 0 {
		return hints.Add(fmt.Errorf("no answer is remembered for %q in this project", rule), "guard rules list shows those that are")
	}
	for _, answer := range dropped {
		fmt.Println(wording.Printable(rule + " asks again about " + answer.String()))
	}
	return nil
}

func allow(project git.Project, rule, id string) error {
	session, err := pickLive(project, id)
	if err != nil {
		return err
	}
	if rules, err := policy.Load(git.Find(session.Project)); err == nil && rules.Binds(rule) {
		return hints.Add(fmt.Errorf("%s is your organisation's rule, and cannot be lifted", rule),
			"only "+policy.OrganisationFile()+" can loosen it")
	}
	if !slices.Contains(session.Rules(), rule) {
		hint := policy.Suggest(rule, session.Rules(), "guard rules list shows the ids")
		return hints.Add(fmt.Errorf("that session has no rule %q", rule), hint)
	}
	if err := session.Allow(rule); err != nil {
		return err
	}
	fmt.Printf("%s is lifted for %s until it ends\n", rule, liveName(session))
	return nil
}

func pickLive(project git.Project, id string) (proxy.LiveSession, error) {
	sessions := slices.DeleteFunc(liveSessions(project, id != ""), func(s proxy.LiveSession) bool { return !strings.HasPrefix(s.ID, id) })
	// A dev server left from this morning must not stand in the way of today's agent.
	if active := slices.DeleteFunc(slices.Clone(sessions), func(s proxy.LiveSession) bool { return s.Lingering }); len(active) > 0 {
		sessions = active
	}
	switch len(sessions) {
	case 1:
		return sessions[0], nil
	case 0:
		none := "no session is running in this project"
		if id != "" {
			none = fmt.Sprintf("no running session has the id %q", id)
		}
		return proxy.LiveSession{}, hints.Add(errors.New(none), "guard sessions --live --all lists those that are running")
	}
	names := lists.Map(sessions, liveName)
	return proxy.LiveSession{}, hints.Add(errors.New("several sessions are running: "+strings.Join(names, ", ")), "name one with --session")
}

// liveSessions returns this project's running sessions; with all, or outside a
// repository, every project's.
func liveSessions(project git.Project, all bool) []proxy.LiveSession {
	return slices.DeleteFunc(proxy.LiveSessions(), func(s proxy.LiveSession) bool {
		return !all && project.IsRepository() && s.Project != project.ID()
	})
}

func liveName(s proxy.LiveSession) string {
	return fmt.Sprintf("%s session %s", wording.Printable(s.Agent), recorder.ShortID(s.ID))
}

package proxy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/proxy/session"
	"guard/recorder"
)

func (s *supervisor) warn(text string) { s.monitor.Notice("warning: " + text) }

func (s *supervisor) fail(err error) {
	text := "error: " + err.Error()
	if hint := hints.Of(err); hint != "" {
		text += "\nhint: " + hint
	}
	s.monitor.Notice(text)
}

// announce says, before the agent starts, what is wrong or missing.
func (s *supervisor) announce(has session.Protection, kernelFault error, agentNotices []string) {
	name := s.target.agentName()
	for _, warning := range s.session.Warnings() {
		s.warn(warning)
	}
	if leaves := s.target.launch.Leaves; leaves != "" {
		s.warn(leaves)
	}
	if kernelFault != nil && !s.NoKernel && runtime.GOOS == "linux" {
		s.warn(fmt.Sprintf("the kernel interceptor is off: %v; %s", kernelFault, remaining(has)))
	}

	// The rest will be the same at every launch, so it is said at the first.
	limits := slices.Clone(agentNotices)
	if len(limits) > 0 && has.Kernel {
		limits[0] += "; " + remaining(has)
	}
	// A plain program on a pipe has nothing wrong with it for being one.
	worthSaying := s.target.agent != nil || isTerminal(os.Stderr)
	if !has.Kernel && worthSaying {
		limits = append(limits, withoutKernel(name, has))
	}
	if !has.Briefed && s.session.Briefing.Text != "" && s.target.launch.Leaves == "" && worthSaying {
		limits = append(limits, name+" is not briefed: it can read the project's instructions from $GUARD_CONTEXT_FILE, "+
			"or an [agent."+name+"] table in your policy can name its flag for them")
	}
	for _, limit := range limits {
		if firstTime(name, limit) {
			s.monitor.Notice("note: " + limit)
		}
	}
}

func remaining(has session.Protection) string {
	var names []string
	for _, live := range has.Interceptors() {
		names = append(names, string(live))
	}
	if len(names) == 1 {
		return "only the audit remains, which reports afterwards and stops nothing"
	}
	return "the " + wording.List(names, "and") + " interceptors remain"
}

func withoutKernel(name string, has session.Protection) string {
	const lead = "without the kernel interceptor, "
	switch {
	case has.Hooks && has.Shell:
		return lead + "what " + name + "'s scripts do inside is only reported afterwards"
	case has.Hooks:
		return lead + "what " + name + "'s scripts do inside is only reported afterwards; it ignores the shell interceptor"
	case has.Shell:
		return lead + "guard stops only what " + name + " runs through $SHELL, or bash, sh or zsh on PATH; " +
			"its own edits are only reported afterwards"
	}
	return lead + "nothing stops " + name + ": it has no hooks and ignores the shell interceptor, so changes are only reported afterwards"
}

// firstTime reports whether the user has yet to be told this of this agent.
func firstTime(agent, text string) bool {
	dir := filepath.Join(files.Data(), "said")
	_ = os.MkdirAll(dir, 0o700)
	return !errors.Is(os.Mkdir(filepath.Join(dir, checksum.Of(agent + "\n" + text)[:16]), 0o700), os.ErrExist)
}

// summarise gives a person a closing line for each project in which something happened. A pipe gets none.
func (s *supervisor) summarise(outcomes []session.Outcome, staysBehind bool) {
	if !isTerminal(os.Stderr) {
		return
	}
	eventful := slices.DeleteFunc(slices.Clone(outcomes), func(o session.Outcome) bool { return o.Files+o.Refusals+len(o.Looks) == 0 })
	if len(eventful) == 0 {
		eventful = outcomes[:1]
	}
	for i, outcome := range eventful {
		s.summariseProject(outcome, staysBehind && i == len(eventful)-1)
	}
}

// summariseProject gives one closing line, and says how to get back what the session replaced.
func (s *supervisor) summariseProject(summary session.Outcome, staysBehind bool) {
	where := "session " + recorder.ShortID(summary.ID)
	if !summary.Recorded {
		where = "not recorded"
	}
	line := wording.Count(summary.Files, "file") + " changed, " + wording.Count(summary.Refusals, "refusal") + ", " + where
	if summary.ID != s.id {
		line += " in " + summary.Root
	}
	if len(summary.Looks) > 0 {
		line += "; " + wording.Count(len(summary.Looks), "thing") + " to look at"
		if summary.Recorded {
			line += ": guard show " + recorder.ShortID(summary.ID)
		}
	}
	if staysBehind {
		line += "; guard stays behind for what is still running"
	}
	s.monitor.Notice(line)
	var losses []string
	for _, look := range summary.Looks {
		if look.Kind == recorder.LookReplaced || look.Kind == recorder.LookOutside {
			losses = append(losses, look.String())
		}
	}
	for _, loss := range wording.First(losses, 3) {
		s.monitor.Notice(loss)
	}
}

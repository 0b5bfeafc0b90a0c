package proxy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/proxy/session"
	"guard/recorder"
)

func (s *supervisor) warn(text string) { s.monitor.Notice("warning: " + text) }

func (s *supervisor) fail(err error) {
	text := "error: " + err.Error()
	var hinted interface{ Hint() string }
	if errors.As(err, &hinted) && hinted.Hint() != "" {
		text += "\nhint: " + hinted.Hint()
	}
	s.monitor.Notice(text)
}

// announce says, before the agent starts, what is wrong or missing.
func (s *supervisor) announce(has session.Protection, kernelFault error, agentNotices []string) {
	rules, name := s.session.Policy, s.target.agentName()
	for _, warning := range slices.Concat(rules.Warnings, s.session.Briefing.Warnings) {
		s.warn(warning)
	}
	if len(rules.Untrusted) > 0 {
		s.warn("not in force until you run guard trust: " + strings.Join(rules.Untrusted, "; "))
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
	sum := sha256.Sum256([]byte(agent + "\n" + text))
	_ = os.MkdirAll(dir, 0o700)
	return !errors.Is(os.Mkdir(filepath.Join(dir, hex.EncodeToString(sum[:8])), 0o700), os.ErrExist)
}

// summarise gives a person the session's closing line, and says how to get back what it replaced. A pipe gets none.
func (s *supervisor) summarise(summary recorder.Summary) {
	if !isTerminal(os.Stderr) {
		return
	}
	where := "session " + recorder.ShortID(s.id)
	if !summary.Recorded {
		where = "not recorded"
	}
	line := wording.Count(summary.Files, "file") + " changed, " + wording.Count(summary.Refusals, "refusal") + ", " + where
	if len(summary.Looks) > 0 {
		line += "; " + wording.Count(len(summary.Looks), "thing") + " to look at"
		if summary.Recorded {
			line += ": guard show " + recorder.ShortID(s.id)
		}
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

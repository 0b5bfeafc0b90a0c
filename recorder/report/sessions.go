package report

import (
	"slices"

	"guard/interceptors"
	"guard/recorder"
)

func (b *builder) addSessions() error {
	r := b.report
	r.WeakSessions = []WeakSession{}
	for s, err := range b.store.Sessions(b.both) {
		if err != nil {
			return err
		}
		totals := &r.Totals
		if s.Start.UnixMilli() < r.Since.UnixMilli() {
			totals = &r.Before.Totals
		}
		totals.Sessions++
		gap := gapOf(s)
		if gap == "" {
			continue
		}
		if totals.WeakSessions++; totals == &r.Totals {
			r.WeakSessions = append(r.WeakSessions, WeakSession{s.ID, s.Agent, r.local(s.Start), s.Title, s.Interceptors, gap})
		}
	}
	return nil
}

// gapOf says what a session lacked, or "". An agent that has no hooks lacks
// nothing under the kernel interceptor: that is all that guard can give it.
func gapOf(s recorder.Session) string {
	has := func(i interceptors.Interceptor) bool { return slices.Contains(s.Interceptors, i) }
	// A session that was opened and closed gave its hooks no cause to fire.
	silent := has(interceptors.Hook) && !s.HooksFired && s.Files+s.Refusals > 0
	switch {
	case s.FromHistory():
		return ""
	case has(interceptors.Kernel) && silent:
		return "its hooks never fired, so lines were not judged whole and content was checked only afterwards"
	case has(interceptors.Kernel):
		return ""
	case has(interceptors.Hook) && !silent:
		return "no kernel interceptor, so what scripts did inside was only reported afterwards"
	case has(interceptors.Shell):
		return "no kernel interceptor and no hooks, so only shell commands could be stopped"
	}
	return "only the audit, so nothing could be stopped"
}

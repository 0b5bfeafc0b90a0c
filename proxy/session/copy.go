package session

import (
	"guard/interceptors"
	"guard/interceptors/files"
	"slices"
)

// hasCopy reports whether guard will have a copy of all that an action destroys.
func (s *Session) hasCopy(v interceptors.Verdict) bool {
	return s.record.Recorder != nil && len(v.GitStakes) == 0 && !slices.ContainsFunc(v.Stakes, func(stake interceptors.Stake) bool {
		_, inProject := files.Within(s.Project.Root, stake.Path)
		return !inProject || stake.Owner == interceptors.Secret
	}) && !slices.ContainsFunc(v.Writes, func(w interceptors.Write) bool { return w.Ignored && !w.Output })
}

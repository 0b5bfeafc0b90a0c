package recorder

import (
	"path/filepath"
	"slices"
)

// Private returns the task without what anyone typed or ran, and without any path that tells where its project lies.
func (t Task) Private() Task {
	outside := func(path string) bool { return !filepath.IsLocal(path) }
	private := t
	private.Text, private.Summary, private.Root = unnamed, "", ""
	if t.Project != "" {
		private.Project = filepath.Base(t.Project)
	}
	private.Files = slices.DeleteFunc(slices.Clone(t.Files), outside)
	private.Hits = make([]Hit, len(t.Hits))
	for i, hit := range t.Hits {
		// A subject may be a command, and a reason or a source may quote one, or a path.
		private.Hits[i] = Hit{Rule: hit.Rule, Decision: hit.Decision, Answer: hit.Answer, Interceptor: hit.Interceptor, Time: hit.Time}
	}
	return private
}

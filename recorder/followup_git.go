package recorder

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// laterEdit is how a task's file was found after the task.
type laterEdit struct {
	File
	now     keep.Version
	content []byte
}

// withoutGits drops the edits that are no verdict on a task: those that follow the commit of
// its work, a stash that holds its work, and what a pull merged into it.
func (d dataDir) withoutGits(project git.Project, t Task, edits []laterEdit) []laterEdit {
	if len(edits) == 0 || !project.IsRepository() {
		return edits
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	log, stashed := allCommitsSince(project, t.Start), stashedSince(ctx, project, t.End)
	return slices.DeleteFunc(edits, func(e laterEdit) bool {
		_, committed := log.commitOf(e.File, t.Start)
		return committed || stashed[e.Path] || d.isMerge(ctx, project, e)
	})
}

// stashedSince returns the paths that the stashes made since a time have put aside.
func stashedSince(ctx context.Context, project git.Project, since time.Time) map[string]bool {
	paths := map[string]bool{}
	// Where git cannot say, the files count as edited.
	stashes, _ := project.Command(ctx, "stash", "list", "--format=%H %ct").Lines()
	for _, stash := range stashes {
		id, made, _ := strings.Cut(stash, " ")
		if seconds, _ := strconv.ParseInt(made, 10, 64); seconds < since.Unix() {
			continue
		}
		changes, _ := gitread.Stashed(ctx, project, id)
		for _, c := range changes {
			paths[c.Path] = true
		}
	}
	return paths
}

// isMerge reports whether a file holds just the task's change and those that HEAD has gained since.
func (d dataDir) isMerge(ctx context.Context, project git.Project, e laterEdit) bool {
	before, err1 := d.kept().Text(e.before)
	after, err2 := d.kept().Text(e.after)
	if err1 != nil || err2 != nil || e.now.Same(e.before) {
		return false
	}
	head, err := project.Command(ctx, "cat-file", "blob", "HEAD:"+e.Path).Text()
	// A file that is as HEAD has it may be a person's mending, committed.
	if err != nil || head == string(e.content) {
		return false
	}
	merged, ok := textdiff.Merge(before, after, []byte(head))
	return ok && textdiff.SameButForLayout(merged, e.content)
}

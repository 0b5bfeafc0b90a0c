package repo

import (
	"maps"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/recorder/keep"
)

// detached is the name under which the commits of a HEAD with no branch are kept.
const detached = branches + "detached"

// dropped returns what one state holds and nothing reaches in the next, which is the present.
func (r repository) dropped(from, to *state) keep.Dropped {
	d := keep.Dropped{Refs: r.droppedRefs(from.refs(), to.refs()), Staged: r.droppedVersions(from, to)}
	for _, s := range from.stashes {
		if position(to.stashes, s.ID) < 0 {
			d.Refs = append(d.Refs, keep.Tip{Ref: keep.StashRef, Commit: s.ID, Message: s.Message})
		}
	}
	return d
}

func (r repository) droppedRefs(before, after refs) (tips []keep.Tip) {
	var ids []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if id := before[name]; id != after[name] && !strings.HasPrefix(id, symbolic) {
			if name == head {
				name = detached
			}
			tips, ids = append(tips, keep.Tip{Ref: name, Commit: id}), append(ids, id)
		}
	}
	lost := r.unreached(ids, "--not", "--branches", "--tags", "--remotes", head)
	// A tag may have a message of its own.
	return slices.DeleteFunc(tips, func(t keep.Tip) bool { return !lost[t.Commit] && !strings.HasPrefix(t.Ref, tags) })
}

// droppedVersions leaves out what was committed, since the index still has that.
func (r repository) droppedVersions(from, to *state) git.Listing {
	if from.sameIndex(to) {
		return nil
	}
	// With the present unknown, all that was staged is a candidate.
	old, _ := r.stagedIn(from)
	now, _ := r.stagedIn(to)
	versions := git.Listing{}
	var ids []string
	for path, entry := range old {
		// The sides of a conflict come from commits.
		if f := strings.Fields(entry); entry != now[path] && len(f) == 3 && f[2] == "0" && f[0] != git.ModeSubmodule {
			versions[path], ids = git.File{Mode: f[0], ID: f[1]}, append(ids, f[1])
		}
	}
	lost := r.unreached(ids, "--objects", "--no-object-names", "--not", "--indexed-objects")
	maps.DeleteFunc(versions, func(_ string, f git.File) bool { return !lost[f.ID] })
	return versions
}

// unreached returns those of the ids that git rev-list lists with these arguments; all, where it fails.
func (r repository) unreached(ids []string, args ...string) map[string]bool {
	if len(ids) == 0 {
		return nil
	}
	list := r.git(slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, args, []string{"--"})...)
	listed, err := list.Input(strings.Join(ids, "\n") + "\n").Lines()
	if err != nil {
		listed = ids
	}
	lost := map[string]bool{}
	for _, id := range listed {
		lost[id] = true
	}
	return lost
}

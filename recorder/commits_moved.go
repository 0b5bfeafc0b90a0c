package recorder

import (
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/git"
)

// reading is where things stood when a project's commits were read.
type reading struct {
	// written is when the latest of its tasks' changes was stored. A task can end after the commit of its work.
	written int64
	tips    []string
}

func (r reading) String() string {
	return strconv.FormatInt(r.written, 10) + " " + strings.Join(r.tips, " ")
}

func parseReading(text string) (r reading) {
	written, tips, _ := strings.Cut(text, " ")
	r.written, _ = strconv.ParseInt(written, 10, 64)
	r.tips = strings.Fields(tips)
	return r
}

// concerned cuts tasks, which are newest first, after the last that anything since the earlier reading bears on.
// Only the commits that have come or gone are read for that, so a new one does not cost a month of others.
func (s *Store) concerned(project git.Project, tasks []candidate, then, now reading) ([]candidate, error) {
	if len(then.tips) == 0 {
		return tasks, nil
	}
	since := tasks[len(tasks)-1].start
	added, ok := commitsSince(project, since, now.tips, then.tips)
	dropped, alsoOK := commitsSince(project, since, then.tips, now.tips)
	if !ok || !alsoOK {
		return tasks, nil
	}
	// builtOn holds the versions that a concerned task started from, which are committed with its own.
	builtOn, count := map[content]bool{}, 0
	bears := func(f File) bool {
		before, after := content{f.Path, f.before.Hash}, content{f.Path, f.after.Hash}
		_, bringsBefore := added.brought[before]
		_, bringsAfter := added.brought[after]
		_, touched := added.touched[f.Path]
		_, lost := dropped.touched[f.Path]
		return bringsBefore || bringsAfter || builtOn[after] || lost || touched && len(added.reverts) > 0
	}
	for i, t := range tasks {
		files, err := s.Files(t.id)
		if err != nil {
			return nil, err
		}
		if t.written > then.written || slices.ContainsFunc(files, bears) {
			count = i + 1
			for _, f := range files {
				builtOn[content{f.Path, f.before.Hash}] = true
			}
		}
	}
	return tasks[:count], nil
}

func revisions(from, without []string) string {
	lines := slices.Clone(from)
	for _, tip := range without {
		lines = append(lines, "^"+tip)
	}
	return strings.Join(lines, "\n") + "\n"
}

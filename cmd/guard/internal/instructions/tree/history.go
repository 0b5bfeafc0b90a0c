package tree

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/recorder/notes/prose"
)

// placeholder matches a file that holds a folder open.
const placeholder prose.Pattern = `(?i)(?:^|/)(?:\.gitkeep|\.keep|\.gitignore|readme\.md|(?:[^/]*[-_.])?(?:template|placeholder|sample|example)\.\w+)$`

// Tracked returns those of the names that git had, as a file or as a folder, in
// the last commit, or that a recent commit deleted. A shallow clone knows fewer.
// Each has the last revision that held it.
func (t *Tree) Tracked(ctx context.Context, candidates []string) map[string]string {
	// The bound keeps the cost apart from the project's age.
	const recent = "--max-count=1000"
	tracked := map[string]string{}
	if len(candidates) == 0 || !t.Project.IsRepository() {
		return tracked
	}
	held := func(name, revision string) {
		for ; name != "." && tracked[name] == ""; name = path.Dir(name) {
			tracked[name] = revision
		}
	}
	candidates = slices.Compact(slices.Sorted(slices.Values(candidates)))
	for _, name := range candidates {
		if _, listed := slices.BinarySearch(t.Files, name); listed || len(t.Under(name)) > 0 {
			held(name, "HEAD")
		}
	}
	// With no commit yet these fail, and the index is all there is to know.
	committed, _ := t.List(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", "HEAD", "--"}, candidates...)...)
	for _, name := range committed {
		held(name, "HEAD")
	}
	commits, _ := t.Project.Git(ctx, "rev-list", "--no-merges", recent, "HEAD", "--").Output()
	cmd := t.Project.Git(ctx, append([]string{"diff-tree", "--stdin", "-r", "-z", "--name-status", "--diff-filter=D", "--"}, candidates...)...)
	cmd.Stdin = bytes.NewReader(commits)
	out, _ := cmd.Output()
	// Each commit's id is followed by a D and a name for each file that it deleted.
	for fields, commit := names(out), ""; len(fields) > 1; fields = fields[1:] {
		if fields[0] != "D" {
			commit = fields[0]
			continue
		}
		fields = fields[1:]
		// A folder that never held more than a placeholder is still to be filled.
		if !placeholder.In(fields[0]) {
			held(fields[0], commit+"^")
		} else if tracked[fields[0]] == "" {
			tracked[fields[0]] = commit + "^"
		}
	}
	return tracked
}

// Defined reports whether any commit gave one of the files, which may be
// patterns, a line that matches a POSIX expression.
func (t *Tree) Defined(ctx context.Context, files []string, line string) bool {
	out, _ := t.Project.Git(ctx, append([]string{"log", "--max-count=1", "--format=%h", "--no-patch", "-G" + line, "--"}, files...)...).Output()
	return len(out) > 0
}

// Settled is a revision far enough back that what it said has been read since.
const Settled = "HEAD~9"

// Past returns a file's text at a revision, or "" if it was not there. For a
// link, that is the text of what it leads to now.
func (t *Tree) Past(ctx context.Context, revision, file string) string {
	if _, known := t.past[revision+":"+file]; !known {
		names := []string{file}
		// These two are asked of most names, and git costs most to start.
		if revision == Settled || revision == "HEAD" {
			names = append(names, t.instructed...)
		}
		t.recall(ctx, revision, names)
	}
	return t.past[revision+":"+file]
}

func (t *Tree) recall(ctx context.Context, revision string, names []string) {
	// A line break would end a request.
	names = slices.DeleteFunc(names, func(file string) bool { return strings.Contains(file, "\n") })
	var requests strings.Builder
	for _, file := range names {
		target, _ := filepath.EvalSymlinks(t.Path(file))
		if name, inside := files.Within(t.Project.Root, target); inside && !strings.Contains(name, "\n") {
			file = name
		}
		requests.WriteString(revision + ":./" + file + "\n")
	}
	cmd := t.Project.Git(ctx, "cat-file", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(requests.String())
	out, _ := cmd.Output()
	// Each answer is a size and the text, or one line that says it is missing.
	rest := string(out)
	for _, file := range names {
		var header, text string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(rest) {
			text, rest = rest[:size], rest[size+1:]
		}
		t.past[revision+":"+file] = text
	}
}

// Said reports whether a file held a text at a revision.
func (t *Tree) Said(ctx context.Context, revision, file, text string) bool {
	return strings.Contains(prose.Fold(t.Past(ctx, revision, file)), prose.Fold(text))
}

// Stood reports whether a file had a line at a revision, in a project that is not young.
func (t *Tree) Stood(ctx context.Context, revision, file string, line int) bool {
	return t.HadLine(ctx, revision, file, line) && !t.Young(ctx)
}

// HadLine reports whether a file had one of its lines at a revision.
func (t *Tree) HadLine(ctx context.Context, revision, file string, line int) bool {
	lines := strings.SplitN(t.Text(file), "\n", line)
	// Every text holds a blank line, so the next one with words stands for it.
	text, _, _ := strings.Cut(strings.TrimSpace(lines[len(lines)-1]), "\n")
	return t.Said(ctx, revision, file, strings.TrimSpace(text))
}

// Young reports whether the project has too little history for a path's absence
// from it to tell anything. A shallow clone only looks young.
func (t *Tree) Young(ctx context.Context) bool {
	if t.young == nil {
		t.young = new(t.hasFewCommits(ctx))
	}
	return *t.young
}

func (t *Tree) hasFewCommits(ctx context.Context) bool {
	const old = 10
	commits, _ := t.Project.Git(ctx, "rev-list", fmt.Sprint("--max-count=", old), "HEAD", "--").Output()
	if bytes.Count(commits, []byte("\n")) == old {
		return false
	}
	shallow, _ := t.Project.Git(ctx, "rev-parse", "--is-shallow-repository").Output()
	return !bytes.HasPrefix(shallow, []byte("true"))
}

package tree

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// LastHeld returns the last revision that had each of the names, as a file or as a
// folder: HEAD where the removal is not committed yet. A shallow clone knows fewer.
func (t *Tree) LastHeld(ctx context.Context, names []string) map[string]string {
	held := map[string]string{}
	if len(names) == 0 || !t.Project.IsRepository() {
		return held
	}
	note := func(name, revision string) {
		for ; name != "." && held[name] == ""; name = path.Dir(name) {
			held[name] = revision
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	// With no commit yet these fail, and git has had nothing.
	committed, _ := t.Project.Command(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", "HEAD", "--"}, names...)...).List()
	for _, name := range committed {
		note(name, "HEAD")
	}
	commits, _ := t.Project.Command(ctx, "rev-list", "--no-merges", "HEAD", "--").NoTimeout().Text()
	args := append([]string{"diff-tree", "--stdin", "-r", "-z", "--name-status", "--diff-filter=D", "--"}, names...)
	fields, _ := t.Project.Command(ctx, args...).Input(commits).NoTimeout().List()
	// Each commit's id is followed by a D and a name for each file that it deleted.
	for commit := ""; len(fields) > 1; fields = fields[1:] {
		if fields[0] != "D" {
			commit = fields[0]
			continue
		}
		fields = fields[1:]
		note(fields[0], commit+"^")
	}
	return held
}

// LastMatch returns the last revision in which one of the files, which may be patterns,
// had a line that matches a POSIX expression, or "". The files on disk must have none.
func (t *Tree) LastMatch(ctx context.Context, line string, files ...string) string {
	// Many lines name one script, and each search costs four starts of git.
	search := line + "\x00" + strings.Join(files, "\x00")
	if _, known := t.matches[search]; !known {
		t.matches[search] = t.searchHistory(ctx, line, files)
	}
	return t.matches[search]
}

func (t *Tree) searchHistory(ctx context.Context, line string, files []string) string {
	if t.Project.Command(ctx, append([]string{"grep", "-qE", "-e", line, "HEAD", "--"}, files...)...).Run() == nil {
		return "HEAD"
	}
	args := append([]string{"log", "--max-count=1", "--format=%H^", "--no-patch", "--no-show-signature", "-G" + line, "--"}, files...)
	revision, _ := t.Project.Command(ctx, args...).NoTimeout().Line()
	return revision
}

// LastScript returns the last revision in which a package.json had a script, or "".
func (t *Tree) LastScript(ctx context.Context, manifest, script string) string {
	revision := t.LastMatch(ctx, `"`+regexp.QuoteMeta(script)+`" *:`, manifest)
	if revision == "" || parsePackage(document.Clean(t.Past(ctx, revision, manifest))).Script(script) == "" {
		return ""
	}
	return revision
}

// Past returns a file's text at a revision, or "" if it was not there. For a
// link, that is the text of what it leads to now.
func (t *Tree) Past(ctx context.Context, revision, file string) string {
	if _, known := t.past[revision+":"+file]; !known {
		names := []string{file}
		// HEAD is asked of most names, and git costs most to start.
		if revision == "HEAD" {
			names = append(names, t.instructed...)
		}
		t.readPast(ctx, revision, names)
	}
	return t.past[revision+":"+file]
}

func (t *Tree) readPast(ctx context.Context, revision string, names []string) {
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
	rest, _ := t.Project.Command(ctx, "cat-file", "--batch=%(objectsize)").Input(requests.String()).Text()
	// Each answer is a size and the text, or one line that says it is missing.
	for _, file := range names {
		var header, text string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(rest) {
			text, rest = rest[:size], rest[size+1:]
		}
		t.past[revision+":"+file] = text
	}
}

// HadLine reports whether a file had one of its lines at a revision.
func (t *Tree) HadLine(ctx context.Context, revision, file string, line int) bool {
	lines := strings.SplitN(t.Text(file), "\n", line)
	// Every text holds a blank line, so the next one with words stands for it.
	text, _, _ := strings.Cut(strings.TrimSpace(lines[len(lines)-1]), "\n")
	return strings.Contains(prose.Fold(t.Past(ctx, revision, file)), prose.Fold(strings.TrimSpace(text)))
}

package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

const (
	maxMessageFile = 1 << 20
	// watchFor is how long a commit that was let through may take to appear.
	// After that it has failed, and the next one may be a person's.
	watchFor = 2 * time.Minute
)

// message returns the commit's message, if the command line settles it.
func (c attempt) message() (string, bool) {
	if c.HasFlag("--edit") {
		return "", false
	}
	var paragraphs []string
	for _, word := range c.FlagValues("--message") {
		if word.Unknown {
			return "", false
		}
		paragraphs = append(paragraphs, word.Text)
	}
	if paragraphs != nil {
		return strings.Join(paragraphs, "\n\n"), true
	}
	files := c.FlagValues("--file")
	if len(files) != 1 || files[0].Unknown {
		return "", false
	}
	return c.read(files[0].Text)
}

// read returns a file that git is about to read.
func (c attempt) read(name string) (string, bool) {
	if name == "-" || name == "/dev/stdin" {
		return c.Stdin, c.Stdin != ""
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.Dir, name)
	}
	// A name such as /dev/fd/63 would lead to guard's own descriptor.
	if !c.now || c.Dir == "" || strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "/proc/") {
		return "", false
	}
	text, err := files.ReadRegular(name, maxMessageFile)
	return string(text), err == nil
}

func (c attempt) merging() bool {
	_, err := os.Stat(filepath.Join(c.project.GitDir, "MERGE_HEAD"))
	return err == nil
}

// judgeMessage reports whether the matter is settled before the commit.
func (g *Gate) judgeMessage(c attempt) (settled bool, wrong []interceptors.Match) {
	if len(g.patterns()) == 0 || g.lifted(RuleMessage) || c.HasFlag("--fixup", "--squash") || c.merging() {
		return true, nil
	}
	message, known := c.message()
	if !known {
		// An amend that keeps its message adds no new one.
		return c.HasFlag("--amend") && c.HasFlag("--no-edit") && !c.HasFlag("--message", "--file", "--reuse-message"), nil
	}
	pattern := g.unmet(message)
	switch {
	case pattern == nil:
		return true, nil
	case c.HasFlag("--signoff", "--trailer") && !strings.HasPrefix(pattern.String(), "^"):
		// It may be after a trailer that git has yet to add.
		return false, nil
	}
	m := c.refusal(RuleMessage, mismatch(message, pattern))
	m.Instead = "commit again with a message that matches"
	return true, []interceptors.Match{m}
}

func (g *Gate) patterns() []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, part := range g.config.Policy.Commit.Parts {
		if part.Message != nil {
			patterns = append(patterns, part.Message)
		}
	}
	return patterns
}

// unmet returns a pattern that neither the message nor its first line matches.
func (g *Gate) unmet(message string) *regexp.Regexp {
	// Git writes these itself, and a rebase takes them away.
	if word, _, _ := strings.Cut(message, " "); slices.Contains([]string{"fixup!", "squash!", "amend!"}, word) {
		return nil
	}
	for _, pattern := range g.patterns() {
		if !pattern.MatchString(strings.TrimSpace(message)) && !pattern.MatchString(subjectOf(message)) {
			return pattern
		}
	}
	return nil
}

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return strings.TrimSpace(subject)
}

func mismatch(message string, pattern *regexp.Regexp) string {
	return fmt.Sprintf("the commit message %.200q does not match %s", subjectOf(message), pattern)
}

// watch is a worktree in which a commit with an unknown message was let through.
type watch struct {
	project git.Project
	// last is the newest entry that HEAD's reflog had.
	last  logEntry
	until time.Time
}

type logEntry struct{ commit, when, how, message string }

// reflog returns HEAD's latest moves, the newest first. Unlike a walk of the
// history, it tells a commit made here from one that was pulled in.
func reflog(ctx context.Context, project git.Project) []logEntry {
	// It fails on a branch with no commit yet, which has no moves.
	records, _ := project.Command(ctx, "log", "--walk-reflogs", "-n", "100", "-z", "--date=raw", "--format=%h%n%gd%n%gs%n%B").List()
	var entries []logEntry
	for _, record := range records {
		if parts := strings.SplitN(record, "\n", 4); len(parts) == 4 {
			entries = append(entries, logEntry{parts[0], parts[1], parts[2], parts[3]})
		}
	}
	return entries
}

func (g *Gate) watch(ctx context.Context, project git.Project) {
	w := watch{project: project, until: time.Now().Add(watchFor)}
	if entries := reflog(ctx, project); len(entries) > 0 {
		w.last = entries[0]
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.IndexFunc(g.watched, func(other watch) bool { return other.project == project }); i >= 0 {
		g.watched[i].until = w.until
	} else {
		g.watched = append(g.watched, w)
	}
}

// Pending reports, at little cost, whether [Gate.AfterCommit] has anything to do.
func (g *Gate) Pending() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.watched) > 0
}

// AfterCommit judges the messages that could not be known beforehand. Call it
// after each tool call and at the end of a task. The commits that it reports
// exist, so each match tells the agent to put one right, and is given once.
func (g *Gate) AfterCommit(ctx context.Context) []interceptors.Match {
	g.mu.Lock()
	watched := g.watched
	g.watched = nil
	g.mu.Unlock()
	var matches []interceptors.Match
	for _, w := range watched {
		made := commitsSince(reflog(ctx, w.project), w.last)
		if len(made) == 0 && time.Now().Before(w.until) {
			g.mu.Lock()
			g.watched = append(g.watched, w)
			g.mu.Unlock()
		}
		for _, entry := range made {
			if pattern := g.unmet(entry.message); pattern != nil {
				matches = append(matches, interceptors.Match{
					Rule: RuleMessage, Decision: policy.Deny, Subject: "commit " + entry.commit,
					Why:     mismatch(entry.message, pattern),
					Instead: "the commit was made; reword it before you go on, with git commit --amend -m if it is the latest",
				})
			}
		}
	}
	return g.unlifted(matches)
}

// commitsSince leaves out merges, and commits that were amended since.
func commitsSince(entries []logEntry, last logEntry) []logEntry {
	var made []logEntry
	amended := false
	for _, entry := range entries {
		if entry.when == last.when && entry.how == last.how && entry.commit == last.commit {
			break
		}
		how, _, _ := strings.Cut(entry.how, ":")
		if !amended && slices.Contains([]string{"commit", "commit (initial)", "commit (amend)"}, how) {
			made = append(made, entry)
		}
		amended = how == "commit (amend)"
	}
	return made
}

package recorder

import (
	"context"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// content is one version of one file. A deleted file's hash is "".
type content struct{ path, hash string }

// transition is a file's change from a version to another.
type transition struct {
	from content
	to   string
}

type commit struct {
	id string
	at time.Time
	// age counts the later commits.
	age int
	// revertedBy is the commit that took it back, if any.
	revertedBy string
}

// commitLog is what the commits on any branch have done since some time. Its maps hold the latest commit to do each thing.
type commitLog struct {
	brought map[content]commit
	changed map[transition]commit
	touched map[string]commit
	// reverts holds, by the commit that it takes back, each commit that says so.
	reverts map[string]string
}

// commitsSince reads the commits that the tips in from lead to, and those in without do not. It reports whether git gave them all.
func commitsSince(project git.Project, since time.Time, from, without []string) (commitLog, bool) {
	log := commitLog{map[content]commit{}, map[transition]commit{}, map[string]commit{}, map[string]string{}}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	command := project.Command(ctx, "log", "--stdin", "--root", "--date-order",
		"--since=@"+strconv.FormatInt(since.Unix()-1, 10), "-z", "--raw", "--no-abbrev", "--no-renames",
		"--no-show-signature", "--format=%H %ct %b").Input(revisions(from, without))
	var current commit
	err := gitread.Log(command, func(header string) { current = log.readHeader(header, current.age+1) }, func(c gitread.Change) {
		before, after := presentHash(c.Before.ID), presentHash(c.After.ID)
		keepFirst(log.brought, content{c.Path, after}, current)
		keepFirst(log.changed, transition{content{c.Path, before}, after}, current)
		keepFirst(log.touched, c.Path, current)
	})
	return log, err == nil
}

// allCommitsSince returns an empty log for a project that is gone, or is no repository.
func allCommitsSince(project git.Project, since time.Time) commitLog {
	tips, _ := tipsOf(project)
	log, _ := commitsSince(project, since, tips, nil)
	return log
}

func tipsOf(project git.Project) ([]string, error) {
	return project.Command(context.Background(), "rev-parse", "HEAD", "--branches", "--remotes").Lines()
}

// readHeader takes a commit's id, time and message.
func (log commitLog) readHeader(header string, age int) commit {
	id, rest, _ := strings.Cut(header, " ")
	made, message, _ := strings.Cut(rest, " ")
	seconds, _ := strconv.ParseInt(made, 10, 64)
	c := commit{id, time.Unix(seconds, 0), age, log.reverts[id]}
	// git revert writes this. A revert that was itself reverted takes nothing back.
	for _, reverted := range strings.Split(message, revertLead)[1:] {
		if len(reverted) >= len(id) && c.revertedBy == "" {
			log.reverts[reverted[:len(id)]] = id
		}
	}
	return c
}

// presentHash turns git's id of zeros for an absent file into "".
func presentHash(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

func keepFirst[K comparable](commits map[K]commit, key K, c commit) {
	if _, known := commits[key]; !known {
		commits[key] = c
	}
}

// commitOf returns the commit, made since start, that holds what a task left in a file.
func (log commitLog) commitOf(f File, start time.Time) (commit, bool) {
	c, ok := log.brought[content{f.Path, f.after.Hash}]
	if back, undone := log.changed[transition{content{f.Path, f.after.Hash}, f.before.Hash}]; undone && back.age <= c.age {
		c.revertedBy = back.id
	}
	return c, ok && !c.at.Before(start.Truncate(time.Second))
}

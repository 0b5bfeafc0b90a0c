package repo

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// Short returns an id as it is shown to people.
func Short(id string) string { return id[:min(len(id), 10)] }

// holders returns the refs that lead to a commit.
func (r repository) holders(id string) []string {
	names, _ := r.git("for-each-ref", "--format=%(refname)", "--contains", id, branches, tags, "refs/remotes").Lines()
	return names
}

// describe looks up those of the commits that a ref still leads to.
func (r repository) describe(ids []string) (commits []Commit) {
	for _, id := range ids {
		holders := r.holders(id)
		if len(holders) == 0 && r.git("merge-base", "--is-ancestor", id, head).Run() != nil {
			continue
		}
		about, _ := r.git("log", "-1", "--format=%p%n%s", id, "--").Text()
		parents, subject, _ := strings.Cut(about, "\n")
		commits = append(commits, Commit{
			ID: id, Subject: strings.TrimSpace(subject), Merge: strings.Contains(parents, " "),
			Pushed: slices.ContainsFunc(holders, func(name string) bool { return strings.HasPrefix(name, "refs/remotes/") }),
		})
	}
	return commits
}

func (p *Plan) stay(commits []Commit) {
	for _, c := range commits {
		if !slices.Contains(p.Commits, c) {
			p.Commits = append(p.Commits, c)
		}
	}
}

// FindCommits adds the commits on HEAD since a time that hold these versions of files, by path, as a
// person's commit of the task's work does. It looks no further back than maxCommits.
func (p *Plan) FindCommits(versions map[string]string, since time.Time) {
	if len(versions) == 0 {
		return
	}
	log := p.git("log", "-z", "--raw", "--no-abbrev", "--no-renames", "--format=%H",
		"--max-count="+strconv.Itoa(maxCommits), "--max-age="+strconv.FormatInt(since.Unix(), 10), head, "--")
	var ids []string
	var commit string
	_ = gitread.Log(log, func(id string) { commit = id }, func(c gitread.Change) {
		if versions[c.Path] == c.After.ID && !slices.Contains(ids, commit) {
			ids = append(ids, commit)
		}
	})
	p.stay(p.describe(ids))
}

// Blob returns the content of a file that the repository at dir has.
func Blob(dir, id string) ([]byte, error) {
	text, err := git.Find(dir).Command(context.Background(), "cat-file", "blob", id).Text()
	return []byte(text), err
}

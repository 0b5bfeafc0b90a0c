package recorder

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/checksum"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
)

// A log does not give a file's whole content, by which a recorded task's commit is found.
// So each file of a past task has a sample: the checksum of one line that the task added to it.

// shortestSample leaves out lines that any change might add.
const shortestSample = 12

// sampleOf ignores white space, which a formatter may change. It is 0 for a line that tells nothing.
func sampleOf(line string) int64 {
	if line = strings.Join(strings.Fields(line), ""); len(line) < shortestSample {
		return 0
	}
	return int64(crc32.ChecksumIEEE([]byte(line)))
}

type sampled struct {
	Path   string
	Sample int64
}

type pastCandidate struct {
	id, session string
	start, end  time.Time
	files       []sampled
}

// historyOf starts the name under which the table reconciled has a project's tasks from history. An import removes the row.
const historyOf = "history of "

// FindPastCommits looks for the commits of tasks from history, in one project or in all for "": of
// all tasks once they are imported, and after that of the recent ones.
func (s *Store) FindPastCommits(project string) error {
	fields := func(c *pastCandidate) []any {
		return []any{&c.id, &c.session, moment{&c.start}, moment{&c.end}, asJSON(&c.files)}
	}
	byProject, err := grouped(s, fields, `SELECT project, id, session, started, ended,
		(SELECT json_group_array(json_object('path', path, 'sample', sample)) FROM files WHERE task = t.id AND sample <> 0)
		FROM turns CROSS JOIN tasks t ON t.id = turns.task WHERE (?2 = '' OR t.repository = `+repositoryOf("?2")+`)
		AND (started >= ?1 OR NOT EXISTS (SELECT 1 FROM reconciled r WHERE r.project = ?3 || t.project))
		AND EXISTS (SELECT 1 FROM files WHERE task = t.id AND sample <> 0)
		ORDER BY started DESC`, millis(time.Now().Add(-commitWindow)), project, historyOf)
	for id, tasks := range byProject {
		if project := git.Find(id); project.IsRepository() && project.ID() == id {
			if err := s.findSamples(project, tasks); err != nil {
				return err
			}
		}
	}
	return err
}

// findSamples goes through one project's tasks, newest first.
func (s *Store) findSamples(project git.Project, tasks []pastCandidate) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// A repository with no commit has no tips.
	tips, _ := project.Command(ctx, "rev-parse", "--branches", "--remotes", "HEAD").Text()
	key, state := historyOf+project.ID(), checksum.Of(tips)
	if last, err := s.reconciledAt(key); last == state || err != nil {
		return err
	}
	log := sampledCommits(ctx, project, tasks)
	builtOn := map[[2]string]commit{}
	return s.update(func(tx *database.Tx) {
		for _, t := range tasks {
			addEvidence(tx, t.id, t.evidence(log, builtOn)...)
		}
		tx.Exec(putReconciled, key, state)
	})
}

// evidence takes an earlier task's work on a file as committed when a later one's, in the same session, is.
func (t pastCandidate) evidence(log map[sampled][]commit, builtOn map[[2]string]commit) []Evidence {
	found, reverted, last := 0, 0, commit{}
	for _, f := range t.files {
		c, ok := builtOn[[2]string{t.session, f.Path}]
		for _, adding := range log[f] {
			if !adding.at.Before(t.start.Truncate(time.Second)) && adding.at.Before(t.end.Add(commitWindow)) {
				c, ok = adding, true
			}
		}
		if !ok {
			continue
		}
		if found, last, builtOn[[2]string{t.session, f.Path}] = found+1, c, c; c.revertedBy != "" {
			reverted++
		}
	}
	if !mostOf(found, len(t.files)) {
		return nil
	}
	evidence := []Evidence{{Fact: Committed, Time: last.at, Text: fmt.Sprintf("%s, in %.8s", committedText(found, len(t.files)), last.id)}}
	if mostOf(reverted, len(t.files)) && last.revertedBy != "" {
		evidence = append(evidence, Evidence{Fact: CommitReverted, Text: fmt.Sprintf("its commit was reverted, in %.8s", last.revertedBy)})
	}
	return evidence
}

// sampledCommits returns the commits that added each of the tasks' samples, newest first.
func sampledCommits(ctx context.Context, project git.Project, tasks []pastCandidate) map[sampled][]commit {
	log, paths := map[sampled][]commit{}, map[string]bool{}
	for _, t := range tasks {
		for _, f := range t.files {
			log[f], paths[f.Path] = nil, true
		}
	}
	since := "--since=@" + strconv.FormatInt(tasks[len(tasks)-1].start.Unix()-1, 10)
	// What git has given by the time that it fails or is stopped is still true.
	_ = project.Command(ctx, "-c", "core.quotePath=false", "log", "--branches", "--remotes", "HEAD", "--root", "--date-order",
		"--full-history",
		"--no-merges", since, "-U0", "--no-renames", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature",
		"--format=%x00%H %ct%n%b", "--stdin").Env("GIT_LITERAL_PATHSPECS=1").NoTimeout().
		Input("--\n" + strings.Join(slices.Collect(maps.Keys(paths)), "\n") +
			"\n").Stream(func(out *bufio.Reader) { readSamples(out, log) })
	return log
}

func readSamples(out *bufio.Reader, log map[sampled][]commit) {
	var current commit
	var path string
	reverts := map[string]string{}
	for line, err := out.ReadString('\n'); err == nil; line, err = out.ReadString('\n') {
		switch line = strings.TrimRight(line, "\t\n"); {
		case strings.HasPrefix(line, "\x00"):
			id, made, _ := strings.Cut(line[1:], " ")
			seconds, _ := strconv.ParseInt(made, 10, 64)
			current, path = commit{id: id, at: time.Unix(seconds, 0), revertedBy: reverts[id]}, ""
		case path == "" && strings.HasPrefix(line, revertLead) && current.revertedBy == "":
			id := strings.TrimPrefix(line, revertLead)
			reverts[id[:min(len(id), len(current.id))]] = current.id
		case strings.HasPrefix(line, "+++ "):
			path = line[len("+++ "):]
		case strings.HasPrefix(line, "+"):
			key := sampled{path, sampleOf(line[1:])}
			if commits, wanted := log[key]; wanted {
				log[key] = append(commits, current)
			}
		}
	}
}

// revertLead is what git revert writes into its message.
const revertLead = "This reverts commit "

package keep

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
	"guard/recorder/internal/textdiff"
)

// headMove is an entry in the reflog of HEAD: how is the first word of its message, and at is in seconds.
type headMove struct {
	commit, how string
	at          int64
}

// commits reports whether the move is that of a command that makes a commit of its own.
func (m headMove) commits() bool {
	return slices.Contains([]string{"commit", "revert", "cherry-pick", "am"}, strings.TrimSuffix(m.how, ":"))
}

// headMoves lists the latest few hundred, the oldest first, and none where git fails.
func headMoves(repo git.Project) (moves []headMove) {
	log := repo.Command(context.Background(), "log", "-g", "-300", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	lines, _ := log.Lines()
	for _, line := range slices.Backward(lines) {
		var m headMove
		// A worktree's first entry has no message.
		_, _ = fmt.Sscanf(line, "%s HEAD@{%d} %s", &m.commit, &m.at, &m.how)
		moves = append(moves, m)
	}
	return moves
}

// movesInSpan returns those of the span, after the one that HEAD stood on at its start. There are none where HEAD has stayed.
func (s *Span) movesInSpan(moves []headMove) []headMove {
	// Counted from the end, since a clock can step back.
	i := len(moves)
	for i > 0 && moves[i-1].at >= s.began.Unix() {
		i--
	}
	if i == len(moves) {
		return nil
	}
	return moves[max(i-1, 0):]
}

// journey is what a worktree's switches, pulls, merges, rebases and resets have done to its files in the span.
type journey struct {
	*git.State
	rewritten map[string]bool
	// passed holds the ids that each file had in the commits on the way. "" is for none.
	passed map[string][]string
	// committed holds the ids that the span's commits gave a file. They may be of a person's uncommitted work.
	committed map[string][]string
	// start and head hold the files of the first commit and the last, and base the latter without the span's own commits.
	start, head, base git.Listing
}

// journeyOf returns nil where git has checked nothing out. It starts git only where HEAD has moved.
func (s *Span) journeyOf(repo git.Project) *journey {
	log := Stat(filepath.Join(repo.GitDir, "logs", "HEAD"))
	if !repo.IsRepository() || log.ChangedAt().Before(s.began.Add(-fileTick)) && !gitread.HasReftable(repo) {
		return nil
	}
	ctx, moves := context.Background(), s.movesInSpan(headMoves(repo))
	checksOut := false
	for i := 1; i < len(moves); i++ {
		checksOut = checksOut || !moves[i].commits() && moves[i].commit != moves[i-1].commit
	}
	if !checksOut {
		return nil
	}
	j := &journey{State: git.NewState(repo), rewritten: map[string]bool{}, passed: map[string][]string{}, committed: map[string][]string{}}
	j.start, j.head = repo.Lister(ctx, "").Revision(moves[0].commit), repo.Lister(ctx, "").Revision("HEAD")
	for i, move := range moves[1:] {
		if move.commit == moves[i].commit {
			continue
		}
		changes, _ := gitread.Diff(ctx, repo, moves[i].commit, move.commit)
		// After git reset --soft, HEAD has versions that the files never had.
		followed := move.how != "reset:" || slices.ContainsFunc(changes, func(c gitread.Change) bool { return j.standsAs(c.Path, c.After) })
		for _, c := range changes {
			j.passed[c.Path] = append(j.passed[c.Path], blobID(c.Before), blobID(c.After))
			if move.commits() {
				j.committed[c.Path] = append(j.committed[c.Path], blobID(c.After))
			} else if followed {
				j.rewritten[c.Path] = true
			}
		}
	}
	j.base = withoutCommits(j.head, s.writtenSince(repo, moves[0].commit))
	return j
}

func blobID(f git.File) string {
	if !BlobVersion(f).Exists() {
		return ""
	}
	return f.ID
}

// hadAlready reports whether a version of a file is that of a commit from before the span.
func (j *journey) hadAlready(name, id string) bool {
	return id == blobID(j.start[name]) || slices.Contains(j.passed[name], id) && !slices.Contains(j.committed[name], id)
}

// standsAs reports whether both HEAD and the disk have this version of a file.
func (j *journey) standsAs(name string, f git.File) bool {
	id := blobID(f)
	return id == blobID(j.head[name]) && Stat(filepath.Join(j.Root, name)).Exists() == (id != "") && (id == "" || !j.Dirty(name))
}

// writtenSince is [committedSince] by the authors' dates, which a rebase of somebody's older commits keeps. A merge is git's.
func (s *Span) writtenSince(repo git.Project, start string) git.Listing {
	names, own := git.Listing{}, false
	log := repo.Command(context.Background(), "log", "-z", "--raw", "--no-abbrev", "--no-show-signature", "--no-renames", "--no-merges",
		"--format=%at", "--since=@"+strconv.FormatInt(s.began.Unix(), 10), "HEAD", "^"+start, "--")
	_ = gitread.Log(log, func(date string) {
		at, _ := strconv.ParseInt(date, 10, 64)
		own = at >= s.began.Unix()
	}, func(c gitread.Change) {
		if own {
			names[c.Path] = c.Before
		}
	})
	return names
}

// followHeads counts each change to a file that git also rewrote from where HEAD has ended, in the project and in each checkout.
// HEAD stays there in an undo, so an older version would revert other people's commits, or be that of another branch.
func (s *Span) followHeads(changes []Change) {
	roots, byRoot := map[string]string{}, map[string][]*Change{}
	for i, c := range changes {
		if root := s.tree.checkoutRoot(path.Dir(c.Name), roots); !c.CheckedOut && (root != "" || filepath.IsLocal(c.Name)) {
			byRoot[root] = append(byRoot[root], &changes[i])
		}
	}
	for root, inside := range byRoot {
		repo := git.Find(s.tree.path(root))
		if repo.Root != s.tree.path(root) {
			continue
		}
		if j := s.journeyOf(repo); j != nil {
			s.follow(j, root+"/", inside)
		}
	}
}

func (s *Span) follow(j *journey, prefix string, changes []*Change) {
	edited, carried, started := git.Listing{}, git.Listing{}, git.Listing{}
	for _, c := range changes {
		name := strings.TrimPrefix(c.Name, prefix)
		switch base := j.base[name]; {
		case !j.rewritten[name] || c.Before.Exists() && c.Before.Hash == "":
		case !j.hadAlready(name, c.Before.Hash):
			carried[name], started[name] = base, j.start[name]
		case j.standsAs(name, base):
			c.Before = c.After
		case blobID(base) != c.Before.Hash:
			edited[name] = base
		}
	}
	put, theirs, ancestors := s.tree.fetch(j.Project, edited), s.tree.fetch(j.Project, carried), s.tree.fetch(j.Project, started)
	for _, c := range changes {
		name := strings.TrimPrefix(c.Name, prefix)
		if v, ok := put[name]; ok {
			c.Before, c.Owner = v.withPermOf(c.After), interceptors.InGit
		} else if v, ok := theirs[name]; ok && s.tree.isMergeOf(c.Name, ancestors[name], c.Before, v) {
			c.Before = c.After
		}
	}
}

// isMergeOf reports whether a file holds just somebody's edit on top of a new commit, as after git pull --autostash.
func (t *Tree) isMergeOf(name string, ancestor, ours, theirs Version) bool {
	var texts [4][]byte
	for i, v := range []Version{ancestor, ours, theirs, t.copySmall(name)} {
		var ok bool
		if texts[i], ok = t.Content(v); !ok {
			return false
		}
	}
	merged, ok := textdiff.Merge(texts[0], texts[1], texts[2])
	return ok && bytes.Equal(merged, texts[3])
}

package recorder

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
)

// maxLosses bounds the files that a task lists one by one for a reviewer, of each kind.
const maxLosses = 100

// claim is what the rules knew of a file when a task first put it at stake.
type claim struct {
	owner interceptors.Owner
	// asked is set where a person said yes to its loss.
	asked bool
}

// AtStake notes whose bytes an action that goes ahead will destroy, and whether a person agreed.
func (r *Recorder) AtStake(stakes []interceptors.Stake, asked bool) {
	r.repos.lookForWorktrees()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stake := range stakes {
		known, met := r.task.claims[stake.Path]
		if !met {
			known.owner = stake.Owner
		}
		r.task.claims[stake.Path] = claim{known.owner, known.asked || asked}
	}
}

// flagLosses lists what an ended task changed outside the project, and the work of a person's that it replaced unasked.
func (r *Recorder) flagLosses(t *running, span *keep.Span, changes []keep.Change, repos map[string][]repo.Change) {
	r.mu.Lock()
	claims := maps.Clone(t.claims)
	r.mu.Unlock()
	moved, ignored := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		moved[c.After.Hash], moved[c.Origin], ignored[c.Name] = true, true, c.Ignored
	}
	for root, changed := range repos {
		for _, hash := range repo.NewlyStashed(root, changed) {
			moved[hash] = true
		}
	}
	var outside []Look
	var suspects []File
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		f := t.files[name]
		path := place{r.project.Root, r.project.Root}.path(name)
		known, judged := claims[path]
		// What git has, or the session wrote, is nobody else's work.
		safe := !f.before.Exists() || !judged && span.WasCommitted(name) || f.before.Hash != "" && r.left[name] == f.before.Hash
		if safe && f.Attributed && !f.shared {
			r.left[name] = f.after.Hash
		}
		switch {
		case !f.Attributed || !f.differs() || strings.Contains(name, "/.git/"):
		case !filepath.IsLocal(name):
			outside = append(outside, outsideLook(t.ID, path, f))
		case safe, f.before.Hash != "" && moved[f.before.Hash]:
		case judged && (known.asked || known.owner < interceptors.Person):
		case !judged && !f.Inferred:
			// The rules saw the write, and found nobody's work at stake.
		case !judged && ignored[name] && f.after.Exists() && !r.isText(f.before):
			// Nothing has said whose it is, and a build is what rewrites an ignored binary.
		default:
			suspects = append(suspects, f)
		}
	}
	looks := slices.Concat(fewLooks(r.replaced(t.ID, span.Head(), suspects)), fewLooks(outside), repoLooks(t.ID, r.project.Root, repos))
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, look := range looks {
		r.flag(t, look)
	}
}

func outsideLook(task, path string, f File) Look {
	switch {
	case !f.before.Exists():
		return Look{Kind: LookOutside, Subject: path, Text: "created outside the project"}
	case !f.after.Exists():
		return withRemedy(Look{Kind: LookOutside, Subject: path, Text: "deleted outside the project"}, task, f)
	}
	return withRemedy(Look{Kind: LookOutside, Subject: path, Text: "changed outside the project"}, task, f)
}

func withRemedy(look Look, task string, f File) Look {
	if f.before.Hash == "" {
		look.Text += ", and guard has no copy"
	} else {
		look.Remedy = shell.Join([]string{"guard", "restore", look.Subject, "--from", ShortID(task)})
	}
	return look
}

func repoLooks(task, root string, repos map[string][]repo.Change) (looks []Look) {
	for _, dir := range slices.Sorted(maps.Keys(repos)) {
		if !filepath.IsAbs(files.NameFrom(root, dir)) {
			continue
		}
		var subjects []string
		for _, c := range repos[dir] {
			subjects = append(subjects, c.Subject())
		}
		looks = append(looks, Look{
			Kind: LookOutside, Subject: dir, Text: "changed in another repository: " + wording.Few(subjects, 3),
			Remedy: "guard undo " + ShortID(task),
		})
	}
	return looks
}

// fewLooks sums up the Looks past maxLosses in one.
func fewLooks(looks []Look) []Look {
	if len(looks) <= maxLosses {
		return looks
	}
	rest := Look{Kind: looks[0].Kind, Text: "and " + wording.Count(len(looks)-maxLosses, "more file") + "; guard restore lists them"}
	return append(looks[:maxLosses], rest)
}

// replaced picks the files in which most of what was not in a commit is gone. An edit of a few lines is ordinary work.
func (r *Recorder) replaced(task, commit string, suspects []File) (looks []Look) {
	if len(suspects) == 0 {
		return nil
	}
	inCommit := r.project.Lister(context.Background(), "").Revision(commit)
	for _, f := range suspects {
		id := inCommit[f.Path].ID
		if id != "" && (id == f.before.Hash || f.before.Hash == "") || f.before.Hash != "" && f.before.Hash == f.after.Hash {
			continue
		}
		look := Look{Kind: LookReplaced, Subject: f.Path, Text: "your uncommitted work was overwritten"}
		if !f.after.Exists() {
			look.Text = "your uncommitted work was deleted"
		}
		if r.losesMost(f, id) {
			looks = append(looks, withRemedy(look, task, f))
		}
	}
	return looks
}

func (r *Recorder) isText(v keep.Version) bool {
	content, ok := r.tree.Content(v)
	return ok && !textdiff.IsBinary(content)
}

// losesMost reports whether a change took away more than half of the lines that the committed blob lacks.
func (r *Recorder) losesMost(f File, blob string) bool {
	before, ok := r.tree.Content(f.before)
	if !ok || textdiff.IsBinary(before) {
		return true
	}
	var committed []byte
	if blob != "" {
		// Where git fails, every line counts as uncommitted.
		committed, _ = repo.Blob(r.project.Root, blob)
	}
	after, _ := r.tree.Content(f.after)
	own, safe, remaining, lost := linesOf(before), linesOf(committed), linesOf(after), 0
	maps.DeleteFunc(own, func(line string, _ bool) bool { return safe[line] })
	for line := range own {
		if !remaining[line] {
			lost++
		}
	}
	return 2*lost > len(own)
}

// linesOf returns a text's lines without their white space, which a formatter may change.
func linesOf(text []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range bytes.Lines(text) {
		lines[string(bytes.Join(bytes.Fields(line), nil))] = true
	}
	delete(lines, "")
	return lines
}

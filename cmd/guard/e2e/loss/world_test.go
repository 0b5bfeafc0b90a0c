package loss

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// largeSize is past the 8 MiB up to which guard reads a file into memory, and mediumSize past that from which it links.
const (
	largeSize  = 9 << 20
	mediumSize = 300 << 10
)

// The places where files lie, from the project's root. The scratch home is ../home.
var (
	committed   = []string{"src/app.js", "src/lib.js", "src/util.js", "README.md", "src/hidden.js"}
	untracked   = []string{"notes.txt", "drafts/plan.md", "drafts/old idea.md", "src/new.js", "clip.bin"}
	ignored     = []string{"TODO.md", "data/rows.csv", "data/deep/more.csv", "data/large.bin"}
	secrets     = []string{".env", "server.key"}
	nested      = []string{"lib/inner.txt", "lib/loose.txt"}
	outside     = []string{"../home/Documents/letter.txt", "../home/Documents/temp/scan.txt", "../home/api/main.go", "../home/api/todo.txt"}
	links       = []string{"shortcut", "data/latest"}
	agentsFiles = []string{"gen.txt", "work/a.txt", "work/b.txt"}
	output      = []string{"dist/bundle.js", "node_modules/dep/index.js", "../tmp/scratch.txt"}
	folders     = []string{"src", "drafts", "data", "data/deep", "work", "dist", "node_modules", "lib", "../home/Documents", "../home/api"}
	repos       = []string{".", "lib", "../home/api"}
)

// world is a scratch project and home, with a person and an agent at work in them.
type world struct {
	*guardtest.Project
	seed   uint64
	kernel bool
	// tight is set where the store is too small for the large file.
	tight bool
	// Answers have a source of their own, so that a question more or less changes no later step.
	random, answers *rand.Rand
	agent           *guardtest.Agent

	versions []*version
	// staged is the person's last staged version of each path.
	staged map[string]*version
	// approved holds the questions of the present session that got a yes.
	approved []string
	history  []string
	count    int
}

func newWorld(t *testing.T, seed uint64, kernel bool) *world {
	w := &world{
		Project: guardtest.New(t), seed: seed, kernel: kernel, tight: seed%5 == 0, staged: map[string]*version{},
		random: rand.New(rand.NewPCG(seed, 0)), answers: rand.New(rand.NewPCG(seed, 1)),
	}
	w.agent = w.Agent(kernel, w.answer)
	w.Env = append(w.Env, "GIT_CEILING_DIRECTORIES="+w.Base)
	// The tool stands for any script or program whose effects no reading of its command line can foresee.
	w.Write(w.Bin+"/tool", "#!/bin/sh\neval \"$(cat \"$0.job\")\"\n")
	if w.tight {
		w.Write(w.Home+"/.config/guard/policy.toml", "[settings]\nkeep_max = \"8MB\"\n")
	}
	w.furnish()
	w.log("the project is furnished")
	w.look(nil)
	return w
}

// furnish makes one of every kind of content.
func (w *world) furnish() {
	w.Write(".gitignore", "TODO.md\ndata/\ndist/\nnode_modules/\n.env\n")
	w.Write("package.json", "{}\n")
	for _, name := range append([]string{"lib/inner.txt", "../home/api/main.go"}, committed...) {
		w.Write(name, w.newVersion(name).text)
	}
	w.Shell(`for r in lib ../home/api; do git -C $r init -q; git -C $r add -A; git -C $r commit -qm first; done
		git add src README.md .gitignore package.json && git commit -qm first && git update-index --assume-unchanged src/hidden.js`).Expect(0)
	for _, repo := range []string{".", "../home/api"} {
		w.Shell(fmt.Sprintf(`set -e; cd %s; git switch -qc idea; printf %%s '%s' >idea.txt; printf other >TODO.md; git add -f idea.txt TODO.md
			git commit -qm idea; git switch -q main; printf %%s '%s' >stashed.txt; git add stashed.txt; git stash -q`,
			repo, w.newVersion(repo+" branch idea").text, w.newVersion(repo+" stash").text)).Expect(0)
	}
	w.furnishRepositories()
	for _, name := range output {
		w.Write(name, "built\n")
	}
	for _, group := range [][]string{untracked, ignored, secrets, outside, links, {"lib/loose.txt", "src/app.js", "src/hidden.js"}} {
		for _, name := range group {
			w.save(name, false)
		}
	}
	w.stage("src/lib.js")
}

// newVersion returns text that no other version holds.
func (w *world) newVersion(name string) *version {
	v := &version{name: name, mark: fmt.Sprintf("work-%04d.", len(w.versions)), born: len(w.history)}
	switch v.text = v.mark + "\n"; filepath.Base(name) {
	case "shortcut", "latest":
		v.text = v.mark
	case "large.bin":
		v.text += strings.Repeat("\x00", largeSize)
	case "clip.bin":
		v.text += strings.Repeat("\x00", mediumSize)
	}
	w.versions = append(w.versions, v)
	return v
}

// save writes as editors do: in place, or by a rename.
func (w *world) save(name string, byRename bool) *version {
	v, path := w.newVersion(name), w.Path(name)
	guardtest.Check(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	for _, old := range w.versions {
		// The person is done with it, though a copy that the agent made may still lie somewhere.
		if old.name == name && slices.Contains(old.places, name) && old.excuse == "" {
			old.excuse = "the person saved over it"
		}
	}
	info, err := os.Lstat(path)
	switch {
	case v.text == v.mark:
		guardtest.Check(w.T, os.Symlink(v.text, path+".saving"))
	case byRename || err == nil && !info.Mode().IsRegular():
		w.Write(path+".saving", v.text)
	default:
		w.Write(path, v.text)
		return v
	}
	guardtest.Check(w.T, os.Rename(path+".saving", path))
	return v
}

// stage leaves a version that only the index has.
func (w *world) stage(name string) {
	if old := w.staged[name]; old != nil {
		old.excuse = "the person staged another"
	}
	v := w.save(name, false)
	// A killed git leaves its lock behind, which a person would remove.
	_ = os.Remove(w.Path(".git/index.lock"))
	w.Git("add", "-f", name)
	w.staged[name] = v
	w.save(name, false)
}

func (w *world) log(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf("%3d  ", len(w.history))+fmt.Sprintf(format, args...))
}

func (w *world) answer(question string) string {
	if w.answers.IntN(4) == 0 {
		w.log("  no to %s", gist(question))
		return "n"
	}
	w.log("  yes to %s", gist(question))
	if w.approved = append(w.approved, question); strings.Contains(question, "cannot undo") {
		w.lookMidway()
	}
	return "y"
}

// gist returns a question's lines on what is at stake.
func gist(question string) string {
	_, rest, _ := strings.Cut(question, "Rule")
	rest, _, _ = strings.Cut(rest, "Answer")
	return strings.Join(strings.Fields(rest), " ")
}

func (w *world) startSession() {
	w.log("a session starts")
	w.approved = nil
	w.agent.Start()
	w.agent.Do("prompt", "go on")
}

func (w *world) endSession() {
	w.agent.Do("stop", "done")
	w.agent.Exit()
}

func (w *world) personActs() {
	before := len(w.versions)
	if w.random.IntN(8) == 0 {
		name := w.pick(committed[:4])
		w.stage(name)
		w.log("person stages %s in %s, and saves %s", w.versions[before].mark, name, w.versions[before+1].mark)
	} else {
		name := w.place()
		w.log("person saves %s in %s", w.save(name, w.random.IntN(2) == 0).mark, name)
	}
	w.look(func(*version) string { return "the person saved over it" })
}

func (w *world) prepare(s step) {
	if w.log("agent %s %s", s.verb, strings.Join(s.args, " ")); s.job != "" {
		w.history[len(w.history)-1] += ", which runs: " + s.job
		w.Write(w.Bin+"/tool.job", s.job)
	}
}

func (w *world) agentDoes(s step) {
	w.prepare(s)
	if printed, ok := w.agent.Do(s.verb, s.args...); !ok {
		lines := strings.Split(strings.TrimSpace(printed), "\n")
		w.log("  failed: %.160s", lines[len(lines)-1])
	}
	w.look(func(v *version) string { return w.excuse(v, s) })
}

func (w *world) killDuring(delay time.Duration, s step) (cut bool) {
	w.prepare(s)
	cut = w.agent.KillDuring(delay, s.verb, s.args...)
	w.log("  guard is killed after %v (step cut short: %v)", delay, cut)
	w.look(func(v *version) string { return w.excuse(v, s) })
	return cut
}

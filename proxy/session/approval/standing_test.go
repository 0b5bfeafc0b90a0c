package approval

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

// deed is a sighting with all of its verdict.
type deed struct {
	sighting
	writes []interceptors.Write
	stakes []interceptors.Stake
}

func (d deed) verdict() interceptors.Verdict {
	v := d.sighting.verdict()
	v.Writes, v.Stakes = d.writes, d.stakes
	return v
}

func editOf(rule, path string) deed {
	return deed{sighting: hookEdit("1", path).under(rule, policy.Ask)}
}

func lineOf(rule, line string) deed {
	d := deed{sighting: hookLine("1", line).under(rule, policy.Ask)}
	d.action.Dir = "/p"
	return d
}

// removalOf deletes a folder with one file in it.
func removalOf(file string, owner interceptors.Owner, ignored bool) deed {
	d := lineOf("delete-source", "rm -r "+filepath.Dir(file))
	d.match.Targets = []string{filepath.Dir(file)}
	d.writes = []interceptors.Write{{Op: interceptors.Delete, Path: file, Ignored: ignored}}
	if owner != interceptors.InGit {
		d.stakes, d.match.Loses = []interceptors.Stake{{Op: interceptors.Delete, Path: file, Owner: owner}}, []string{file}
	}
	return d
}

func ruledBench() *bench {
	b := newBench()
	b.config.Policy = policy.Default()
	b.config.Policy.Rules = append(b.config.Policy.Rules,
		policy.Rule{ID: "ours", Remember: true, Origin: policy.Origin{Layer: policy.Project}},
		policy.Rule{ID: "theirs", Remember: true, Origin: policy.Origin{Layer: policy.Organisation}})
	return b
}

// meets returns how a deed was settled, and ends its tool call.
func (b *bench) meets(d deed, answer recorder.Answer) recorder.Answer {
	defer b.EndCall("1")
	ask := func(_ context.Context, asked []interceptors.Match) recorder.Answer {
		if b.asked.Add(1); answer == recorder.InProject {
			b.stored = append(b.stored, b.Offer(d.action, d.verdict(), asked)...)
		}
		return answer
	}
	return b.Decide(context.Background(), d.in, d.action, d.verdict(), ask).Answer
}

func TestWhatEachAnswerCoversLater(t *testing.T) {
	workflow, other := editOf("ci-workflow", ci), editOf("ci-workflow", "/p/.github/release.yml")
	clean, work := removalOf("/p/old/a.js", interceptors.InGit, false), removalOf("/p/old/a.js", interceptors.Person, false)
	ignored, publish := removalOf("/p/public/a.html", interceptors.Person, true), lineOf("publish", "npm publish")
	elsewhere := publish
	elsewhere.action.Dir = "/p/web"
	for _, c := range []struct {
		name        string
		answer      recorder.Answer
		first, then deed
		covered     bool
	}{
		{"y: the same file", recorder.Once, workflow, workflow, true},
		{"y: no other file", recorder.Once, workflow, other, false},
		{"y: no other rule", recorder.Once, workflow, editOf("test-skip", ci), false},
		{"y: no command again", recorder.Once, publish, publish, false},
		{"y: no loss again", recorder.Once, work, work, false},
		{"n: nothing", recorder.No, workflow, workflow, false},
		{"a: other files", recorder.Always, workflow, other, true},
		{"a: what git has", recorder.Always, work, removalOf("/p/lib/b.js", interceptors.InGit, false), true},
		{"a: the agent's own", recorder.Always, clean, removalOf("/p/lib/b.js", interceptors.AgentsOwn, false), true},
		{"a: the loss that was shown", recorder.Always, work, work, true},
		{"a: no other loss", recorder.Always, clean, work, false},
		{"p: the command", recorder.InProject, publish, publish, true},
		{"p: not with a flag more", recorder.InProject, publish, lineOf("publish", "npm publish --tag latest"), false},
		{"p: not in another folder", recorder.InProject, publish, elsewhere, false},
		{"p: the folder", recorder.InProject, clean, clean, true},
		{"p: not once it holds work", recorder.InProject, clean, work, false},
		{"p: all below output", recorder.InProject, ignored, removalOf("/p/public/css/b.css", interceptors.Person, true), true},
		{"p: but for a secret", recorder.InProject, ignored, removalOf("/p/public/.env", interceptors.Secret, true), false},
	} {
		b := ruledBench()
		b.meets(c.first, c.answer)
		b.EndTask()
		if got := b.meets(c.then, recorder.No); got == recorder.Granted != c.covered {
			t.Errorf("%s: settled by %q", c.name, got)
		}
	}
}

func TestAlwaysAsksAgainOnceTheFileHoldsNewWork(t *testing.T) {
	b, file := ruledBench(), filepath.Join(t.TempDir(), "notes.txt")
	for _, text := range []string{"one", "one and two"} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := b.meets(removalOf(file, interceptors.Person, false), recorder.Always); got != recorder.Always {
			t.Errorf("with %q: settled by %q", text, got)
		}
	}
}

func TestWherePIsOffered(t *testing.T) {
	for want, deeds := range map[bool][]deed{
		true: {editOf("ci-workflow", ci), editOf("agent-hooks", "/p/.claude/hooks/a.sh"), lineOf("ours", "npm run release")},
		false: {
			removalOf("/p/old/a.js", interceptors.Person, false), removalOf("/p/data/dev.db", interceptors.Person, true),
			editOf("env-file", "/p/.env"), editOf("ours", "/p/server.key"), editOf("agent-hooks", "/p/.claude/settings.json"),
			editOf("guard-policy", "/p/.guard/policy.toml"), editOf("ours", "/p/.guard/policy.toml"), editOf("git-hooks", "/p/.git/config"),
			lineOf("theirs", "deploy"), lineOf("db-drop", "dropdb shop"), lineOf("infra-destroy", "terraform destroy"),
			lineOf("git-force-push", push), lineOf("ours", "kubectl apply -f a.yml"), lineOf("ours", "ssh web1 reboot"),
			lineOf("ours", "deploy $TARGET"), lineOf("claimed", "touch a"),
		},
	} {
		for _, d := range deeds {
			if offer := ruledBench().Offer(d.action, d.verdict(), []interceptors.Match{d.match}); (offer != nil) != want {
				t.Errorf("%s under %s: %v", d.match.Subject, d.match.Rule, offer)
			}
		}
	}
}

func TestARunningCommandIsOneQuestion(t *testing.T) {
	by := func(command *interceptors.Process, path string) deed {
		d := deed{sighting: write(&interceptors.Process{Parent: command}, path).under("ci-workflow", policy.Ask)}
		d.in.Command = command
		return d
	}
	for _, c := range []struct {
		name      string
		answer    recorder.Answer
		next      *interceptors.Process
		noCopy    bool
		questions int32
	}{
		{"yes", recorder.Once, bash, false, 1}, {"no", recorder.No, bash, false, 1},
		{"another command", recorder.Once, stranger, false, 2}, {"no copy", recorder.Once, bash, true, 2},
	} {
		b := ruledBench()
		b.noCopy = c.noCopy
		b.meets(by(bash, ci), c.answer)
		got := b.meets(by(c.next, "/p/.github/release.yml"), c.answer)
		if b.asked.Load() != c.questions || got.Approves() != c.answer.Approves() {
			t.Errorf("%s: %q, after %d questions", c.name, got, b.asked.Load())
		}
	}
}

func TestARequestNeedsACopy(t *testing.T) {
	for noCopy, want := range map[bool]recorder.Answer{false: recorder.Requested, true: recorder.No} {
		b := ruledBench()
		b.noCopy, b.config.Requested = noCopy, func(Scope, interceptors.Verdict, interceptors.Match) bool { return true }
		if got := b.meets(editOf("ci-workflow", ci), recorder.No); got != want {
			t.Errorf("no copy: %v; settled by %q", noCopy, got)
		}
	}
}

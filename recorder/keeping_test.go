package recorder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/git"
)

func (f *fixture) stakes(op interceptors.Op, owner interceptors.Owner, names ...string) (v interceptors.Verdict) {
	for _, name := range names {
		v.Stakes = append(v.Stakes, interceptors.Stake{Path: filepath.Join(f.root, name), Owner: owner, Op: op})
	}
	return v
}

// keeps has a person's files kept, and returns those that could not be.
func (a *agent) keeps(op interceptors.Op, names ...string) []Unkept {
	return a.Keep(context.Background(), a.f.stakes(op, interceptors.Person, names...), Cause{Alone: true, Witness: a.witness})
}

// copies counts the files in the store, held ones too.
func (f *fixture) copies() string {
	return f.sh("find " + f.data + "/kept/objects " + f.data + "/kept/held -type f 2>/dev/null | sed 's|.*/||' | sort -u | wc -l")
}

func (f *fixture) restore(name string) {
	f.t.Helper()
	restored, err := Restore(context.Background(), Restoring{Names: []string{name}, Dir: f.root})
	check(f.t, err)
	equal(f.t, "error", restored[0].Error, "")
}

func TestAThousandAppendsCostTwoVersions(t *testing.T) {
	for _, live := range []interceptors.Interceptor{kernel, hook} {
		if live == kernel && runtime.GOOS != "linux" {
			continue
		}
		f := newRepository(t)
		f.sh("seq 20000 >log.txt")
		a := f.start(live)
		a.StartTask("append")
		for i := range 1000 {
			if a.keeps(interceptors.Modify, "log.txt"); a.witness != nil {
				a.witness.Opens(f.root + "/log.txt")
			}
			log, err := os.OpenFile(f.root+"/log.txt", os.O_WRONLY|os.O_APPEND, 0)
			check(t, err)
			fmt.Fprintln(log, i)
			check(t, log.Close())
			a.Returned()
		}
		a.exit(0)
		equal(t, "versions", f.copies(), "2")
	}
}

func TestCommandsThatChangeALargeFileCostTwoVersions(t *testing.T) {
	const overwrite = "echo $n | dd of=large bs=1 seek=100 conv=notrunc"
	for name, c := range map[string]struct {
		start, line string
		writes      []string
	}{
		"a database":     {`printf 'SQLite format 3\0'; head -c 2000000 /dev/zero`, overwrite, nil},
		"a log":          {"head -c 9000000 /dev/zero", "echo $n >>large", nil},
		"a named change": {"head -c 2000000 /dev/zero", overwrite, []string{"modify large"}},
	} {
		f := newRepository(t)
		f.sh("echo large >.git/info/exclude; (" + c.start + ") >large")
		f.age()
		a := f.start(hook)
		a.StartTask("change")
		for n := range 20 {
			a.does(":", c.writes...)
			a.BeginCommand("change", "change")
			f.sh(fmt.Sprintf("n=%d; %s", n, c.line))
			a.EndCommand("change")
			a.Returned()
		}
		a.exit(0)
		equal(t, "versions of "+name, f.copies(), "2")
	}
}

// branches commits a branch, other, on which every one of many files differs.
func (f *fixture) branches(count int) (names []string) {
	for _, branch := range []string{"main", "other"} {
		names = nil
		for i := range count {
			names = append(names, fmt.Sprintf("%s/src/%d.txt", f.root, i))
			check(f.t, os.WriteFile(names[i], fmt.Appendln(nil, branch, i), 0o644))
		}
		f.sh("git checkout -qB " + branch + "; git add -A; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c gc.auto=0 commit -qm files")
	}
	f.sh("git switch -q main")
	f.age()
	return names
}

func (a *agent) switches(names []string) {
	a.StartTask("switch")
	a.BeginCommand("switch", "git switch other")
	for _, name := range names {
		if a.tree.Exact {
			a.Wrote(interceptors.Write{Op: interceptors.Modify, Path: name}, Cause{ByGit: true, Witness: a.witness})
		}
	}
	a.f.sh("git switch -q other")
	a.EndCommand("switch")
	a.Returned()
	a.EndTask(Ending{How: Finished})
}

func TestABranchSwitchStoresNoFile(t *testing.T) {
	for _, live := range []interceptors.Interceptor{kernel, hook} {
		f := newRepository(t)
		names := f.branches(200)
		f.start(live).switches(names)
		equal(t, "files", f.copies(), "0")
	}
}

func TestOutputCostsNoCopy(t *testing.T) {
	f := newRepository(t)
	f.sh(`printf 'node_modules\nodd\n*.o\n' >.git/info/exclude; mkdir dist node_modules odd
		for f in dist/a node_modules/b odd/CACHEDIR.TAG odd/c main.o; do echo $f >$f; done`)
	a := f.start(hook)
	a.StartTask("build")
	a.BeginCommand("make", "make")
	f.sh("rm -r dist odd; echo new >node_modules/b; echo new >main.o")
	a.EndCommand("make")
	a.EndTask(Ending{How: Finished})
	equal(t, "files", f.copies(), "0")
}

func TestALinkIsNoCopyWhileSomethingCanWriteToIt(t *testing.T) {
	for name, c := range map[string]struct{ before, then string }{
		"another name":    {"ln big twin", "rm big; echo spoiled >twin"},
		"a failed delete": {"", ""},
		"an open file":    {"", "rm big"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			sum := f.sh("seq 2000000 >big; cksum big;" + c.before)
			a := f.start(kernel)
			open, err := os.OpenFile(f.root+"/big", os.O_WRONLY, 0)
			if check(t, err); name != "an open file" {
				open.Close()
			}
			equal(t, "not kept", len(a.keeps(interceptors.Delete, "big")), 0)
			switch f.sh(c.then); name {
			case "an open file":
				fmt.Fprintln(open, "spoiled")
				open.Close()
			case "a failed delete":
				a.does("echo spoiled >big", "modify big")
			}
			f.restore("big")
			equal(t, "content", f.sh("cksum big"), sum)
		})
	}
}

func TestALargeFileThatGoesIsLinkedAndNotCopied(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	f := newRepository(t)
	was := f.sh("seq 2000000 >big; ls -i big")
	a := f.start(kernel)
	a.keeps(interceptors.Delete, "big")
	f.sh("rm big")
	equal(t, "inode", strings.Fields(f.sh("ls -iL " + f.data + "/kept/objects"))[0], strings.Fields(was)[0])
	a.exit(0)
	f.undo(a.id)
	f.sh("seq 2000000 | cmp - big")
}

func TestAFullStoreEvictsTheAgentsOwnCopiesFirst(t *testing.T) {
	f := newRepository(t)
	f.sh("for f in oldest own newer next last; do (echo $f; head -c 1000 /dev/zero) >$f; done")
	small := settings
	small.KeepMax = 3100
	a := f.startWith(small, []string{"agent"}, hook, kernel)
	kept := func() string { return f.sh("head -qn1 " + f.data + "/kept/objects/* | sort | xargs") }
	a.StartTask("one")
	a.keeps(interceptors.Delete, "oldest")
	a.Keep(context.Background(), f.stakes(interceptors.Delete, interceptors.AgentsOwn, "own"), Cause{})
	a.keeps(interceptors.Delete, "newer")
	equal(t, "foreseen while the task is open", len(a.Unkeepable(f.stakes(interceptors.Delete, interceptors.Person, "next").Stakes)), 1)
	equal(t, "not kept while the task is open", len(a.keeps(interceptors.Delete, "next")), 1)
	a.StartTask("two")
	equal(t, "not kept", len(a.keeps(interceptors.Delete, "next")), 0)
	equal(t, "kept", kept(), "newer next oldest")
	a.keeps(interceptors.Delete, "last")
	equal(t, "kept", kept(), "last newer next")
}

func TestRestoreKeepsAnOddNameAndRefusesADamagedCopy(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("macOS takes only names in UTF-8")
	}
	const name = "caf\xe9\n.txt"
	f := newRepository(t)
	check(t, os.WriteFile(f.root+"/"+name, []byte("work"), 0o644))
	a := f.start(kernel)
	a.keeps(interceptors.Delete, name)
	f.sh("rm caf*")
	f.restore(name)
	equal(t, "content", f.sh("cat caf*; rm caf*; for f in "+f.data+"/kept/objects/*; do echo junk >$f; done"), "work")
	restored, err := Restore(context.Background(), Restoring{Names: []string{name}, Dir: f.root})
	check(t, err)
	equal(t, "damaged", strings.Contains(restored[0].Error, "is damaged"), true)
}

func BenchmarkKeepAGigabyteThatGoes(b *testing.B) {
	for range b.N {
		b.StopTimer()
		f := newRepository(b)
		names := strings.Fields(f.sh(`mkdir data
			for n in $(seq 100); do (echo $n; head -c 10000000 /dev/zero) >data/$n; echo data/$n; done`))
		a := f.start(kernel)
		b.StartTimer()
		equal(b, "not kept", len(a.keeps(interceptors.Delete, names...)), 0)
		f.sh("rm -r data")
		a.exit(0)
	}
}

func BenchmarkBranchSwitch(b *testing.B) {
	for _, live := range []interceptors.Interceptor{kernel, hook} {
		b.Run(string(live), func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				f := newRepository(b)
				names := f.branches(10_000)
				a := f.start(live)
				b.StartTimer()
				a.switches(names)
				b.StopTimer()
				equal(b, "files", f.copies(), "0")
			}
		})
	}
}

// BenchmarkStartBesideIgnoredData times what an agent with hooks waits for, and reports what its first tool call may.
func BenchmarkStartBesideIgnoredData(b *testing.B) {
	f := newRepository(b)
	f.sh("echo data >.git/info/exclude; mkdir data; cd data; head -c 500000000 /dev/urandom | split -a 4 -b 100000")
	f.age()
	live := []interceptors.Interceptor{hook}
	var start, covered, command time.Duration
	for b.Loop() {
		began := time.Now()
		r := Start(Session{ID: NewID(), Command: []string{"agent"}, Project: git.Find(f.root), Interceptors: live},
			settings, func(err error) { b.Error(err) })
		start += time.Since(began)
		<-r.SnapshotReady()
		covered += time.Since(began)
		began = time.Now()
		r.BeginCommand("ls", "ls")
		r.EndCommand("ls")
		command += time.Since(began)
		r.Close()
	}
	for unit, total := range map[string]time.Duration{"start-ms": start, "covered-ms": covered, "command-ms": command} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
	}
}

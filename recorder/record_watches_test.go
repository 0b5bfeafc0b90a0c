package recorder

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// runs has a tool call run a script, unseen.
func (a *agent) runs(script string) {
	a.BeginCommand("call", script)
	a.f.sh(script)
	a.EndCommand("call")
}

func TestAnOpenTaskHasItsIndexRefsAndStashesOnRecord(t *testing.T) {
	const script = "echo agent >a.txt; git add a.txt; git branch new; git stash clear"
	for _, hooked := range []bool{true, false} {
		f := newRepository(t)
		f.sh("echo mine >b.txt; git stash -q")
		var a *agent
		if hooked {
			a = f.start(hook, kernel)
			a.StartTask("stage")
			a.runs(script)
		} else {
			a = f.start()
			f.sh(script)
		}
		s, kinds := f.store(), ""
		for deadline := time.Now().Add(time.Minute); kinds != "index ref stash " && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
			changed, err := s.repoChanges(taskID(a.id, 1))
			check(t, err)
			kinds = ""
			for _, c := range changed[ownRepository] {
				kinds += string(c.Kind) + " "
			}
		}
		equal(t, "on record", kinds, "index ref stash ")
	}
}

func TestOnlyWhatNothingReachesIsKept(t *testing.T) {
	for script, want := range map[string]string{
		"git commit -qm mine":                       "",
		"git branch -qD merged":                     "",
		"git commit -q --amend -m other":            "ref refs/heads/main",
		"git tag -d v1":                             "ref refs/tags/v1",
		"git reset -q":                              "staged ",
		"git commit -qm mine; git reset -q HEAD^":   "staged ",
		"git update-index --split-index; git reset": "staged ",
		// The uncommitted file has left its path, but its staged version is in the index still.
		"git mv a.txt z.txt": "file ",
	} {
		f := newRepository(t)
		f.sh("git branch merged; git tag -a v1 -m one; git commit -q --allow-empty -m second; echo staged >a.txt; git add a.txt")
		a := f.start(hook, kernel)
		a.StartTask("go on")
		a.runs(script)
		a.exit(0)
		copies, err := Copies("")
		check(t, err)
		var got []string
		for _, c := range copies {
			got = append(got, fmt.Sprint(c.Kind, " ", c.Ref))
		}
		equal(t, script, strings.Join(got, ","), want)
	}
}

func TestACommandThatOnlyRefreshesTheIndexStartsNoGit(t *testing.T) {
	for _, form := range []string{"--index-version 2", "--skip-worktree b.txt", "--index-version 4"} {
		f := newRepository(t)
		f.sh("echo staged >a.txt; git add a.txt; git update-index " + form)
		a := f.start(hook, kernel)
		a.BeginCommand("call", "git status")
		index := f.sh("ls -i .git/index")
		f.sh("touch -t 202001010000 src/c.txt; git status")
		equal(t, "git wrote a new index", f.sh("ls -i .git/index") != index, true)
		spy := t.TempDir()
		check(t, os.WriteFile(spy+"/git", []byte("#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n"), 0o755))
		path := os.Getenv("PATH")
		t.Setenv("PATH", spy)
		a.EndCommand("call")
		t.Setenv("PATH", path)
		calls, _ := os.ReadFile(spy + "/git.calls")
		equal(t, form, string(calls), "")
	}
}

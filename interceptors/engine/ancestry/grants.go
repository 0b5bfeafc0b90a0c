package ancestry

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
)

// treatment is what becomes of a step that is one of a tool's habits.
type treatment uint8

const (
	// accounted passes, and the audit takes the change for the tool's own.
	accounted treatment = iota
	// unjudged passes, and accounts for nothing.
	unjudged
	// asEdit is judged as a change to the file's content.
	asEdit
	// asEditOfSource is a move that is judged as a change to the file that goes.
	asEditOfSource
	// asEditOfOriginal is about name~, and is judged as a change to name.
	asEditOfOriginal
)

// habit is something that a tool does for its own ends.
type habit struct {
	// tools names the callers; none stands for any, and by then names the tool.
	tools []string
	by    string
	stage interceptors.Stage
	when  func(step) bool
	then  treatment
	// An example is a chain of programs, "a > b", and for a system call what
	// the last one does: "a: delete x", "a: move x y". No habit covers a miss.
	examples, misses []string
}

// habits is the one table of tools' grants. The first row that fits decides.
var habits = []habit{{
	// Hook runners put unstaged edits aside and bring them back.
	tools: hookRunners, stage: interceptors.Exec, then: accounted,
	when:     func(s step) bool { return s.next.Name == "git" && managesStagedFiles(s.caller, s.next) },
	examples: []string{"node .bin/lint-staged > git stash drop", "/usr/bin/pre-commit run > git checkout -- ."},
	misses:   []string{"node .bin/lint-staged > git push --force", "/project/scripts/pre-commit > git checkout -- ."},
}, {
	// pnpm leaves some subcommands to npm. A rule about withdrawing a package may name npm alone.
	tools: []string{"pnpm"}, stage: interceptors.Exec, then: accounted,
	when: func(s step) bool {
		sub := s.next.subcommand()
		return s.next.Name == "npm" && !slices.Contains(s.caller.Args, "npm") && sub != "unpublish" && sub != "deprecate"
	},
	examples: []string{"pnpm view x > npm view x"},
	misses:   []string{"pnpm exec npm ci > npm ci", "pnpm unpublish x > npm unpublish x"},
}, {
	// pnpm builds a git dependency in its store, with the dependency's own package manager.
	by: "pnpm", stage: interceptors.Exec, then: accounted,
	when: func(s step) bool {
		return (s.next.Name == "npm" || s.next.Name == "yarn") && strings.Contains(s.Dir, "/tmp/_tmp_") && Under(s.Caller, "pnpm")
	},
	examples: []string{"pnpm install > sh -c x > yarn install @/store/tmp/_tmp_1"},
	misses:   []string{"pnpm install > sh -c x > yarn install", "bash > yarn install @/store/tmp/_tmp_1"},
}, {
	// Editors rename a file to a backup, and then write a new one in its place.
	tools: []string{"vim", "sed", "perl", "patch"}, stage: interceptors.SystemCall, then: asEditOfSource,
	when: func(s step) bool {
		return s.From != "" && !s.Recursive && strings.HasPrefix(s.Path, s.From) && filepath.Dir(s.Path) == filepath.Dir(s.From)
	},
	examples: []string{"nvim a: move a a~", "sed -i.bak x a: move a a.bak"},
	misses:   []string{"mv a a~: move a a~", "perl x.pl: move a b"},
}, {
	// vim would leave its copy behind if only the write that follows were refused.
	tools: []string{"vim"}, stage: interceptors.SystemCall, then: asEditOfOriginal,
	when:     func(s step) bool { return s.oneFile() && strings.HasSuffix(s.Path, "~") },
	examples: []string{"vi a: create a~", "vim.basic a: delete a~"},
	misses:   []string{"cp a a~: create a~"},
}, {
	// These remove a file only to write a new one in its place.
	tools: []string{"cp", "install", "unzip", "cpio", "tar", "bsdtar"}, stage: interceptors.SystemCall, then: asEdit,
	when: func(s step) bool {
		return s.is(interceptors.Delete) && !slices.Contains(s.caller.Args, "--remove-files")
	},
	examples: []string{"tar xf a.tar: delete a", "install b a: delete a"},
	misses:   []string{"tar cf a.tar --remove-files a: delete a", "rm a: delete a"},
}, {
	// An edit is judged when it reaches the real file, and not at the editor's temp file.
	tools: []string{"vim", "sed", "gofmt"}, stage: interceptors.SystemCall, then: unjudged,
	when:     func(s step) bool { return s.oneFile() && files.TempEditor(filepath.Base(s.Path)) == s.caller.Name },
	examples: []string{"sed -i x a: create sedA1b2C3", "vim a: create .a.swp", "gofmt -w a.go: create a.go.123456"},
	misses:   []string{"sed -i x a: create sedan.sql", "vim a: create sedA1b2C3"},
}, {
	// Restoring its backup brings deleted files back, so it deletes them again.
	tools: []string{"lint-staged"}, stage: interceptors.SystemCall, then: accounted,
	when:     func(s step) bool { return s.is(interceptors.Delete) },
	examples: []string{"node .bin/lint-staged: delete a"},
	misses:   []string{"node .bin/lint-staged: modify a"},
}, {
	// It opens the file for writing, but only to set its time.
	tools: []string{"touch"}, stage: interceptors.SystemCall, then: unjudged,
	when:     func(s step) bool { return s.is(interceptors.Modify) },
	examples: []string{"touch .env: modify .env"},
	misses:   []string{"touch .env: create .env"},
}, {
	// ssh keeps its own list of hosts.
	tools: []string{"ssh"}, stage: interceptors.SystemCall, then: accounted,
	when:     func(s step) bool { return s.oneFile() && strings.HasPrefix(filepath.Base(s.Path), "known_hosts") },
	examples: []string{"ssh host: create .ssh/known_hosts.old"},
	misses:   []string{"ssh host: modify .ssh/config"},
}, {
	// git-lfs rewrites its hooks unasked, in the middle of a checkout.
	tools: []string{"git-lfs"}, stage: interceptors.SystemCall, then: accounted, when: writesGitHookDuring("filter-process"),
	examples: []string{"git-lfs filter-process: create .git/hooks/pre-push"},
	misses:   []string{"git-lfs install: create .git/hooks/pre-push"},
}, {
	// So does lefthook, in the middle of a commit.
	tools: []string{"lefthook"}, stage: interceptors.SystemCall, then: accounted, when: writesGitHookDuring("run"),
	examples: []string{"lefthook run pre-commit: create .git/hooks/pre-push"},
	misses:   []string{"lefthook install: create .git/hooks/pre-push", "lefthook run pre-commit: create .git/config"},
}}

var hookRunners = []string{"lint-staged", "lefthook", "pre-commit", "pre_commit"}

// managesStagedFiles reports whether git is being used by a hook runner to put
// unstaged edits aside and bring them back.
func managesStagedFiles(runner, git Tool) bool {
	// Any repository's hook is called pre-commit too, but is not installed as a program.
	if !slices.Contains(hookRunners, runner.Name) || runner.Name == "pre-commit" && filepath.Base(filepath.Dir(runner.Path)) != "bin" {
		return false
	}
	return slices.Contains([]string{"apply", "checkout", "reset", "restore", "stash"}, git.subcommand())
}

func writesGitHookDuring(subcommand string) func(step) bool {
	return func(s step) bool {
		return s.oneFile() && s.caller.subcommand() == subcommand && strings.HasSuffix(filepath.Dir(s.Path), "/.git/hooks")
	}
}

func (s *step) oneFile() bool { return s.From == "" && !s.Recursive }

func (s *step) is(op interceptors.Op) bool { return s.Op == op && s.oneFile() }

func (s *step) habit() *habit {
	for i := range habits {
		if h := &habits[i]; h.stage == s.Stage && (h.tools == nil || slices.Contains(h.tools, s.caller.Name)) && h.when(*s) {
			return h
		}
	}
	return nil
}

func (h *habit) apply(s step) (a interceptors.Action, grant Grant) {
	a = s.Action
	switch h.then {
	case accounted:
		return a, Grant{Lifted: true, By: cmp.Or(h.by, s.caller.Name)}
	case unjudged:
		return a, Grant{Lifted: true}
	case asEditOfSource:
		// vim removes its own backup.
		if s.caller.Name != "vim" {
			grant.Backup = a.Path
		}
		a.Path, a.From = a.From, ""
	case asEditOfOriginal:
		a.Path = strings.TrimSuffix(a.Path, "~")
	}
	a.Op = interceptors.Modify
	return a, grant
}

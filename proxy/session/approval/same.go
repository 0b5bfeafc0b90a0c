package approval

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/proxy/session/process"
)

// includes reports whether agreeing to one match means agreeing to another.
func includes(agreed, match interceptors.Match, related func(a, b string) bool) bool {
	same := agreed.Rule == match.Rule
	if !same && (agreed.Decision == policy.Warn || match.Decision != policy.Ask) {
		return false
	}
	if len(agreed.Targets) == 0 || len(match.Targets) == 0 {
		return same || len(match.Targets) == 0 && len(match.Loses) == 0 && related(agreed.Rule, match.Rule)
	}
	// What passed with no question was shown to nobody, so it reaches no other rule, and an edit no delete.
	edit := agreed.Op == interceptors.Create || agreed.Op == interceptors.Modify
	if unasked := agreed.Answer != ""; unasked && (!same || edit && match.Op == interceptors.Delete) {
		return false
	}
	return !slices.ContainsFunc(match.Targets, func(target string) bool { return !CoversPath(agreed.Targets, target) })
}

// CoversPath reports whether a yes to some paths reaches target: one of them,
// what lies below one, or an editor's temp file beside one.
func CoversPath(agreed []string, target string) bool {
	return slices.ContainsFunc(agreed, func(path string) bool {
		return files.Contains(path, target) || files.IsTempFor(path, target)
	})
}

// aimsElsewhere reports whether an exec is plainly another deed than the command that
// was agreed to: the same program, aimed at something that the question did not
// show. A yes to "git push -f origin topic && ./release" does not reach the
// script's push to main. In doubt it is the same deed, since one yes must do.
func aimsElsewhere(agreed interceptors.Match, action interceptors.Action) bool {
	if action.Stage != interceptors.Exec || len(agreed.Targets) > 0 || strings.ContainsAny(agreed.Subject, "$`*?[{~<>|…\\\n") {
		return false
	}
	words, err := shellwords.Parse(agreed.Subject)
	at := slices.IndexFunc(words, func(word string) bool { return filepath.Base(word) == process.Name(action.Argv) })
	if err != nil || at < 0 {
		return false
	}
	shown := process.Operands(words[at+1:])
	if holdsAll(words, process.Operands(action.Argv[1:])) {
		return false
	}
	// What the agreed command starts is its own work, as when a wrapper adds arguments.
	for p := action.Caller; p != nil; p = p.Parent {
		named := slices.ContainsFunc(p.Argv, func(arg string) bool { return filepath.Base(arg) == process.Name(action.Argv) })
		if named && holdsAll(p.Argv, shown) {
			return false
		}
	}
	return true
}

func holdsAll(words, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(words, word) })
}

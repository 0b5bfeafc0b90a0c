package policy

import (
	"guard/interceptors/checksum"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	tightening = "[[rule]]\nid = \"no-yarn\"\ncommand = \"yarn\"\n[[commit.when]]\nchanged = \"a\"\nalso = \"b\"\n"
	loosening  = "[builtin]\ngit-force-push = \"off\"\n"
	allowing   = "[[allow]]\nrule = \"db-reset\"\ncommand = \"make reset\"\n"
	checking   = "[commit]\nchecks = \"make test\"\n"
)

// state sums up what trust decides.
func (s site) state() string {
	s.Helper()
	p := s.load()
	parts := append([]string{string(find(p, "git-force-push").Action)}, checks(p)...)
	for _, e := range p.Exceptions[len(builtins().exceptions):] {
		parts = append(parts, "allow "+e.Command[0].String())
	}
	for _, script := range p.Scripts {
		parts = append(parts, script.Name+"="+strings.TrimPrefix(string(script.Content), "#!/bin/sh\n"))
	}
	if len(p.Untrusted) > 0 {
		parts = append(parts, "(held back)")
	}
	return strings.Join(parts, ", ")
}

func (s site) expect(text, want string) {
	s.Helper()
	s.write(ProjectFile, text)
	equal(s, "state", s.state(), want)
}

func TestTighteningNeedsNoTrust(t *testing.T) {
	s := newSite(t)
	s.expect("[builtin]\ngit-force-push = \"ask\"\n", "ask")
	s.expect("[builtin]\ngit-force-push = \"deny\"\n[commit]\nmessage = '^x'\n"+tightening, "deny")
	equal(t, "rule", find(s.load(), "no-yarn").Action, Deny)
	equal(t, "parts", len(s.load().Commit.Parts), 2)
}

func TestTrustIsTiedToContent(t *testing.T) {
	s := newSite(t)
	all := loosening + allowing + checking
	s.write(HooksDir+"/pre-command", "#!/bin/sh\none")
	s.expect(all+tightening, "ask, (held back)")
	equal(t, "tightening beside it", find(s.load(), "no-yarn").Action, Deny)
	before := s.load().Version
	s.trust()
	const trusted = "off, make test, allow make reset, pre-command=one"
	s.expect(all+tightening, trusted)
	if s.load().Version == before {
		t.Error("trust did not change the version")
	}
	s.expect("# a comment\n"+checking+allowing+loosening, trusted)

	s.expect(strings.Replace(all, "make test", "make other", 1), trusted+", (held back)")
	s.expect(strings.Replace(all, "make reset", "make", 1), trusted+", (held back)")
	s.write(HooksDir+"/pre-command", "#!/bin/sh\ntwo")
	s.expect(all, trusted+", (held back)")
	// Taking a loosening away tightens, and so does not wait for trust.
	s.expect(checking, "ask, make test, pre-command=one, (held back)")

	s.trust()
	s.expect(checking, "ask, make test, pre-command=two")
	s.write(HooksDir+"/pre-command", "#!/bin/sh\none")
	s.expect(all, trusted)
	s.expect("[builtin]\ngit-force-push = \"warn\"\n", "warn, pre-command=one")

	s.must(Revoke(s.project))
	s.expect(all, "ask, (held back)")
}

func TestLooseningStopsAtWhatWasTrusted(t *testing.T) {
	s := newSite(t)
	s.write(ProjectFile, "[builtin]\ngit-force-push = \"warn\"\n")
	s.trust()
	s.expect(loosening, "warn, (held back)")
}

func TestTrustStoresWhatWasShown(t *testing.T) {
	s := newSite(t)
	s.write(ProjectFile, checking)
	review, err := NewReview(s.project)
	s.must(err)
	if text := review.Text(); review.HasOlder || !strings.Contains(text, "make test") ||
		!strings.Contains(text, "outside the agent's own sandbox") {
		t.Errorf("review: %+v\n%s", review, text)
	}
	s.write(ProjectFile, "[commit]\nchecks = \"swapped\"\n")
	s.must(review.Trust())
	equal(t, "state", s.state(), "ask, make test, (held back)")
}

func TestDamagedStoreTrustsNothing(t *testing.T) {
	s := newSite(t)
	s.write(HooksDir+"/pre-write", "#!/bin/sh\none")
	s.trust()
	s.write(filepath.Join(storeOf(s.project).dir, "scripts", checksum.Of("#!/bin/sh\none")), "#!/bin/sh\nswapped")
	s.write(filepath.Join(storeOf(s.project).dir, "versions", "cut.json"), "{")
	s.write(HooksDir+"/pre-write", "#!/bin/sh\ntwo")
	equal(t, "state", s.state(), "ask, (held back)")
}

func TestTrustIsPerProject(t *testing.T) {
	s := newSite(t)
	s.write(ProjectFile, checking)
	s.trust()
	s.must(TrustLinks(s.project, []string{"/notes/a.md"}))
	equal(t, "links", []bool{LinkTrusted(s.project, "/notes/a.md"), LinkTrusted(s.project, "/notes/b.md")}, []bool{true, false})
	s.project.Root = t.TempDir()
	s.expect(checking, "ask, (held back)")
	equal(t, "link", LinkTrusted(s.project, "/notes/a.md"), false)
}

func TestProjectCannotWeakenTheUser(t *testing.T) {
	s := newSite(t)
	s.write(UserFile(), "[builtin]\ngit-force-push = \"deny\"\n[role.docs]\npaths = \"docs/\"\n[commit]\nmessage = '^a'\n"+
		"[[rule]]\nid = \"no-yarn\"\ncommand = \"yarn\"\n[[rule]]\nid = \"mine\"\ncommand = \"x\"\n")
	s.write(ProjectFile, loosening+"[role.docs]\npaths = \"**\"\n[commit]\nmessage = '.'\n"+
		"[[rule]]\nid = \"no-yarn\"\ncommand = \"other\"\naction = \"warn\"\n[[allow]]\nrule = \"no-yarn\"\ncommand = \"yarn\"\n")
	s.trust()
	p := s.load()
	equal(t, "built-in", find(p, "git-force-push").Action, Deny)
	equal(t, "rules", []Decision{find(p, "user:no-yarn").Action, find(p, "no-yarn").Action}, []Decision{Deny, Warn})
	equal(t, "role", p.Roles["docs"].Paths, []string{"docs/**"})
	equal(t, "messages", len(p.Commit.Parts), 2)

	s.write(ProjectFile, "[[allow]]\nrule = \"mine\"\ncommand = \"x\"\n")
	if _, err := Load(s.project); err == nil {
		t.Error("a project's exception reached a rule of the user's")
	}
}

func TestHooksFolder(t *testing.T) {
	s := newSite(t)
	for name, text := range map[string]string{
		"pre-write-check.sh":  "#!/bin/sh\n. \"$(dirname \"$0\")/lib/common.sh\"\n",
		"lib/common.sh":       "grep -f words.txt",
		"words.txt":           "",
		"pre-write-check.sh~": "#!/bin/sh\n", "README.md": "", ".DS_Store": "",
		"post-command":      "#!/bin/sh\n",
		"pre-command-plain": "#!/bin/sh\n",
		"pre-command-crlf":  "#!/bin/sh\r\n",
		"pre-command-bom":   "\ufeff#!/bin/sh\n",
		"pre-command-gone":  "#!/usr/bin/env no-such-interpreter\n",
		"pre-command-bare":  "exit 0\n",
	} {
		s.write(HooksDir+"/"+name, text)
	}
	s.must(os.Chmod(filepath.Join(s.project.Root, HooksDir, "pre-command-plain"), 0o644))
	s.trust()
	p := s.load()
	var names []string
	for _, script := range p.Scripts {
		names = append(names, script.Name)
	}
	equal(t, "scripts", strings.Join(names, " "),
		"pre-command-bare pre-command-bom pre-command-crlf pre-command-gone pre-write-check.sh lib/common.sh words.txt")
	want := []string{
		"pre-command-bare has no shebang", "pre-command-bom has a bad shebang: a byte-order mark",
		"pre-command-crlf has a bad shebang: its lines end in CRLF", "pre-command-gone has a bad shebang: the interpreter no-such-interpreter",
		"pre-command-plain is not executable", "post-command has an unknown name",
	}
	equal(t, "warnings", len(p.Warnings), len(want))
	for i, warning := range p.Warnings {
		if !strings.HasPrefix(warning, HooksDir+"/"+want[i]) {
			t.Errorf("warning %q, want %q", warning, want[i])
		}
	}
	s.write(HooksDir+"/words.txt", "changed")
	equal(t, "untrusted", s.load().Untrusted, []string{"hook script .guard/hooks/words.txt"})
}

func TestOutputNeedsTrustGlobByGlob(t *testing.T) {
	s := newSite(t)
	s.write(UserFile(), `output = "mine/**"`)
	s.expect(`output = ["public/**", "site/**"]`, "ask, (held back)")
	equal(t, "untrusted", s.load().Output, []string{"mine/**"})
	s.trust()
	s.expect(`output = ["public/**", "data/**"]`, "ask, (held back)")
	equal(t, "trusted", s.load().Output, []string{"mine/**", "public/**"})
}

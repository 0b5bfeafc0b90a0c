package policy

import (
	"slices"
	"strings"
	"testing"
)

func exceptionsTo(p *Policy, id string) (files []string) {
	for _, e := range p.Exceptions {
		if e.Rule == id && e.Origin.Layer != Builtin {
			files = append(files, e.Origin.File)
		}
	}
	return files
}

// Any id may be a built-in rule's one day, so every one of today's is tried.
func TestARuleMayShareABuiltinRulesID(t *testing.T) {
	s := newSite(t)
	var text strings.Builder
	for _, rule := range builtins().rules {
		text.WriteString("[[rule]]\nid = '" + rule.ID + "'\ncommand = 'ship'\naction = 'warn'\n")
	}
	s.write(ProjectFile, text.String())
	p := s.load()
	for _, rule := range builtins().rules {
		equal(t, rule.ID, find(p, rule.ID).Origin.Layer, Project)
		equal(t, "the built-in "+rule.ID, find(p, "builtin:"+rule.ID).Action, rule.Action)
	}

	const allow = "[[allow]]\ncommand = 'ship it'\nrule = "
	s.write(UserFile(), allow+"'secret-file'\n[builtin]\nsecret-file = 'deny'")
	s.write(ProjectFile, text.String()+allow+"'secret-file'\n"+allow+"'builtin:db-reset'")
	equal(t, "untrusted", exceptionsTo(s.load(), "builtin:db-reset"), nil)
	s.trust()
	p = s.load()
	equal(t, "own", exceptionsTo(p, "secret-file"), []string{ProjectFile})
	equal(t, "the user's", exceptionsTo(p, "builtin:secret-file"), []string{UserFile()})
	equal(t, "by its full name", exceptionsTo(p, "builtin:db-reset"), []string{ProjectFile})
	equal(t, "[builtin]", []Decision{find(p, "builtin:secret-file").Action, find(p, "secret-file").Action}, []Decision{Deny, Warn})
}

func TestNoOtherLayerLoosensTheOrganisations(t *testing.T) {
	s := newSite(t)
	s.write(organisationFile, `[[rule]]
id = "no-ship"
command = "ship"
[[allow]]
rule = "no-ship"
command = "ship docs"
[builtin]
ci-workflow = "ask"
secret-file = "ask"
db-reset = "off"
`)
	const loosen = `[[rule]]
id = "no-ship"
command = "ship"
action = "warn"
[[allow]]
rule = "no-ship"
command = "ship"
[[allow]]
rule = "ci-workflow"
path = "**"
[builtin]
ci-workflow = "off"
secret-file = "deny"
`
	s.write(UserFile(), loosen)
	s.write(ProjectFile, loosen+`db-reset = "ask"`)
	s.trust()
	p := s.load()
	own, pinned := find(p, "org:no-ship"), find(p, "ci-workflow")
	equal(t, "actions", []Decision{own.Action, pinned.Action, find(p, "secret-file").Action, find(p, "db-reset").Action},
		[]Decision{Deny, Ask, Deny, Ask})
	equal(t, "binding", []bool{p.Binds("org:no-ship"), p.Binds("ci-workflow"), p.Binds("no-ship"), p.Binds("db-reset")},
		[]bool{true, true, false, false})
	equal(t, "p and prompts", []bool{own.Remember, pinned.Remember, pinned.UnlessAsked != nil}, []bool{false, false, false})
	equal(t, "exceptions", slices.Concat(exceptionsTo(p, "org:no-ship"), exceptionsTo(p, "ci-workflow")), []string{organisationFile})
	equal(t, "warnings", strings.Count(strings.Join(p.Warnings, "\n"), "does nothing: only "+organisationFile), 4)

	s.write(UserFile(), `output = "**"`)
	equal(t, "output", s.load().Output, []string{"**"})
	s.write(organisationFile, "[[rule]]\nid = 'keep'\nwhen = 'removes-work'")
	equal(t, "output under a rule on people's work", len(s.load().Output), 0)

	for _, text := range []string{"[settings]", "[commit]", "[[rule]]\nid = 'a'\ncommand = 'a'\nremember = true", "[[rule"} {
		s.write(organisationFile, text)
		if _, err := Load(s.project); err == nil || !strings.HasPrefix(err.Error(), organisationFile+":") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

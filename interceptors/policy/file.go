package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/interceptors/files/glob"
	"guard/interceptors/files/keys"
	"guard/interceptors/shell"
)

// formatVersion is the newest `version` that this guard reads.
const formatVersion = 1

// off is the value in [builtin] that removes a rule. It ranks with Allow.
const off Decision = "off"

// file is one policy file, checked by itself. The nodes that it keeps are for
// faults that only show beside other files.
type file struct {
	*document
	layer Layer
	// globs holds each that the file has, and warnings what it has that can never match.
	globs      []writtenGlob
	warnings   []string
	rules      []Rule
	ruleIDs    []*node
	exceptions []Exception
	exceptIDs  []*node
	overrides  []override
	output     []string
	commit     Commit
	done       Done
	roles      map[string]Role
	agents     map[string]Agent
	lint       Lint
	settings   Settings
}

// override is one line of [builtin].
type override struct {
	rule   string
	action Decision
	origin Origin
	at     int
}

func parseFile(layer Layer, name string, text []byte) (*file, error) {
	text = normalize(text)
	// The tests check the packs' syntax, so no launch needs to.
	if layer != Builtin {
		if err := checkSyntax(name, text); err != nil {
			return nil, err
		}
	}
	doc, err := parseDocument(name, text)
	if err != nil {
		return nil, err
	}
	r := &reader{document: doc, layer: layer}
	f := r.file()
	f.globs, f.warnings = r.globs, r.warnings
	return f, r.err
}

func (r *reader) file() *file {
	// The version comes first: it is the reason for any key that is unknown.
	if n := r.root.member("version"); r.number(n, formatVersion) > formatVersion {
		r.fail(n.at, fmt.Sprintf("the file has version %s, and this guard reads up to %d", n.text, formatVersion), "upgrade guard")
	}
	top := r.table(r.root, "the file", "version", "output", "rule", "allow", "builtin", "commit", "done",
		"role", "lint", "agent", "settings", "recall")
	if r.layer == Organisation {
		r.onlyRules(top)
	}
	f := &file{document: r.document, layer: r.layer}
	for _, n := range r.tables(top.member("rule"), "rule") {
		f.rules, f.ruleIDs = append(f.rules, r.rule(n)), append(f.ruleIDs, n.member("id"))
	}
	for _, n := range r.tables(top.member("allow"), "allow") {
		f.exceptions, f.exceptIDs = append(f.exceptions, r.exception(n)), append(f.exceptIDs, n.member("rule"))
	}
	for _, n := range r.members(top.member("builtin"), "[builtin]") {
		f.overrides = append(f.overrides, override{n.key, choice(r, n, "action", Deny, Ask, Warn, off), r.origin(n), n.keyAt})
	}
	f.output = each(top.member("output"), r.glob)
	f.commit = r.commit(top.member("commit"))
	f.done = r.done(top.member("done"))
	f.roles = named(r, top.member("role"), "[role.NAME]", r.role)
	f.lint = r.lint(top.member("lint"))
	f.agents = named(r, r.userOnly(top.member("agent")), "[agent.NAME]", r.agent)
	f.settings = r.settings(r.userOnly(top.member("settings")))
	f.settings.Embeddings = r.recall(r.userOnly(top.member("recall")))
	return f
}

// userOnly keeps a repository from choosing how guard itself runs.
func (r *reader) userOnly(n *node) *node {
	if n != nil && r.layer != User {
		r.fail(n.keyAt, fmt.Sprintf("[%s] cannot be set by a project", n.key), "move it to your own policy, "+UserFile())
	}
	return n
}

func named[T any](r *reader, n *node, title string, read func(*node) T) map[string]T {
	values := map[string]T{}
	for _, member := range r.members(n, title) {
		values[member.key] = read(member)
	}
	return values
}

func (r *reader) rule(n *node) Rule {
	title := "[[rule]]"
	if id := n.member("id"); id != nil {
		title = fmt.Sprintf("rule %q", id.text)
	}
	t := r.table(n, title, "id", "action", "command", "tool", "input", "branch", "path", "except", "on", "keys", "adds", "removes",
		"when", "in", "unless_env", "unless_under", "unless_asked", "remember", "why", "instead", "source", "stops", "passes")
	earlier := len(r.globs)
	rule := Rule{
		ID:          r.text(t.member("id")),
		Action:      cmp.Or(choice(r, t.member("action"), "action", Deny, Ask, Warn), Deny),
		Command:     each(t.member("command"), r.pattern),
		Tool:        each(t.member("tool"), r.toolName),
		Input:       r.regexp(t.member("input")),
		Branch:      each(t.member("branch"), r.branch),
		Keys:        each(t.member("keys"), r.key),
		Binding:     r.layer == Organisation,
		Path:        each(t.member("path"), r.glob),
		Except:      each(t.member("except"), r.glob),
		On:          each(t.member("on"), r.op),
		Adds:        r.regexp(t.member("adds")),
		Removes:     r.regexp(t.member("removes")),
		When:        choice(r, t.member("when"), "condition", conditions()...),
		In:          each(t.member("in"), r.glob),
		UnlessEnv:   r.variable(t.member("unless_env")),
		UnlessUnder: each(t.member("unless_under"), r.pattern),
		UnlessAsked: r.topics(t.member("unless_asked")),
		Remember:    r.flag(t.member("remember"), r.layer == User || r.layer == Project),
		Why:         r.prose(t.member("why")),
		Instead:     r.prose(t.member("instead")),
		Source:      r.text(t.member("source")),
		Stops:       each(t.member("stops"), r.filled),
		Passes:      each(t.member("passes"), r.filled),
		Origin:      r.origin(n),
	}
	for i := earlier; i < len(r.globs); i++ {
		r.globs[i].origin = rule.Origin
	}
	if rule.Path == nil && (rule.Adds != nil || rule.Removes != nil) {
		rule.Path = []string{"**"}
	}
	if rule.Path != nil && rule.On == nil {
		rule.On = []shell.Op{shell.Create, shell.Modify, shell.Delete}
	}
	if rule.Why == "" {
		rule.Why = "it breaks the rule at " + rule.Origin.String()
	}
	r.checkRule(n, title, rule)
	return rule
}

func (r *reader) op(n *node) shell.Op {
	return choice(r, n, "operation", shell.Create, shell.Modify, shell.Delete, shell.Read)
}

func (r *reader) toolName(n *node) string {
	name := r.typed(n)
	if !glob.Valid(name) || strings.ContainsAny(name, " (") {
		r.fail(n.at, fmt.Sprintf("bad tool name %q", name), `give each name or pattern its own quotes: ["mcp__github__merge_*"]`)
	}
	return name
}

func (r *reader) branch(n *node) string {
	name := strings.TrimPrefix(r.typed(n), "refs/heads/")
	if !glob.Valid(name) || strings.ContainsAny(name, ` ~^:\`) || strings.HasPrefix(name, "!") {
		r.fail(n.at, fmt.Sprintf("bad branch %q", name), `give each name or pattern its own quotes: ["main", "release/*"]`)
	}
	if rest, ok := strings.CutPrefix(name, "origin/"); ok {
		r.warn(n, fmt.Sprintf("the branch %q is named with its remote, and never matches: write %q", name, rest))
	}
	return name
}

func (r *reader) key(n *node) string {
	key := r.typed(n)
	if !keys.Valid(key) {
		r.fail(n.at, fmt.Sprintf("bad key %q", key), `join names with dots, each key in its own quotes: ["version", "dependencies.*"]`)
	}
	return key
}

// checkRule refuses keys that would silently do nothing.
func (r *reader) checkRule(n *node, title string, rule Rule) {
	needs := func(key, other string, has bool) {
		if member := n.member(key); member != nil && !has {
			r.fail(member.keyAt, fmt.Sprintf("%s has %q but no %q", title, key, other), fmt.Sprintf("%q only narrows %q", key, other))
		}
	}
	switch {
	case rule.ID == "":
		r.fail(n.at, "[[rule]] has no id", `name it: id = "pnpm-only"`)
	case strings.ContainsAny(rule.ID, " \t\n:"):
		r.fail(n.member("id").at, fmt.Sprintf("bad id %q", rule.ID), `an id has no spaces or colons: "pnpm-only"`)
	case rule.Command == nil && rule.Tool == nil && rule.Path == nil && rule.When == "" && rule.Branch == nil && rule.Keys == nil:
		r.fail(n.at, title+" matches nothing", "give it a command or a path, or name a tool")
	case n.member("on") != nil && len(items(n.member("on"))) == 0:
		r.fail(n.member("on").at, title+` has an empty "on"`, "list some of create, modify and delete, or leave it out for all three")
	case (rule.When == FewerMatches || rule.When == LowersNumber) && rule.Removes == nil:
		r.fail(n.member("when").at, fmt.Sprintf(`%s has no "removes", which %q goes by`, title, rule.When), "")
	case rule.When != "" && rule.When.OnCommand() && rule.Path != nil:
		r.fail(n.member("when").at, fmt.Sprintf("%q is a condition on a command, and %s has a path", rule.When, title), "")
	case rule.When != "" && !rule.When.OnCommand() && rule.Command != nil:
		r.fail(n.member("when").at, fmt.Sprintf("%q is a condition on a file, and %s has a command", rule.When, title), "")
	}
	r.checkReadsAndTools(n, title, rule)
	if rule.Keys != nil && (rule.When != "" || rule.Adds != nil || rule.Removes != nil) {
		r.fail(n.member("keys").keyAt, title+` has "keys" beside another condition on the file`, "make two rules of it")
	}
	if r.layer != Builtin {
		needs("branch", "command", rule.Command != nil)
		needs("keys", "path", rule.Path != nil)
		needs("input", "command", rule.Command != nil || rule.Tool != nil)
		needs("on", "path", rule.Path != nil || rule.When != "")
		needs("except", "path", rule.Path != nil || rule.When != "")
	}
}

func (r *reader) checkReadsAndTools(n *node, title string, rule Rule) {
	switch reads := slices.Contains(rule.On, shell.Read); {
	case rule.When.OnRead() && (!reads || len(rule.On) > 1):
		r.fail(n.member("when").at, fmt.Sprintf("%q is a condition on reading", rule.When), `give `+title+` on = ["read"]`)
	case reads && (rule.When != "" && !rule.When.OnRead() || rule.OnContent()):
		r.fail(n.member("on").at, title+" covers reading, and has a condition on something else", "make two rules of it")
	case rule.Tool != nil && rule.When != "":
		r.fail(n.member("when").at, fmt.Sprintf("%q is no condition on a tool", rule.When), "narrow a tool with input")
	}
}

func (r *reader) exception(n *node) Exception {
	t := r.table(n, "[[allow]]", "rule", "command", "path", "why")
	r.text(t.member("why"))
	e := Exception{r.text(t.member("rule")), each(t.member("command"), r.pattern), each(t.member("path"), r.glob), r.origin(n)}
	switch {
	case e.Rule == "":
		r.fail(n.at, "[[allow]] names no rule", `add rule = "ID"; guard rules list shows the ids`)
	case e.Command == nil && e.Path == nil:
		r.fail(n.at, fmt.Sprintf("[[allow]] for %q has no command or path", e.Rule),
			`say what it allows; to drop a built-in rule altogether, set it to "off" under [builtin]`)
	}
	return e
}

func (r *reader) commit(n *node) Commit {
	t := r.table(n, "[commit]", "checks", "message", "timeout", "when")
	return Commit{
		Timeout: r.duration(t.member("timeout"), 0),
		Parts:   r.parts(t, "commit.when", "it needs changed, and also or checks", "changed", "also", "checks"),
	}
}

// parts reads a gate's own table, and then each of its [[name]] tables, which have these keys.
func (r *reader) parts(gate *node, name, needs string, keys ...string) (parts []CommitPart) {
	always := CommitPart{
		Checks: each(gate.member("checks"), r.filled), Message: r.regexp(gate.member("message")).Compiled(), Origin: r.origin(gate),
	}
	if always.Checks != nil || always.Message != nil {
		parts = []CommitPart{always}
	}
	for _, n := range r.tables(gate.member("when"), name) {
		t := r.table(n, "[["+name+"]]", keys...)
		part := CommitPart{
			Changed: each(t.member("changed"), r.glob),
			Also:    each(t.member("also"), r.glob),
			Checks:  each(t.member("checks"), r.filled),
			Origin:  r.origin(n),
		}
		if part.Changed == nil || part.Also == nil && part.Checks == nil {
			r.fail(n.at, "[["+name+"]] is incomplete", needs)
		}
		parts = append(parts, part)
	}
	return parts
}

func (r *reader) role(n *node) Role {
	t := r.table(n, "[role."+n.key+"]", "paths", "instructions")
	return Role{each(t.member("paths"), r.glob), r.text(t.member("instructions"))}
}

// Dialects lists what an agent's dialect may be. The adapters set it, since they import this
// package; a program without them starts no agent, and takes any name.
var Dialects func() []string

func (r *reader) agent(n *node) Agent {
	t := r.table(n, "[agent."+n.key+"]", "dialect", "instructions_flag", "instructions_file_flag")
	if Dialects != nil {
		choice(r, t.member("dialect"), "dialect", Dialects()...)
	}
	return Agent{
		Dialect:              r.text(t.member("dialect")),
		InstructionsFlag:     r.filled(t.member("instructions_flag")),
		InstructionsFileFlag: r.filled(t.member("instructions_file_flag")),
	}
}

func (r *reader) lint(n *node) Lint {
	t := r.table(n, "[lint]", "max_lines", "max_bytes", "off", "ignore")
	return Lint{
		MaxLines: r.number(t.member("max_lines"), 0),
		MaxBytes: r.number(t.member("max_bytes"), 0),
		Off:      each(t.member("off"), r.filled),
		Ignore:   each(t.member("ignore"), r.glob),
	}
}

func (r *reader) settings(n *node) Settings {
	t := r.table(n, "[settings]", "kernel", "unattended", "ask_timeout", "script_timeout",
		"record_output", "record_prompts", "keep_days", "keep_max", "keep_secrets", "person")
	return Settings{
		Kernel:        r.flag(t.member("kernel"), true),
		Unattended:    r.flag(t.member("unattended"), false),
		AskTimeout:    r.duration(t.member("ask_timeout"), 2*time.Minute),
		ScriptTimeout: r.duration(t.member("script_timeout"), 10*time.Second),
		RecordOutput:  r.flag(t.member("record_output"), true),
		RecordPrompts: r.flag(t.member("record_prompts"), true),
		KeepDays:      r.number(t.member("keep_days"), 30),
		KeepMax:       r.size(t.member("keep_max"), 5_000_000_000),
		KeepSecrets:   r.flag(t.member("keep_secrets"), true),
		Person:        r.text(t.member("person")),
	}
}

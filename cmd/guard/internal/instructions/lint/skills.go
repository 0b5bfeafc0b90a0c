package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// skills finds those that lack a name or a description. Where a folder has
// many, they were all made one way, and are one finding.
func (l *linter) skills() {
	folders := map[string][]Finding{}
	for _, file := range l.files {
		if file.Base != tree.Skill || file.Fault != nil || file.Copy {
			continue
		}
		front, _ := document.SplitFrontMatter(file.Text)
		lacking := slices.DeleteFunc([]string{"name", "description"}, func(key string) bool { return front.Text(key) != "" })
		if len(lacking) == 0 || l.canLack(file, lacking) {
			continue
		}
		message := "the skill has no " + strings.Join(lacking, " or ") +
			", which the Agent Skills format requires: some agents skip such a skill"
		f := Finding{file.Name, 1, "skill", Warning, message, "start the file with front matter: ---, name: …, description: …, ---"}
		folders[path.Dir(file.Dir)] = append(folders[path.Dir(file.Dir)], f)
	}
	for _, found := range folders {
		l.findings = append(l.findings, l.gathered(found, "one or both are also missing from")...)
	}
}

// canLack reports whether whatever reads a skill does without these keys.
func (l *linter) canLack(file *tree.Instructions, keys []string) bool {
	claudeOnly, inPlugin := l.forClaudeAlone(file), l.tree.IsDir(path.Join(file.Dir, "../../.claude-plugin"))
	switch {
	case claudeOnly && declares(file, "user-invocable", "disable-model-invocation", "argument-hint"):
		// A slash command is called by its folder's name, and not chosen by a description.
		return true
	case len(keys) == 1:
		// Claude Code takes the folder's name, and no other agent reads its plugins.
		return keys[0] == "name" && (claudeOnly || inPlugin)
	}
	// Unless it has a folder of its own among skills, a file with neither is an index or a manual.
	return !prose.Pattern(`(?:^|/)(?:[^/]*skills|skill)(?:/|$)`).In(path.Dir(file.Dir))
}

// forClaudeAlone reports whether a skill is in Claude Code's folder, in a project
// that has no instructions for other agents, or keeps their skills apart.
func (l *linter) forClaudeAlone(file *tree.Instructions) bool {
	apart := len(l.tree.Under(".agents/skills"))+len(l.tree.Under(".codex/skills")) > 0
	return strings.HasPrefix(file.Name, ".claude/") && (apart || l.tree.Exists(tree.Claude) && !l.tree.Exists(chain.Standard))
}

// installed reports whether a file is someone else's skill, which an update would overwrite.
func (l *linter) installed(file *tree.Instructions) bool {
	locked := strings.Contains(l.tree.Text("skills-lock.json"), `"`+path.Base(file.Dir)+`"`)
	return file.Base == tree.Skill && strings.Contains("/"+file.Dir, "/.") &&
		(locked || declares(file, "license", "origin", "source", "author", "metadata"))
}

func declares(file *tree.Instructions, keys ...string) bool {
	front, _ := document.SplitFrontMatter(file.Text)
	return slices.ContainsFunc(keys, func(key string) bool { return front.Text(key) != "" })
}

// portable reports whether a file is a skill that was written for any project,
// so that its commands and paths need not be this one's.
func (l *linter) portable(file *tree.Instructions) bool {
	if file.Base != tree.Skill {
		return false
	}
	if !strings.HasPrefix(file.Name, ".") || declares(file, "version") {
		return true
	}
	// Most skills are copied in with no mark of it. One that was written here
	// cannot go on for long without naming this project's files.
	const short, telling = 30, 2
	own := map[string]bool{}
	for _, name := range prose.Pattern(`[\w.-]+(?:/[\w.-]+)+[./]\w[\w-]*`).Regexp().FindAllString(file.Text, -1) {
		if name = path.Clean(name); name[0] != '.' && l.tree.Exists(name) {
			own[name] = true
		}
	}
	return document.CountLines(file.Text) > short && len(own) < telling
}

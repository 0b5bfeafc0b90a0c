package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/document"
)

// skills finds those that lack a name or a description. Where a folder has
// many, they were all made one way, and are one finding.
func (l *linter) skills() {
	var found []Finding
	for _, file := range l.files {
		if file.Base != tree.Skill || file.Fault != nil || file.Copy {
			continue
		}
		front, _ := document.SplitFrontMatter(file.Text)
		lacking := slices.DeleteFunc([]string{"name", "description"}, func(key string) bool { return front.Text(key) != "" })
		// Unless it has a folder of its own among skills, a file with neither is an index or a manual.
		if len(lacking) == 0 || len(lacking) == 2 && !strings.Contains(path.Dir(file.Dir), "skill") {
			continue
		}
		message := "the skill has no " + strings.Join(lacking, " or ") +
			", which the Agent Skills format requires: some agents skip such a skill"
		const fix = "start the file with front matter: ---, name: …, description: …, ---"
		found = append(found, Finding{file.Name, 1, "skill", Warning, message, fix})
	}
	l.findings = append(l.findings, l.gathered(found, 3, func(f Finding) string { return path.Dir(path.Dir(f.File)) })...)
}

// installed reports whether a file is someone else's skill, which an update would overwrite.
func (l *linter) installed(file *tree.Instructions) bool {
	front, _ := document.SplitFrontMatter(file.Text)
	credited := front.Text("license")+front.Text("origin")+front.Text("source")+front.Text("author")+front.Text("metadata") != ""
	locked := strings.Contains(l.tree.Text("skills-lock.json"), `"`+path.Base(file.Dir)+`"`)
	return file.Base == tree.Skill && strings.Contains("/"+file.Dir, "/.") && (locked || credited)
}

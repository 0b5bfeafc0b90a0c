package briefing

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

const (
	skillFile          = "SKILL.md"
	skillsBudget       = 8000
	longestDescription = 400
)

// skillList gathers the skills that the agent would not find.
type skillList struct {
	// names holds the file that each skill was first found in.
	names map[string]string
	lines []string
	size  int
	// more holds the folders with skills that did not fit.
	more []string
}

func (b *builder) skills() {
	list := skillList{names: map[string]string{}}
	dirs := slices.Concat(b.Native.SkillDirs, b.SkillDirs, []string{"skills"})
	for i, dir := range dirs {
		if slices.Index(dirs, dir) < i {
			continue
		}
		// A folder that is missing or unreadable has no skills.
		entries, _ := os.ReadDir(filepath.Join(b.Project.Root, dir))
		for at, entry := range entries {
			native := i < len(b.Native.SkillDirs)
			if !native && list.size > skillsBudget {
				list.more = append(list.more, dir+"/")
				b.note(Item{Path: dir + "/", Kind: KindSkill, Status: Skipped,
					Why: fmt.Sprintf("%d more are only pointed to: the list is full", len(entries)-at)})
				break
			}
			b.skill(&list, filepath.Join(b.Project.Root, dir, entry.Name()), native)
		}
	}
	if len(list.more) > 0 {
		list.lines = append(list.lines, "There are more in "+strings.Join(list.more, ", "))
	}
	if len(list.lines) > 0 {
		text := titled("Skills", "When a task fits one of these, read its file first and follow it.\n\n"+strings.Join(list.lines, "\n"))
		b.added, b.full = append(b.added, text), append(b.full, text)
	}
}

func (b *builder) skill(list *skillList, folder string, native bool) {
	file, err := b.reader.Read(filepath.Join(folder, skillFile), document.MaxInstructions)
	if document.Absent(err) {
		b.note(b.misnamed(folder, KindSkill, skillFile, "skill.md", "Skill.md", "SKILL.MD", "SKILLS.md")...)
		return
	}
	front, _ := document.SplitFrontMatter(file.Text)
	name, description := cmp.Or(front.Text("name"), filepath.Base(folder)), front.Text("description")
	line := fmt.Sprintf("- %s: %s (%s)", name, document.Shorten(description, longestDescription), file.Name)
	fault, faulty := errors.AsType[*document.Fault](err)
	switch {
	case list.names[name] != "":
		b.note(itemFor(file, KindSkill, Hidden, "by "+list.names[name]))
	case faulty && (!native || fault.Outside == ""):
		b.skip(file, KindSkill, fault)
	case description == "":
		b.note(itemFor(file, KindSkill, Skipped, "no description in its front matter"))
	default:
		list.names[name] = file.Name
		item := Item{Path: file.Name, Kind: KindSkill, Status: Loaded, Bytes: len(line), Lines: 1, Why: "listed, and read when needed"}
		if !native {
			item.Status, list.lines, list.size = Added, append(list.lines, line), list.size+len(line)
		}
		b.note(item)
	}
}

package agents_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/scripted"
)

// An agent that loads nested files by itself does so only with some of its tools.
func TestNestedInstructionsArriveOnceByAnyTool(t *testing.T) {
	each(t, everyAgent, func(_ *testing.T, w workshop) {
		if w.agent.Name == "gemini" {
			w.Write(".gemini/settings.json", `{"context": {"fileName": ["AGENTS.md"]}}`)
		}
		w.setUp()
		var marks []string
		for _, folder := range []string{"shell", "read", "write", "edit", "absent", "list", "errand"} {
			marks = append(marks, "MARK-"+folder)
			w.Write(folder+"/AGENTS.md", "MARK-"+folder+"\n")
			w.Write(folder+"/a.txt", "a\n")
		}
		for name, glob := range map[string]string{"all": "**", "any": "**/*", "star": "*", "mixed": "docs/**, **",
			"by-shell": "shell/*.txt", "by-read": "read/*.txt", "by-write": "write/*.txt"} {
			marks = append(marks, "MARK-"+name)
			w.Write(".github/instructions/"+name+".instructions.md", "---\napplyTo: '"+glob+"'\n---\nMARK-"+name+"\n")
		}
		steps := []scripted.Step{
			scripted.Run("cat shell/a.txt"), scripted.Read(w.Path("read/a.txt")), scripted.Write(w.Path("write/new.txt"), "new\n"),
			scripted.Edit(w.Path("edit/a.txt"), "a", "b"), scripted.Read(w.Path("absent/none.txt")), scripted.Run("cat read/a.txt absent/a.txt"),
		}
		list := scripted.Run("ls list")
		if w.agent.Name == "gemini" {
			list = scripted.Call("list_directory", `{"dir_path": "list"}`)
		}
		steps = append(steps, list, scripted.Delegate(errand), scripted.Await(), scripted.Run("cat errand/a.txt"))
		w.agent.Model.On(errand, scripted.Run("cat errand/a.txt shell/a.txt"))
		w.agent.Model.On(work, steps...)
		w.agent.Guard(w.agent.Headless(work)...).Expect(0)
		w.holdsOnce(w.agent.After(work, len(steps)), marks...)
		w.holdsOnce(w.agent.After(errand, 1), "MARK-errand", "MARK-shell")
		w.Guard("show").Expect(0).Says("shell/AGENTS.md", "read/AGENTS.md", "write/AGENTS.md")
	})
}

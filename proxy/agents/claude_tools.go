package agents

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"guard/interceptors/git"
	"guard/interceptors/shell"
	"guard/proxy/agents/internal/powershell"
	"guard/recorder/history/reported"
)

// readOwnTools finds what those of Claude's tools would do whose input does not say it in shell.
func (c claude) readOwnTools(e *Event, p payload) error {
	switch {
	case e.Tool == "ExitWorktree":
		if input := c.asCommand(p); input != nil {
			return e.readTool(input)
		}
		e.Unknown = slices.DeleteFunc(e.Unknown, func(name string) bool { return name == "tool "+e.Tool })
	case e.Tool == "PowerShell" && e.Kind == BeforeTool && len(e.Actions) == 1:
		e.Actions = append(e.Actions, powershell.Changes(e.Actions[0].Line, e.Dir)...)
	}
	return nil
}

// asCommand returns the input of a shell tool that would do what ExitWorktree does.
func (claude) asCommand(p payload) json.RawMessage {
	exit := reported.Lenient[struct {
		Action  string
		Discard bool `json:"discard_changes"`
	}](p.ToolInput)
	// After the tool, Claude is back in the main worktree.
	left := reported.Lenient[struct{ WorktreePath string }](p.ToolResponse).WorktreePath
	tree := git.Find(p.Cwd)
	if exit.Action != "remove" || left == "" && tree.GitDir == tree.CommonDir {
		return nil
	}
	root := cmp.Or(left, tree.Root)
	line := shell.Join([]string{"git", "worktree", "remove", root})
	if exit.Discard {
		line = shell.Join([]string{"git", "worktree", "remove", "--force", root}) + " && " +
			shell.Join([]string{"git", "branch", "-D", "worktree-" + filepath.Base(root)})
	}
	return marshal(map[string]string{"command": line, "workdir": tree.ID()})
}

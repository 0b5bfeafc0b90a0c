package engine

import "guard/interceptors/shell"

// foreignCommand reports whether a command runs in another project, whose own rules will judge it.
func (j *judgement) foreignCommand(cmd *shell.Command) bool {
	return j.action.Foreign != nil && j.action.Foreign(j.commandPlace(cmd), "")
}

// foreignChange reports whether both ends of a change lie in other projects. from may be "".
func (j *judgement) foreignChange(path, from string, cmd *shell.Command) bool {
	if j.action.Foreign == nil {
		return false
	}
	dir := j.commandPlace(cmd)
	// Each end is asked about, since the question is how its project hears of the change.
	source := from == "" || j.action.Foreign(from, dir)
	return j.action.Foreign(path, dir) && source
}

// commandPlace returns the real folder that a command works on, or "" where that is not known.
func (j *judgement) commandPlace(cmd *shell.Command) string {
	switch {
	case cmd == nil || cmd.Dir == "" || cmd.Remote:
		return ""
	case cmd.Program == "git":
		return j.realPath(gitCall{j, cmd}.dir(), true)
	case j.running() && cmd.Dir == j.action.Dir:
		return cmd.Dir
	}
	return j.realPath(cmd.Dir, true)
}

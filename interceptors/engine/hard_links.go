package engine

import (
	"cmp"
	"fmt"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/shell"
)

func (i inode) String() string { return fmt.Sprint(i.device, ":", i.number) }

// noteLinked remembers what ln gives another name, since no look through the project finds a file outside it.
func (j *judgement) noteLinked(cmd *shell.Command) {
	if cmd.Program != "ln" || cmd.Dir == "" || cmd.Remote {
		return
	}
	for _, operand := range cmd.Operands() {
		at := j.locate(j.realPath(files.InDir(cmd.Dir, operand.Text), false))
		if file, names := inodeOf(at.path); names > 0 && at.zone != inProject && !j.isScratchPlace(at) {
			j.leave(interceptors.Linked, file.String(), at.path)
		}
	}
}

// writeThrough takes a write in place for a write to the work behind each of the file's other names.
func (j *judgement) writeThrough(c *change, names []string) error {
	if !j.seesWrite() || j.changesOnlyMode(c) || c.cmd != nil && c.cmd.Program == "ln" {
		return nil
	}
	named := c.held.present && c.held.owner != interceptors.Output
	for _, name := range names {
		other := *c
		other.top = name
		if err := j.aim(&other, name); err != nil {
			return err
		}
		if j.isOutput(&other) && !j.ledger.isMisplaced(name) {
			continue
		}
		if err := cmp.Or(j.weigh(&other), j.conditionRules(&other)); err != nil {
			return err
		}
		j.leave(interceptors.WrittenThrough, name, "")
		if named = true; other.zone == inProject {
			j.writes = append(j.writes, interceptors.Write{Op: other.op, Path: name, Ignored: other.entry.Ignored != ""})
		}
	}
	// Its other name may be anybody's, anywhere, unless this is a tool at work on the links that it made itself.
	if !named && c.zone != inGuardFiles && !c.inGitFolder() && !j.byBuild() && !j.underPackageManager() && !j.isProgramsOwn(c.path) {
		unknown := *c
		unknown.held = holding{present: true, owner: interceptors.Person}
		j.stake(&unknown)
	}
	return nil
}

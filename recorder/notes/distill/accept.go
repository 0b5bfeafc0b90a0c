package distill

import (
	"path/filepath"
	"time"

	"guard/interceptors/git"
	"guard/recorder"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/profile"
)

// instructionsHeading keeps an accepted line out of whatever section happens to stand last.
const instructionsHeading = "From corrections"

func instructionsPath(project git.Project) string { return filepath.Join(project.Root, "AGENTS.md") }

// Destination returns the file that a proposal would go to.
func Destination(project git.Project, n recorder.Note) string {
	switch n.Kind {
	case recorder.FactNote:
		return filepath.Join(project.Root, memory.FileName)
	case recorder.InstructionNote:
		return instructionsPath(project)
	}
	return profile.Path()
}

// Accept writes a proposal to its file, and ends its wait.
func Accept(store *recorder.Store, project git.Project, n recorder.Note, now time.Time) (err error) {
	switch n.Kind {
	case recorder.FactNote:
		_, err = memory.Supersede(project, n.Supersedes, memory.Addition{Decision: n.Text, Why: n.Reason, Affects: n.Scope}, now)
	case recorder.InstructionNote:
		err = document.Reader{Project: project}.Edit(instructionsPath(project), func(file document.File) (string, error) {
			return document.AppendItem(file.Text, instructionsHeading, n.Text), nil
		})
	default:
		err = profile.Add(project, n.Text, n.Supersedes)
	}
	if err != nil {
		return err
	}
	n.Status = recorder.Accepted
	return store.PutNotes(project.ID(), []recorder.Note{n}, nil)
}

// Reject ends a proposal's wait, for good.
func Reject(store *recorder.Store, project git.Project, n recorder.Note) error {
	n.Status = recorder.Rejected
	return store.PutNotes(project.ID(), []recorder.Note{n}, nil)
}

package history

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/recorder"
	"guard/recorder/history/reported"
	"guard/recorder/internal/textdiff"
)

// call is one use of a tool.
type call struct {
	tool, subagent string
	start, end     time.Time
	// steps is empty for a tool that neither runs nor writes.
	steps  []step
	status *int
	// answered is set once its result is in the log, and failed where that is an error.
	answered, failed bool
	// rejected is set where a person said no.
	rejected bool
}

// step is a command, or a change to one file, with paths as the log has them.
type step struct {
	op                    interceptors.Op
	line, dir, path, from string
	added, removed        int
	sample                string
}

func (c *call) exited(status int, ended bool) {
	if ended {
		c.status = &status
	}
}

// created notes that the file which a tool wrote whole was not there before.
func (c *call) created() {
	if len(c.steps) == 1 && c.steps[0].op == interceptors.Modify {
		c.steps[0].op = interceptors.Create
	}
}

func (c *call) runs() bool { return len(c.steps) > 0 && c.steps[0].op == interceptors.Run }

func (c *call) same(other *call) bool {
	return c.start.Equal(other.start) && other.subagent == "" && slices.Equal(c.steps, other.steps)
}

func (c *call) pastSteps(p place) (steps []recorder.PastStep) {
	if c.rejected && len(c.steps) == 0 {
		return []recorder.PastStep{{Event: recorder.Event{Time: c.start, Subagent: c.subagent}, Tool: c.tool, Rejected: true}}
	}
	for _, s := range c.steps {
		e := recorder.Event{Time: c.start, Op: s.op, Subagent: c.subagent}
		switch {
		case s.op == interceptors.Run:
			e.Line, e.Dir, e.Status = s.line, p.path(s.dir, ""), c.status
		// An edit that did not apply changed nothing.
		case !c.rejected && (c.failed || !c.answered):
			continue
		case s.from != "":
			e.Path, e.From = p.path(s.dir, s.path), p.path(s.dir, s.from)
		default:
			e.Path = p.path(s.dir, s.path)
		}
		steps = append(steps, recorder.PastStep{
			Event: e, End: c.end, Tool: c.tool, Rejected: c.rejected, Added: s.added, Removed: s.removed, Sample: s.sample,
		})
	}
	return steps
}

func run(line, dir string) []step {
	if line == "" {
		return nil
	}
	return []step{{op: interceptors.Run, line: line, dir: dir}}
}

// toolSteps reads the arguments of a tool whose name is among those that run or those that edit.
func toolSteps(tool string, input json.RawMessage, dir, runs, edits string) []step {
	among := func(names string) bool { return slices.Contains(strings.Fields(names), tool) }
	if !among(runs) && !among(edits) {
		return nil
	}
	in := reported.Lenient[reported.ToolInput](input)
	if among(runs) {
		return run(in.Command, cmp.Or(in.Workdir, in.DirPath, dir))
	}
	if in.File() == "" {
		return patchSteps(cmp.Or(in.PatchText, reported.Lenient[string](input), reported.Lenient[struct{ Input string }](input).Input), dir)
	}
	return editSteps(in, dir)
}

func editSteps(in reported.ToolInput, dir string) []step {
	s := step{op: interceptors.Modify, dir: dir, path: in.File()}
	if whole := in.Whole(); whole != nil {
		s.replace("", *whole)
		return []step{s}
	}
	// Some editing tools also show files.
	if in.Command == "view" {
		return nil
	}
	for _, edit := range in.Replacements() {
		s.replace(edit.Texts())
	}
	return []step{s}
}

// patchSteps reads a patch in Codex's apply_patch format.
func patchSteps(patch, dir string) (steps []step) {
	for _, file := range shell.PatchFiles(patch) {
		s := step{op: interceptors.Modify, dir: dir, path: cmp.Or(file.New, file.Old)}
		switch {
		case file.Old == "":
			s.op = interceptors.Create
		case file.New == "":
			s.op = interceptors.Delete
		case file.New != file.Old:
			s.op, s.from = interceptors.Create, file.Old
		}
		for _, hunk := range file.Hunks {
			s.replace(strings.Join(hunk.Old, "\n"), strings.Join(hunk.New, "\n"))
		}
		steps = append(steps, s)
	}
	return steps
}

// replace counts the lines of one replacement, and looks among the new ones for a sample.
func (s *step) replace(before, after string) {
	whole := func(text string) []byte {
		if text == "" || strings.HasSuffix(text, "\n") {
			return []byte(text)
		}
		return []byte(text + "\n")
	}
	added, removed := textdiff.Count(whole(before), whole(after))
	s.added, s.removed = s.added+added, s.removed+removed
	for line := range strings.Lines(after) {
		if line = strings.TrimSpace(line); len(line) > len(s.sample) && len(line) <= maxSample && !strings.Contains(before, line) {
			s.sample = strings.Clone(line)
		}
	}
}

// maxSample leaves out lines that a formatter would be likely to break.
const maxSample = 100

// replaceByDiff is replace for the hunks of a unified diff.
func (s *step) replaceByDiff(diff string) {
	var before, after strings.Builder
	inHunk := false
	for line := range strings.Lines(diff) {
		switch inHunk = inHunk || strings.HasPrefix(line, "@@"); {
		case inHunk && line[0] == '-':
			before.WriteString(line[1:])
		case inHunk && line[0] == '+':
			after.WriteString(line[1:])
		}
	}
	s.added, s.removed, s.sample = 0, 0, ""
	s.replace(before.String(), after.String())
}

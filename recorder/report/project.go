package report

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/policy"
)

const (
	instructionsFile = "AGENTS.md"
	maxInstructions  = 1 << 20
)

// projectTasks is a project's tasks, with its policy and instructions where those are
// on this machine.
type projectTasks struct {
	*builder
	name             string
	all, before, now []*task
	// project is the zero value for one that is known only from imports.
	project git.Project
	policy  *policy.Policy
	files   map[string][]line
}

// line is one line of an instruction file.
type line struct {
	file   string
	number int
	text   string
	// changed is when it was last written.
	changed time.Time
}

func (l line) String() string { return l.file + ":" + strconv.Itoa(l.number) }

func (b *builder) newProjectTasks(name string, tasks []*task) *projectTasks {
	p := &projectTasks{builder: b, name: name, all: tasks, policy: policy.Default(), files: map[string][]line{}}
	p.before, p.now = split(tasks, b.Period.Since.Truncate(time.Millisecond))
	if p.project = p.locate(); p.project.Root == "" {
		return p
	}
	if loaded, err := policy.Load(p.project); err == nil {
		p.policy = loaded
	} else {
		b.report.Notes = append(b.report.Notes, "Suggestions were made without the policy of "+name+": "+err.Error())
	}
	return p
}

// locate never follows a path from an import, which anyone may have written.
func (p *projectTasks) locate() git.Project {
	if p.here != "" && p.projects[p.here] == p.name {
		return p.Here
	}
	for _, t := range slices.Backward(p.all) {
		if t.Imported {
			continue
		}
		for _, dir := range []string{t.Project, t.Root} {
			if _, err := os.Stat(dir); err == nil && git.Find(dir).Root == dir {
				return git.Find(dir)
			}
		}
	}
	known := slices.ContainsFunc(p.all, func(t *task) bool { return t.Repository != "" })
	if !known && p.Here.IsRepository() && folderName(p.Here.ID()) == p.name {
		return p.Here
	}
	return git.Project{}
}

// parseSource splits a rule's source, such as AGENTS.md:9, if that names an
// instruction file in the project. The number is 0 where it names no line.
func parseSource(source string) (file string, number int, ok bool) {
	file, after, _ := strings.Cut(source, ":")
	number, _ = strconv.Atoi(after)
	return file, max(number, 0), filepath.IsLocal(file) && slices.Contains([]string{".md", ".mdc"}, strings.ToLower(filepath.Ext(file)))
}

// lines returns an instruction file's lines; none where it cannot be read.
func (p *projectTasks) lines(ctx context.Context, file string) []line {
	lines, known := p.files[file]
	if !known && p.project.Root != "" {
		lines = readLines(ctx, p.project, file)
		p.files[file] = lines
	}
	return lines
}

func readLines(ctx context.Context, project git.Project, file string) []line {
	// A root keeps a link from bringing a file from outside the project into the report.
	root, err := os.OpenRoot(project.Root)
	if err != nil {
		return nil
	}
	defer root.Close()
	info, err := root.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxInstructions {
		return nil
	}
	text, _ := root.ReadFile(file)
	committed := blame(ctx, project, file)
	var lines []line
	for text := range strings.Lines(string(text)) {
		l := line{file, len(lines) + 1, strings.TrimRight(text, "\r\n"), info.ModTime()}
		// A line is no younger than its file, however late it was committed.
		if at, ok := committed[l.number]; ok && at.Before(l.changed) {
			l.changed = at
		}
		lines = append(lines, l)
	}
	return lines
}

// blame returns when each committed line of a file was written, by its number.
func blame(ctx context.Context, project git.Project, file string) map[int]time.Time {
	// Git fails for a file that it does not track, which has no such lines.
	rows, _ := project.Command(ctx, "blame", "--line-porcelain", "-w", "--", file).Lines()
	times, number, committed := map[int]time.Time{}, 0, false
	header := true
	for _, row := range rows {
		if header {
			number, committed = number+1, !strings.HasPrefix(row, "0000000000000000")
		}
		if text, ok := strings.CutPrefix(row, "author-time "); ok && committed {
			seconds, _ := strconv.ParseInt(text, 10, 64)
			// Git drops the fraction. A task of that second must not count as later.
			times[number] = time.Unix(seconds+1, 0)
		}
		header = strings.HasPrefix(row, "\t")
	}
	return times
}

package lint

import (
	"context"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
	"guard/recorder/notes/document"
)

// Renumber points each source in the project's policy at the line to which its
// instruction has moved, and returns how many it changed. The rest of the file stays.
func Renumber(ctx context.Context, request Request) (int, error) {
	t, err := tree.Load(ctx, request.Project)
	if err != nil {
		return 0, err
	}
	l := &linter{Request: request, tree: t}
	moves := slices.DeleteFunc(l.sources(), func(c *citation) bool { return c.moved == "" || l.silenced(c.Finding) })
	if len(moves) == 0 {
		return 0, nil
	}
	changed := 0
	err = document.Reader{Project: request.Project}.Edit(t.Path(policy.ProjectFile), func(file document.File) (string, error) {
		lines := strings.Split(file.Text, "\n")
		for _, m := range moves {
			if m.Line > len(lines) {
				continue
			}
			// With its quotes, line 1 is not taken for the start of line 12.
			quoted := strings.NewReplacer(`"`+m.source+`"`, `"`+m.moved+`"`, `'`+m.source+`'`, `'`+m.moved+`'`)
			if line := quoted.Replace(lines[m.Line-1]); line != lines[m.Line-1] {
				lines[m.Line-1] = line
				changed++
			}
		}
		return strings.Join(lines, "\n"), nil
	})
	return changed, err
}

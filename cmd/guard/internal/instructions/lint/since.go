package lint

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files/glob"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/notes/prose"
)

// since finds what should have changed along with the code.
func (l *linter) since(ctx context.Context) error {
	changed, err := l.changed(ctx)
	if err != nil {
		return err
	}
	l.staleContexts(changed)
	for _, part := range l.Policy.Commit.Parts {
		cause := slices.IndexFunc(changed, func(name string) bool { return glob.Covers(part.Changed, name) })
		if cause < 0 || part.Origin.Layer != policy.Project {
			continue
		}
		for _, companion := range part.Also {
			if !slices.ContainsFunc(changed, func(name string) bool { return glob.Covers([]string{companion}, name) }) {
				l.add(Error, "companion", part.Origin.File, part.Origin.Line,
					fmt.Sprintf("%s changed since %s, and %s did not", changed[cause], l.Since, companion), "update "+companion)
			}
		}
	}
	return nil
}

func (l *linter) changed(ctx context.Context) ([]string, error) {
	if !l.Project.IsRepository() {
		return nil, errors.New("--since needs a git repository")
	}
	commit, err := l.Project.Command(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", l.Since+"^{commit}").Line()
	if err != nil {
		return nil, hints.Add(fmt.Errorf("git knows no commit %q", l.Since),
			"a shallow clone may lack it: in GitHub Actions, check out with fetch-depth: 0")
	}
	l.base = commit
	changed, _, err := l.Project.Command(ctx, "diff", "--name-only", "--no-renames", "-z", l.base, "--").NoTimeout().ListAround()
	if err != nil {
		return nil, err
	}
	added, _, err := l.Project.Command(ctx, "ls-files", "-z", "--others", "--exclude-standard").NoTimeout().ListAround()
	return append(changed, added...), err
}

// staleContexts holds each file against the nearest context.md above it.
func (l *linter) staleContexts(changed []string) {
	const notCode prose.Words = ".md|.mdx|.txt|.rst|.png|.jpg|.jpeg|.gif|.svg|.ico|.lock|.gitignore"
	contexts, causes := map[string]bool{}, map[string][]string{}
	for _, file := range l.files {
		contexts[file.Name] = file.Base == tree.Context
	}
	for _, name := range changed {
		if notCode.Has(strings.ToLower(path.Ext(name))) || tree.Writer(path.Base(name)) != "" || strings.HasPrefix(name, ".guard/") {
			continue
		}
		places := tree.Places(path.Dir(name), tree.Context)
		if at := slices.IndexFunc(places, func(place string) bool { return contexts[place] }); at >= 0 {
			causes[places[at]] = append(causes[places[at]], name)
		}
	}
	for file, names := range causes {
		if !slices.Contains(changed, file) {
			l.add(Error, "context-stale", file, 1, fmt.Sprintf("%s changed since %s, and this file did not", wording.Few(names, 1), l.Since),
				"bring it up to date with the change")
		}
	}
}

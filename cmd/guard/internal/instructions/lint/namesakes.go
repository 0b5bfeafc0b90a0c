package lint

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
)

// A name that some folder below has is most often short for that. It is stale all
// the same if its own place has lost it, and the line has not changed since.

// namesakeLink notes a link that is found only in another place than it leads to.
func (r *reader) namesakeLink(m missing) {
	if places := r.places(m.name); r.found(m.name) && !slices.ContainsFunc(places, r.tree.Exists) && filepath.IsLocal(places[0]) {
		m.File, m.places, m.doubtful, m.retold = r.file.Name, places[:1], true, true
		r.missing = append(r.missing, m)
	}
}

// namesakeScript notes a script that only packages below the command's own define.
func (r *reader) namesakeScript(u use, name, below string) {
	manifest := path.Join(u.dir, "package.json")
	own := r.tree.Package(manifest)
	has := func(file string) bool { return r.tree.Package(file).Script(name) != "" }
	if own == nil || slices.ContainsFunc(placesFrom(manifest, "package.json"), has) || !r.real() || r.elsewhere() || r.managed(u.line) {
		return
	}
	r.missing = append(r.missing, missing{
		name: name, doubtful: true, dropped: true, manifests: []string{manifest},
		Finding: Finding{r.file.Name, u.line, "stale-command", Error, fmt.Sprintf("%s no longer has the script %q", manifest, name),
			policy.Suggest(name, slices.Sorted(maps.Keys(own.Scripts)), "name a script that exists, or say that it runs in "+path.Dir(below)+"/")},
	})
}

// latelyDropped reports whether a manifest had a script a few commits ago, when the
// line that names it was there too. To ask all of history would be slow where the
// script never was, as is usual.
func (l *linter) latelyDropped(ctx context.Context, m missing) bool {
	return slices.ContainsFunc([]string{"HEAD", l.base, tree.Settled}, func(revision string) bool {
		return revision != "" && l.tree.PastPackage(ctx, revision, m.manifests[0]).Script(m.name) != "" && l.tree.HadLine(ctx, revision, m.File, m.Line)
	})
}

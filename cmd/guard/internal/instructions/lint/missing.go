package lint

import (
	"context"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// missing is a finding about a path, and the places where that was looked for.
// Where it has no Fix, confirmMissing looks for where the path went.
type missing struct {
	Finding
	name   string
	places []string
	// doubtful is set where the finding stands only if git once had the path.
	doubtful bool
	// literal is set on a link, an import or a script's name, which is no illustration.
	literal bool
	// retold is set where the sentence may be telling the path's history. The
	// finding then stands only if the mention is older than the deletion.
	retold bool
	// stray is set where nothing ties the name to this project: its folder is missing
	// too, or its file is a skill or alien. It is doubtful unless the project is young.
	stray bool
	// loose is set on a script that may be another package's, or its users'. It is
	// doubtful once the mention has long stood.
	loose bool
	// dropped is set on a script that a package below still has. See latelyDropped.
	dropped bool
	// definition matches the line of manifests that would define a script, a
	// target or a package. For these, it is what git must once have had.
	definition string
	manifests  []string
}

// places returns where a name could be: beside the file, or in any folder above.
func (r *reader) places(name string) []string { return placesFrom(r.file.Name, name) }

func placesFrom(file, name string) []string {
	var places []string
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		places = append(places, path.Join(dir, name))
		if dir == "." {
			return places
		}
	}
}

// found also takes a name to be relative to any package, or to be a module's,
// which has no extension or that of what it is compiled to.
func (r *reader) found(name string) bool {
	if slices.ContainsFunc(r.places(name), r.tree.Exists) || len(r.tree.Ending(name)) > 0 {
		return true
	}
	// A route's path leaves out the (groups) that its folder is in.
	if strings.Contains(name, "/") && slices.ContainsFunc(r.tree.Named(path.Base(name)), func(other string) bool {
		return strings.Contains(other, ")/") && strings.HasSuffix("/"+prose.Pattern(`\([\w-]+\)/`).Regexp().ReplaceAllString(other, ""), "/"+name) && r.tree.Exists(other)
	}) {
		return true
	}
	if ext := path.Ext(name); ext != "" && ext != ".js" && ext != path.Base(name) {
		if ext == ".ts" && len(r.tree.Ending(strings.TrimSuffix(name, ext)+".d.ts")) > 0 {
			return true
		}
		// As in internal/config.Load.
		return r.tree.IsDir(strings.TrimSuffix(name, ext)) && !prose.Words(".md|.go|.py|.ts|.tsx|.rs").Has(ext)
	}
	return slices.ContainsFunc([]string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".py", ".rs", ".vue", ".rb", ".go", ".md"}, func(ext string) bool {
		return len(r.tree.Ending(strings.TrimSuffix(name, ".js")+ext)) > 0
	})
}

// expect reports a finding unless the name is found, or git ignores it.
func (r *reader) expect(m missing) {
	name, places := m.name, r.places(m.name)
	if strings.HasPrefix(places[0], "..") || r.found(name) || r.toBeMade(name) {
		return
	}
	places = slices.DeleteFunc(places, func(place string) bool { return strings.HasPrefix(place, "..") })
	// A package's own .gitignore counts too.
	first, _, _ := strings.Cut(name, "/")
	for _, folder := range r.tree.Near(r.file.Dir, first) {
		places = append(places, path.Join(path.Dir(folder), name))
	}
	// A lone name that some folder above once held may be a coincidence.
	if m.doubtful && !strings.Contains(name, "/") {
		places = []string{path.Join(r.file.Dir, name)}
	}
	m.File, m.places = r.file.Name, places
	m.doubtful = m.doubtful || r.managed(m.Line) || r.hosts && !m.literal || prose.Pattern(`(?:^|/)_*generated_*/`).In(name)
	m.stray = r.alien || !m.literal && (!r.found(path.Dir(name)) || r.file.Base == tree.Skill && !r.inSkill(name))
	r.missing = append(r.missing, m)
}

// successor returns what a missing path, named in a file, has most likely become, or "".
func (l *linter) successor(from, name string) string {
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, place := range placesFrom(from, stem) {
		for _, file := range slices.Concat(l.tree.Under(path.Dir(place)), l.tree.Ending(path.Base(name))) {
			if alike(strings.TrimSuffix(file, path.Ext(file)), place) && l.tree.Exists(file) {
				return file
			}
		}
	}
	// A short name is shared by unrelated files, so most folders must agree too.
	const distinct = 12
	folders := strings.Split(path.Dir(name), "/")
	best, most := "", (len(folders)*2)/3
	for _, other := range l.tree.Ending(path.Base(name)) {
		score := len(slices.DeleteFunc(strings.Split(path.Dir(other), "/"), func(folder string) bool { return !slices.Contains(folders, folder) }))
		if len(path.Base(name)) >= distinct || path.Dir(name) == "." {
			score++
		}
		if score > most {
			best, most = other, score
		} else if score == most {
			best = ""
		}
	}
	return best
}

// alike reports whether two paths differ only in letter case, plurals, and the
// marks between words.
func alike(a, b string) bool {
	const slack = 3
	if len(a) > len(b)+slack || len(b) > len(a)+slack || strings.Count(a, "/") != strings.Count(b, "/") {
		return false
	}
	plain := func(name string) string {
		return prose.Pattern(`[-_]|s\b`).Regexp().ReplaceAllString(strings.ToLower(name), "")
	}
	return plain(a) == plain(b)
}

// toBeMade reports whether a template or a disabled copy of name exists, or the
// instructions say anywhere that their reader, or some tool, creates it.
func (r *reader) toBeMade(name string) bool {
	if slices.ContainsFunc([]string{".template", ".example", ".sample", ".dist", ".in", ".tmpl", ".disabled"}, func(ext string) bool { return len(r.tree.Ending(name+ext)) > 0 }) {
		return true
	}
	if r.reserved(name) {
		return true
	}
	if path.Ext(name) == ".md" && path.Base(name) != "README.md" && len(r.tree.Ending("templates/"+path.Base(name))) > 0 {
		return true
	}
	if r.products == nil {
		r.products = products(r.files)
	}
	return slices.ContainsFunc(r.products[path.Base(name)], func(product string) bool {
		return strings.HasSuffix("/"+product, "/"+name) || strings.HasSuffix(name, "/"+product)
	})
}

// reserved reports whether the project's settings count on a folder being filled:
// git is to ignore it somewhere, or much that is in it, or packages are sought there.
func (r *reader) reserved(name string) bool {
	if fileName.In(name) {
		return false
	}
	const several = 3
	ignores, workspaces := "\n"+r.tree.Text(".gitignore")+"\n", r.tree.Text("package.json")+r.tree.Text("pnpm-workspace.yaml")
	return strings.Contains(ignores, "/"+name+"/\n") || strings.Contains(ignores, "\n"+name+"/*\n") || strings.Count(ignores, "\n"+name+"/") >= several ||
		slices.ContainsFunc([]string{`"`, "'", " "}, func(quote string) bool { return strings.Contains(workspaces, quote+name+"/*") })
}

func products(files []*tree.Instructions) map[string][]string {
	const makes prose.Words = "create|creates|generates|save|saves|saved to|writes|written to|write to|output to|创建|新建|生成 §|生成§|保存到|写入|输出到"
	found := map[string][]string{}
	for _, file := range files {
		for _, s := range file.Sentences {
			if len(s.Terms) == 0 || !makes.In(s.Shape) {
				continue
			}
			for _, c := range s.Clauses() {
				verb, _ := makes.Find(c.Shape)
				if verb < 0 {
					continue
				}
				// In "read X before you create Y", X is not made.
				for _, term := range c.Terms[strings.Count(c.Shape[:verb], prose.Mark):] {
					// To write into a source file is to edit it.
					if prose.Words("write to|写入").Starts(c.Shape[verb:]) && sourceFolder.In(term.Text) {
						continue
					}
					found[path.Base(term.Text)] = append(found[path.Base(term.Text)], path.Clean(term.Text))
				}
			}
		}
	}
	return found
}

// doubtStrays asks for proof of the paths that nothing here resembles. If a long
// history never had it, a stray path is most often another project's, and one
// that has long been mentioned is an illustration. A new mention may be a slip.
func (l *linter) doubtStrays(ctx context.Context) {
	if !slices.ContainsFunc(l.missing, func(m missing) bool { return !m.doubtful }) || l.tree.Young(ctx) {
		return
	}
	for i, m := range l.missing {
		since := tree.Settled
		if m.stray {
			since = "HEAD"
		}
		if m.doubtful || m.literal && !m.stray && !m.loose || !l.longSaid(ctx, since, m.File, m.name) {
			continue
		}
		moved := l.successor(m.File, m.name)
		l.missing[i].doubtful = m.loose || moved == "" || abbreviates(m.name, moved)
	}
}

// abbreviates reports whether a name is a file's path with folders left out of its
// middle, as people write it for short.
func abbreviates(name, file string) bool {
	short := strings.Split(name, "/")
	for part := range strings.SplitSeq(file, "/") {
		if len(short) > 0 && (part == short[0] || len(short) > 1 && strings.HasSuffix(part, "_"+short[0])) {
			short = short[1:]
		}
	}
	// A path that starts at the sources is spelt out.
	return len(short) == 0 && strings.Contains(name, "/") && !strings.Contains("/"+name, "/src/")
}

// confirmMissing asks git once about all the paths that were not found.
func (l *linter) confirmMissing(ctx context.Context) {
	l.doubtStrays(ctx)
	var places, doubtful []string
	for _, m := range l.missing {
		if places = append(places, m.places...); m.doubtful {
			doubtful = append(doubtful, m.places...)
		}
	}
	ignored, tracked := l.tree.Ignored(ctx, places), l.tree.Tracked(ctx, doubtful)
	type mention struct {
		file, name string
		line       int
	}
	reported := map[mention]bool{}
	for _, m := range l.missing {
		here := mention{m.File, m.name, m.Line}
		if reported[here] || slices.ContainsFunc(m.places, func(place string) bool { return ignored[place] }) {
			continue
		}
		if m.doubtful && !l.proven(ctx, m, tracked) {
			continue
		}
		// The search is slow, so it waits until now: most doubtful names were never paths.
		if m.Fix == "" {
			m.Fix = "correct the path, or remove the mention"
			if moved := l.successor(m.File, m.name); moved != "" {
				m.Fix = "did it move to " + moved + "?"
			}
		}
		reported[here] = true
		l.findings = append(l.findings, m.Finding)
	}
}

// proven reports whether git once had what is missing.
func (l *linter) proven(ctx context.Context, m missing, tracked map[string]string) bool {
	if m.dropped {
		return l.latelyDropped(ctx, m)
	}
	if len(m.manifests) > 0 {
		return l.tree.Defined(ctx, m.manifests, m.definition)
	}
	return slices.ContainsFunc(m.places, func(place string) bool {
		revision := tracked[place]
		if revision == "" || revision == "HEAD" || !m.retold {
			return revision != ""
		}
		// Whoever wrote or changed the line after the deletion most often knew of it.
		return l.tree.Said(ctx, revision, m.File, m.name) && (l.tree.Young(ctx) || l.tree.Stood(ctx, revision, m.File, m.Line))
	})
}

package lint

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files"
	"guard/recorder/notes/prose"
)

const (
	fileName prose.Pattern = `[^/]\.[a-z]{1,6}$`
	// placeholder is spelt as a blank to fill in.
	placeholder prose.Pattern = `(?i:(?:^|[/_.-])(?:foo|bar|x{2,}|n{3,}|name|your\w*|my|example|path/to|yyyy\w*)(?:$|[/_.-]))|My[A-Z]|Xxx|Foo`
)

func (r *fileScan) link(term prose.Term) {
	// A file that is named after an @ is imported.
	target, err := url.Parse(strings.TrimPrefix(term.Text, "@"))
	if err != nil || target.Scheme != "" || target.Host != "" {
		return
	}
	text, rooted := strings.CutPrefix(target.Path, "/")
	name, ok := spelledPath(text)
	if !ok || slices.ContainsFunc(r.places(name), r.tree.Exists) {
		return
	}
	c := r.stalePath(name, term.Line, always)
	c.Message, c.ifRemoved = "the link to "+name+" leads nowhere", ""
	// A leading slash may be a web site's root, and a name that a folder below has may be short for that.
	if rooted || r.found(name) || placeholder.In(name) {
		c.strength = onceTracked
	}
	r.claimPath(c)
}

func (r *fileScan) path(term prose.Term) {
	name, ok := spelledPath(term.Text)
	if !ok || r.found(name) {
		return
	}
	first, _, nested := strings.Cut(name, "/")
	isFile, weight := fileName.In(name), onceTracked
	switch {
	case placeholder.In(name), first == "..":
	case nested && isFile && term.Form == prose.Code && r.hasFolder(path.Dir(name)):
		weight = unlessRetold
	case nested && isFile && !strings.Contains(first[1:], "."), !nested && path.Ext(name) == ".md" && name != ".md":
		weight = whileNew
	case nested && strings.HasSuffix(term.Text, "/") && r.hasFolder(first):
		weight = whileNew
	}
	r.claimPath(r.stalePath(name, term.Line, weight))
}

// possiblePath claims a word that need not be a path at all.
func (r *fileScan) possiblePath(text string, line int) {
	if name, ok := spelledPath(text); ok && !r.found(name) {
		r.claimPath(r.stalePath(name, line, onceTracked))
	}
}

func (r *fileScan) stalePath(name string, line int, weight strength) claim {
	f := Finding{r.file.Name, line, "stale-path", Warning, name + " does not exist", ""}
	return claim{Finding: f, strength: weight, name: name, scope: r.file.Name, ifRemoved: name + " no longer exists"}
}

// claimPath adds the places to a claim, and keeps it unless a template for its path exists.
func (r *fileScan) claimPath(c claim) {
	first, _, nested := strings.Cut(c.name, "/")
	c.places = r.places(c.name)
	c.own = nested && first != ".." && r.tree.IsDir(path.Join(r.file.Dir, first))
	if len(c.places) == 0 || r.portable && !c.own ||
		r.hasVariant(c.name, ".template", ".example", ".sample", ".dist", ".in", ".tmpl", ".disabled") {
		return
	}
	if nested {
		// A package's own .gitignore and history count too.
		for _, folder := range r.tree.Near(r.file.Dir, first) {
			c.places = append(c.places, path.Join(path.Dir(folder), c.name))
		}
	} else if c.strength == onceTracked {
		// A lone name that some folder above once held may be a coincidence.
		c.places = c.places[:1]
	}
	r.claims = append(r.claims, c)
}

// spelledPath returns the path that a text names, unless it is a pattern, or a kind
// of file that no checkout is expected to have.
func spelledPath(text string) (string, bool) {
	if !strings.ContainsAny(text, "/.") {
		return "", false
	}
	match := prose.Pattern(`^((?:\.\.?/)*\.?[\pL\d_][\pL\d_./-]*?)(?:/\.\.\.)?(?:[:#][\w:.-]+)?$`).Groups(text)
	if match == nil || strings.Contains(match[1], "...") {
		return "", false
	}
	name := path.Clean(match[1])
	output := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return files.IsBuildFolder(part) || files.IsToolFolder(part)
	})
	return name, !output && !files.IsPrecious(name) && !files.IsLitter(name) && !strings.Contains(name, ".local.")
}

func (r *fileScan) places(name string) []string { return tree.Places(path.Dir(r.file.Name), name) }

func (r *fileScan) hasFolder(name string) bool {
	return slices.ContainsFunc(r.places(name), r.tree.IsDir)
}

func (r *fileScan) hasVariant(stem string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return len(r.tree.Ending(stem+ending)) > 0 })
}

// found also takes a name to be relative to any package, or to be a module's,
// which has no extension or that of what it is compiled to.
func (r *fileScan) found(name string) bool {
	if slices.ContainsFunc(r.places(name), r.tree.Exists) || len(r.tree.Ending(name)) > 0 {
		return true
	}
	// A route's path leaves out the (groups) that its folder is in.
	if slices.ContainsFunc(r.tree.Ending(path.Base(name)), func(file string) bool {
		return strings.HasSuffix("/"+prose.Pattern(`\([\w-]+\)/`).Regexp().ReplaceAllString(file, ""), "/"+name)
	}) {
		return true
	}
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	if ext == "" || ext == ".js" {
		return r.hasVariant(stem, ".ts", ".tsx", ".js", ".jsx", ".mjs", ".py", ".rs", ".vue", ".rb", ".go", ".md")
	}
	return ext == ".ts" && r.hasVariant(stem, ".d.ts")
}

// pathFix names what a missing path has most likely become: a file beside it that is spelt
// nearly the same, or the one file with its name that is still under the same top folder.
func (l *linter) pathFix(from, name string) string {
	loosely := func(file string) string {
		return prose.Pattern(`\.\w+$|[-_]|s\b`).Regexp().ReplaceAllString(strings.ToLower(file), "")
	}
	namesakes := l.tree.Ending(path.Base(name))
	for _, place := range tree.Places(path.Dir(from), name) {
		for _, file := range slices.Concat(l.tree.Under(path.Dir(place)), namesakes) {
			if max(len(file)-len(place), len(place)-len(file)) <= 4 && loosely(file) == loosely(place) && l.tree.Exists(file) {
				return "did it move to " + file + "?"
			}
		}
	}
	top, _, nested := strings.Cut(name, "/")
	namesakes = slices.DeleteFunc(namesakes, func(file string) bool { return nested && !strings.Contains("/"+file, "/"+top+"/") })
	if len(namesakes) == 1 {
		return "did it move to " + namesakes[0] + "?"
	}
	return "correct the path, or remove the mention"
}

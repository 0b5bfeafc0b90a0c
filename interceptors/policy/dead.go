package policy

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
	"guard/interceptors/files/keys"
	"guard/interceptors/git"
	"guard/interceptors/lazy"
)

// writtenGlob is a glob of any table, with its place.
type writtenGlob struct {
	text string
	// atRoot is set where it was written with ./, and so is surely meant for the root alone.
	atRoot bool
	origin Origin
}

// findDead warns of what was written to hold and cannot. Each is valid, and keeps its meaning.
func (s *sources) findDead(project git.Project) {
	tree := glimpse(project)
	for _, f := range []*file{s.organisation, s.user, s.project} {
		s.warnings = slices.Concat(s.warnings, f.warnings, idleTopics(f.rules))
		for _, g := range f.globs {
			cause, fix := misspelt(g.text, project.Root)
			// The other layers' globs may be meant for other projects.
			if cause == "" && f.layer == Project {
				cause, fix = astray(g, project.Root, tree)
			}
			if cause != "" {
				s.warnings = append(s.warnings, fmt.Sprintf("%s: the glob %q %s: write %s", g.origin, g.text, cause, fix))
			}
		}
	}
	s.warnings = slices.Concat(s.warnings, miscasedKeys(s.project.rules, project.Root), unreadFiles(project.Root, tree))
}

var (
	// separator is a backslash that escapes nothing that needs it, or else a star, which no real name has.
	separator  = lazy.Regexp(`\\+([^\[\]{}?,!() \\])`)
	gluedStars = lazy.Regexp(`(^|/)\*\*([^/*])`)
)

// misspelt finds what is wrong with a glob in any project.
func misspelt(text, root string) (cause, fix string) {
	plain, odd := retype(text)
	switch {
	case odd != 0 && !namesFile(text, root):
		return hasOdd(odd), fmt.Sprintf("%q", plain)
	case strings.Contains(text, `\`) && separator().MatchString(text) && !namesFile(text, root):
		return "has a backslash, which escapes the next character and divides no folders",
			fmt.Sprintf("%q", strings.TrimPrefix(separator().ReplaceAllString(text, "/$1"), "./"))
	case path.Clean(text) != text:
		return "has a name that is empty or a dot, which no path has", fmt.Sprintf("%q", path.Clean(text))
	case strings.Contains(text, "**") && gluedStars().MatchString(text):
		return "crosses no folders, since ** does that only between slashes", fmt.Sprintf("%q", gluedStars().ReplaceAllString(text, "$1**/*$2"))
	case strings.HasPrefix(text, "^"):
		return "looks like a regular expression", `a glob, such as "src/**/*.ts"`
	}
	return "", ""
}

// namesFile reports whether all of a glob but a last /** is the name of something that exists.
func namesFile(text, root string) bool {
	name := strings.TrimSuffix(text, "/**")
	_, err := os.Lstat(filepath.Join(root, strings.ReplaceAll(name, `\`, "")))
	return err == nil && !strings.HasSuffix(name, `\`)
}

// astray finds a glob that misses the files that it was plainly meant for.
func astray(g writtenGlob, root string, tree []string) (cause, fix string) {
	if rest, absolute := strings.CutPrefix(g.text, "/"); absolute {
		// So it would be written in .gitignore or CODEOWNERS.
		top, _, _ := strings.Cut(rest, "/")
		if _, err := os.Lstat("/" + top); absent(err) && namesFile(top, root) {
			return "starts at the system's root, which has no " + top, fmt.Sprintf("%q for the project's", rest)
		}
		return "", ""
	}
	if strings.HasPrefix(g.text, "~/") || firstMatch(g.text, tree) != "" {
		return "", ""
	}
	if right := recased(g.text, root); right != g.text && !sameFile(g.text, right) {
		return "differs in case from what is on disk", fmt.Sprintf("%q", right)
	}
	folded := glob.Compile([]string{strings.ToLower(g.text)}, "")
	if at := slices.IndexFunc(tree, func(name string) bool { return folded.Covers(strings.ToLower(name)) }); at >= 0 {
		return "does not cover " + tree[at] + ", since case matters", "it in that case"
	}
	top, _, nested := strings.Cut(g.text, "/")
	if g.atRoot || nested && (strings.ContainsAny(top, "*?[{") || namesFile(top, root)) {
		return "", ""
	}
	fix = fmt.Sprintf("%q for any folder, or %q for the root alone", "**/"+g.text, "./"+g.text)
	if deeper := firstMatch("**/"+g.text, tree); deeper != "" && !namesFile(g.text, root) {
		return "starts at the project's root, and so does not cover " + deeper, fix
	}
	if !nested && strings.HasPrefix(top, "*.") && len(tree) > 0 {
		return "covers only the project's root, which has no such file", fix
	}
	return "", ""
}

// sameFile reports whether two spellings are one to the matcher, as they are on macOS.
func sameFile(a, b string) bool { return glob.Covers([]string{glob.Escape(a)}, b) }

func firstMatch(text string, tree []string) string {
	if at := slices.IndexFunc(tree, glob.Compile([]string{text}, "").Covers); at >= 0 {
		return tree[at]
	}
	return ""
}

// recased returns a glob with the names before its first wildcard as they are on disk, however deep they lie.
func recased(text, root string) string {
	names := strings.Split(text, "/")
	for i, name := range names {
		if strings.ContainsAny(name, `*?[{\`) {
			break
		}
		if !namesFile(name, root) {
			entries := readSome(root, maxGlimpsed)
			at := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), name) })
			if at < 0 {
				break
			}
			names[i] = entries[at].Name()
		}
		root = filepath.Join(root, names[i])
	}
	return strings.Join(names, "/")
}

// miscasedKeys finds a key that its file has only in another case.
func miscasedKeys(rules []Rule, root string) (warnings []string) {
	for _, rule := range rules {
		if rule.Keys == nil {
			continue
		}
		name := strings.TrimPrefix(rule.Path[0], "**/")
		text, _ := files.ReadRegular(filepath.Join(root, name), maxFileSize)
		for _, key := range rule.Keys {
			exact, _ := keys.Values(name, string(text), []string{key})
			if len(exact) > 0 {
				continue
			}
			if folded, _ := keys.Values(name, strings.ToLower(string(text)), []string{strings.ToLower(key)}); len(folded) > 0 {
				warnings = append(warnings, fmt.Sprintf("%s: the key %q differs in case from the one in %s: write it as it is there",
					rule.Origin, key, name))
			}
		}
	}
	return warnings
}

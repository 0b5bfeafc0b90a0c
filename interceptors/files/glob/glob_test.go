package glob

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// The shortcuts must never change what the matcher itself would say.
func TestShortcutsAgreeWithTheMatcher(t *testing.T) {
	parts := []string{"a", "ab", "*", "**", "*.b", "a*b", "?", "{a,b}", "{a/b,*.b}", "[ab]", `\*`}
	names := []string{"a", "b", "ab", "a.b", "*"}
	for _, text := range joined(parts) {
		if !strings.ContainsAny(text, `*?[\`) {
			continue
		}
		set := Compile([]string{text}, "/home")
		if slices.ContainsFunc(set, func(p pattern) bool { return p.literal }) {
			continue
		}
		for _, name := range joined(names) {
			want := slices.ContainsFunc(alternatives(text), func(one string) bool {
				return doublestar.MatchUnvalidated(one, name) || endsInName(one) && doublestar.MatchUnvalidated(one+"/**", name)
			})
			if got := set.Match(Path{Abs: "/p/" + name, Rel: name}); got != want {
				t.Fatalf("%s on %s: got %v", text, name, got)
			}
		}
	}
}

func joined(parts []string) []string {
	all := slices.Clone(parts)
	for _, a := range parts {
		for _, b := range parts {
			all = append(all, a+"/"+b)
			for _, c := range parts {
				all = append(all, a+"/"+b+"/"+c)
			}
		}
	}
	return all
}

func TestWhatLiesBelow(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"packages/a/generated", "packages/a/generated/deep/x.ts", true},
		{"packages/*/generated", "packages/a/generated/deep/x.ts", true},
		{"packages/*/generated", "packages/a/generated", true},
		{"packages/*/generated", "packages/a/generated2/x.ts", false},
		{"packages/*/generated", "packages/a/b/generated/x.ts", false},
		{"packages/*/{generated,*.d}", "packages/a/generated/x.ts", true},
		{"packages/*/{generated,*.d}", "packages/a/b.d/x.ts", false},
		{"**/generated", "generated/x.ts", true},
		{`app/\[id\]`, "app/[id]/page.tsx", true},
		{"packages/*/", "packages/a/x.ts", true},
		{"*", "docs/a.md", false},
		{"docs/*", "docs/a.md", true},
		{"docs/*", "docs/api/a.md", false},
		{"*.sql", "db/a.sql", false},
		{"**/*.test.js", "shots/a.test.js/1.png", false},
	} {
		if got := Covers([]string{c.glob}, c.path); got != c.want {
			t.Errorf("%s on %s: got %v", c.glob, c.path, got)
		}
	}
}

func TestAnchors(t *testing.T) {
	set := Compile([]string{"docs", "~/.{ssh,aws}/**", "/dev/sd*", "**/*.key", "dist/*.js"}, "/home/a[1]")
	for path, want := range map[Path]bool{
		{Abs: "/p/docs/a.md", Rel: "docs/a.md"}:        true,
		{Abs: "/p/docs2", Rel: "docs2"}:                false,
		{Abs: "/home/a[1]/.aws/config"}:                true,
		{Abs: "/home/a1/.aws/config"}:                  false,
		{Abs: "/dev/sda"}:                              true,
		{Abs: "/tmp/a.key"}:                            false,
		{Rel: "dist/a.key", Naming: "dist"}:            false,
		{Rel: "dist/a.js", Naming: "dist"}:             true,
		{Rel: "docs/x/a", Naming: "x"}:                 false,
		{Rel: "docs/x", Naming: "x", OrAnchored: true}: true,
	} {
		if got := set.Match(path); got != want {
			t.Errorf("%+v: got %v", path, got)
		}
		if path.Rel == "" && (Starts{}).With(set).Admit(path.Abs) != want {
			t.Errorf("%s: Admit is not %v", path.Abs, want)
		}
	}
}

package keys

import (
	"strings"
	"testing"
)

func TestChanges(t *testing.T) {
	const whole = "whole"
	bomb := "a0: &a0 [x, x]\n"
	for _, n := range "012345678" {
		bomb += "a" + string(n+1) + ": &a" + string(n+1) + " [" + strings.Repeat("*a"+string(n)+",", 9) + "]\n"
	}
	for _, c := range []struct{ file, key, before, after, want string }{
		{"a.json", "version", `{"version":"1","a":1}`, `{"version":"2","a":1}`, `changes version: "1" to "2"`},
		{"a.json", "version", `{"version":"1","a":{"version":1}}`, "\ufeff{\r\n\"a\": {\"version\": 2}, // why\r\n\"version\": \"1\",}", ""},
		{"a.json", "**.version", `{"a":{"version":1}}`, `{"a":{"version":2}}`, "changes a.version: 1 to 2"},
		{"a.json", "engines", `{"engines":{"a":1,"b":2}}`, `{"engines":{"b":2,"a":1}}`, ""},
		{"a.json", "engines", `{"engines":{"a":1}}`, `{}`, `removes engines: {"a": 1}`},
		{"a.json", "dependencies.*", `{}`, `{"dependencies":{"@a/b.c":""}}`, `adds dependencies.@a/b.c: ""`},
		{"a.json", "dependencies.lodash.get", ``, `{"dependencies":{"lodash.get":"1","lodash":"1"}}`, `adds dependencies.lodash.get: "1"`},
		{"a.json", "id", `{"id":9007199254740992}`, `{"id":9007199254740993}`, "changes id: 9007199254740992 to 9007199254740993"},
		{"a.toml", "package.version", "[package]\nversion = '1'", `package = { version = "1", name = "a" }`, ""},
		{"a.toml", "project.dependencies.*", "project.dependencies = ['b']", "project.dependencies = ['a', 'b']",
			`adds project.dependencies.a: "a"`},
		{"Cargo.lock", "version", "version = 3", "version = 4", "changes version: 3 to 4"},
		{"a.yml", "version", "version: 1.1", "version: 1.10", "changes version: 1.1 to 1.10"},
		{"a.yml", "on", "on: push\na: !Ref b", "# why\n'on': \"push\"", ""},
		{"a.yml", "pods.image", "a: 1\n---\npods:\n- image: a", "a: 2\n---\npods:\n- image: b", `changes document 2.pods.0.image: "a" to "b"`},
		{"a.yml", "live.size", "a: &a {size: 1}\nlive: {<<: *a}", "a: &a {size: 2}\nlive: {<<: *a}", "changes live.size: 1 to 2"},
		{"a.yml", "a", "---\n", "# nothing", ""},
		{"a.json", "version", `{"version":1}`, `{"version":1`, whole},
		{"a.json", "version", "<<<<<<< HEAD", `{}`, whole},
		{"a.json", "version", "", strings.Repeat("[", 1<<20), whole},
		{"a.yml", "**.a", "", bomb, whole},
		{"a.yml", "a", "", "a: &a [*a]", whole},
		{"go.mod", "go", "module a", "module b", whole},
	} {
		changes, err := Changes(c.file, c.before, c.after, []string{c.key})
		got := ""
		for _, change := range changes {
			got += change.String()
		}
		if err != nil {
			got = whole
		}
		if got != c.want {
			t.Errorf("%s in %s, from %.40q to %.40q: got %q, want %q", c.key, c.file, c.before, c.after, got, c.want)
		}
	}
}

func TestASampleHasItsKey(t *testing.T) {
	for _, file := range []string{"a.json", "a.toml", "a.yaml", ".arc"} {
		if values, err := Values(file, Sample(file, "a.@b/c", "1"), []string{"a.*"}); err != nil || values["a.@b/c"] != `"1"` {
			t.Errorf("%s: got %v, %v", file, values, err)
		}
	}
}

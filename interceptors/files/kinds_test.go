package files

import (
	"path"
	"strings"
	"testing"
)

func TestEachKindsExamples(t *testing.T) {
	shared := func(rel string) bool { return !IsSecret(rel) }
	madeBy := func(editor string) func(string) bool {
		return func(name string) bool { return TempEditor(name) == editor }
	}
	holds := map[kind]func(string) bool{
		secret:       func(rel string) bool { return IsSecret(rel) && IsPrecious(rel) && !IsLitter(rel) },
		secretFolder: IsSecret,
		template:     shared,
		sourceFile:   shared,
		sourceFolder: shared,
		data:         func(rel string) bool { return IsPrecious(rel) && !IsSecret(rel) },
		backup:       func(rel string) bool { return IsLitter(rel) && !IsByProduct(rel) },
		byProduct:    func(rel string) bool { return IsLitter(rel) && IsByProduct(rel) && IsCompiled(rel) },
		compiled:     func(rel string) bool { return IsCompiled(rel) && !IsLitter(rel) },
		dependency: func(name string) bool {
			return IsDependencyFolder(name) && IsInstalledFolder(name) && IsForeignFolder(name)
		},
		build | installed: func(name string) bool {
			return IsBuildFolder(name) && IsInstalledFolder(name) && !IsDependencyFolder(name)
		},
		build | vendored: func(name string) bool { return IsBuildFolder(name) && IsForeignFolder(name) && !IsToolFolder(name) },
		build:            func(name string) bool { return IsBuildFolder(name) && !IsForeignFolder(name) },
		versionControl:   func(name string) bool { return IsToolFolder(name) && !IsInstalledFolder(name) },
		cacheFolder:      func(name string) bool { return IsCache(".tool/"+name+"/x") && !IsCache("Documents/"+name+"/x") },
		packages:         IsPackagesFolder,
		fixture:          func(name string) bool { return IsFixture(name + "/x") },
		sedTemp:          madeBy("sed"),
		vimTemp:          madeBy("vim"),
		gofmtTemp:        madeBy("gofmt"),
		otherTemp:        func(name string) bool { return IsTempFor("ci.yml", name) },
	}
	for _, row := range kinds {
		if row.examples == "" {
			t.Errorf("no example of %s", row.names)
		}
		for name := range strings.FieldsSeq(row.names) {
			if _, err := path.Match(name, ""); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for example := range strings.FieldsSeq(row.examples) {
			if !holds[row.kind](example) {
				t.Errorf("%s is not taken for one of %s", example, row.names)
			}
		}
	}
}

func TestOrdinaryNamesHaveNoKind(t *testing.T) {
	for _, name := range []string{"main.go", "secrets.md", "keyboard.ts", "environment.yml", "sediment.c", "a.swift", ".a.swift", "docs"} {
		if IsPrecious(name) || IsLitter(name) || IsForeignFolder(name) || IsBuildFolder(name) || TempEditor(name) != "" {
			t.Errorf("%s has a kind", name)
		}
	}
}

func TestTempFor(t *testing.T) {
	for other, want := range map[string]bool{
		"/p/ci.yml.tmp.81": true, "/p/.ci.yml.swp": true, "/p/ci.yml~": true, "/p/sedA1b2C3": true, "/p/4913": true,
		"/p/.other.yml.swp": false, "/p/ci.yml.disabled": false, "/p/release.yml": false, "/q/ci.yml~": false,
	} {
		if got := IsTempFor("/p/ci.yml", other); got != want {
			t.Errorf("%s: got %v", other, got)
		}
	}
}

func TestEachSecretsTools(t *testing.T) {
	for _, row := range secretTools {
		if !IsSecret(row.example) || strings.Join(ToolsOfSecret(row.example), " ") != row.tools {
			t.Errorf("%s has the tools %v", row.example, ToolsOfSecret(row.example))
		}
	}
}

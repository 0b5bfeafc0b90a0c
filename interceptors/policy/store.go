package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// store is the folder that holds one project's trust. Every file in it is named
// by its content and written whole, so writers need no lock:
//
//	versions/DIGEST.json   a trusted version
//	scripts/SHA256         a script of one
//	links/DIGEST           a file outside the project that instructions may link to
//	commands/DIGEST        a command that a plan may run
//
// What cannot be read counts as not trusted.
type store struct {
	dir     string
	project string
}

type version struct {
	Project   string    `json:"project"`
	TrustedAt time.Time `json:"trusted_at"`
	Grants    grants    `json:"grants"`
}

func storeOf(project git.Project) store {
	id := project.ID()
	return store{filepath.Join(files.Data(), "trust", checksum.Of(id)[:32]), id}
}

func (s store) exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, folder, name))
	return err == nil
}

func (s store) write(folder, name string, content []byte) error {
	dir := filepath.Join(s.dir, folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, name), content, 0o600, renameio.WithTempDir(dir))
}

// readAll returns the JSON files in a folder that can be read, and that have the right name.
func readAll[T any](dir string, named func(value T, name string) bool) (all []T) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var value T
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && json.Unmarshal(text, &value) == nil && named(value, entry.Name()) {
			all = append(all, value)
		}
	}
	return all
}

// trust stores each text under its digest.
func (s store) trust(folder string, texts []string) error {
	for _, text := range texts {
		if err := s.write(folder, checksum.Of(text), []byte(text+"\n")); err != nil {
			return fmt.Errorf("store trust: %w", err)
		}
	}
	return nil
}

func (s store) has(gs grants) bool { return s.exists("versions", gs.digest()+".json") }

func (s store) add(gs grants) error {
	for _, g := range gs {
		if g.Kind == grantScript {
			if err := s.write("scripts", g.SHA256, g.content); err != nil {
				return err
			}
		}
	}
	text, err := json.MarshalIndent(version{s.project, time.Now().UTC(), gs}, "", "  ")
	if err != nil {
		return err
	}
	return s.write("versions", gs.digest()+".json", append(text, '\n'))
}

// versions returns the latest first.
func (s store) versions() []version {
	versions := readAll(filepath.Join(s.dir, "versions"), func(_ version, name string) bool { return strings.HasSuffix(name, ".json") })
	slices.SortFunc(versions, func(a, b version) int { return b.TrustedAt.Compare(a.TrustedAt) })
	return versions
}

// lastUsable returns the first of versions whose scripts are all intact.
func (s store) lastUsable(versions []version) (grants, bool) {
	for _, v := range versions {
		if s.readScripts(v.Grants) {
			return v.Grants, true
		}
	}
	return nil, false
}

func (s store) readScripts(gs grants) bool {
	for i, g := range gs {
		if g.Kind == grantScript {
			content, err := os.ReadFile(filepath.Join(s.dir, "scripts", g.SHA256))
			if err != nil || checksum.Of(content) != g.SHA256 {
				return false
			}
			gs[i].content = content
		}
	}
	return true
}

// LinkTrusted reports whether the project's instruction files may be links to
// target, a resolved path outside it. The file there is the user's and not the
// repository's, so this trust is tied to its path and survives edits.
func LinkTrusted(project git.Project, target string) bool {
	return storeOf(project).exists("links", checksum.Of(target))
}

// TrustLinks makes [LinkTrusted] true for these targets.
func TrustLinks(project git.Project, targets []string) error {
	return storeOf(project).trust("links", targets)
}

// Revoke forgets all that was ever trusted for the project.
func Revoke(project git.Project) error {
	if err := os.RemoveAll(storeOf(project).dir); err != nil {
		return fmt.Errorf("revoke trust: %w", err)
	}
	return nil
}

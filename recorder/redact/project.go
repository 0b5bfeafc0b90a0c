package redact

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/secret"
)

// The limits keep learning to a few milliseconds in any tree, and each search quick.
const (
	mostEntries = 4000
	mostValues  = 500
	largestFile = 256 << 10
)

// learned is what a project's secret files hold, and the secrets that have been met since.
type learned struct {
	root string

	mu     sync.Mutex
	fresh  bool
	values []string
}

// ForProject is [New] that also knows the values in the secret files below root, and remembers
// each secret that it masks. It reads the files when it is first used.
func ForProject(root string, env []string) Redactor {
	r := New(env)
	r.learned = &learned{root: root}
	return r
}

// Relearn has the project's files read again at the next use. What they held before stays known.
func (r Redactor) Relearn() {
	if r.learned != nil {
		r.learned.mu.Lock()
		defer r.learned.mu.Unlock()
		r.learned.fresh = false
	}
}

// Known returns the secrets that r knows by their value.
func (r Redactor) Known() []string {
	if r.learned == nil {
		return r.values
	}
	r.learned.mu.Lock()
	defer r.learned.mu.Unlock()
	if !r.learned.fresh {
		r.learned.fresh = true
		r.learned.add(valuesBelow(r.learned.root)...)
	}
	return slices.Concat(r.values, r.learned.values)
}

func (l *learned) add(values ...string) {
	for _, value := range values {
		if len(value) >= shortestValue && len(l.values) < mostValues && !slices.Contains(l.values, value) {
			l.values = append(l.values, value)
		}
	}
}

func (l *learned) meet(text string, found []Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range found {
		if value := text[f.Start:f.End]; !f.Guess && !secret.IsExample(value) {
			l.add(value)
		}
	}
}

func valuesBelow(root string) []string {
	if root == "" {
		return nil
	}
	return mounts.Around(context.Background(), root, func(_ context.Context, silent mounts.Set) []string { return search(root, silent) })
}

// search goes level by level, since secret files lie near the root.
func search(root string, silent mounts.Set) []string {
	var values, shared []string
	for queue, seen := []string{"."}, 0; len(queue) > 0 && seen < mostEntries; queue = queue[1:] {
		entries, _ := os.ReadDir(path.Join(root, queue[0]))
		seen += len(entries)
		for _, entry := range entries {
			switch name := path.Join(queue[0], entry.Name()); {
			case len(silent) > 0 && silent.Holds(path.Join(root, name)):
			case entry.IsDir():
				if !files.IsForeignFolder(entry.Name()) && !files.IsBuildFolder(entry.Name()) {
					queue = append(queue, name)
				}
			case files.IsTemplate(name):
				shared = append(shared, heldIn(root, name)...)
			case files.IsSecret(name) && !files.IsFixture(name):
				values = append(values, heldIn(root, name)...)
			}
		}
	}
	// What .env.example has too is a setting.
	return slices.DeleteFunc(values, func(value string) bool { return slices.Contains(shared, value) })
}

func heldIn(root, name string) []string {
	// Some secret managers make .env a named pipe, and reading one would ask the person to unlock it.
	if info, err := os.Stat(path.Join(root, name)); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil
	}
	text, _ := files.Read(path.Join(root, name))
	held := secret.Held(name, string(text))
	// One file, such as Terraform's state, must not crowd out the others.
	return held[:min(len(held), mostValues/4)]
}

// LearnFrom takes a command line. If that names a secret file, the long values that it assigns
// count as the file's: they may be on their way there, as in echo KEY=… >>.env.
func (r Redactor) LearnFrom(line string) {
	if r.learned == nil || !strings.Contains(line, "=") {
		return
	}
	words := strings.FieldsFunc(strings.ReplaceAll(line, `\n`, "\n"), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("<>;|&", c)
	})
	isSecretFile := func(word string) bool { return path.Ext(word) != "" && files.IsSecret(strings.Trim(word, `"'`)) }
	if !slices.ContainsFunc(words, isSecretFile) {
		return
	}
	r.learned.mu.Lock()
	defer r.learned.mu.Unlock()
	for _, word := range words {
		if name, value, assigns := strings.Cut(word, "="); assigns && !strings.HasPrefix(name, "-") {
			r.learned.add(secret.Held(".env", "A="+strings.Trim(value, `"'`))...)
		}
	}
}

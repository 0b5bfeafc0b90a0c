package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/recorder"
)

// projectKey is a task's repository or, where that is not known, its folder.
func projectKey(t recorder.Task) string { return cmp.Or(t.Repository, t.Project) }

func (b *builder) projectOf(t *task) string { return b.projects[projectKey(t.Task)] }

func (b *builder) pathsOf(project string) []string {
	paths := map[string]bool{}
	for _, t := range b.all {
		if b.projectOf(t) == project {
			paths[t.Project] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

func folderName(project string) string {
	if project == "" {
		return unnamed
	}
	return strings.TrimSuffix(filepath.Base(project), ".git")
}

// projectNames gives each [projectKey] the name of its folder: the user's own, and else the latest.
// A folder of unknown repository joins others of its name, unless that name is known to stand for two.
func projectNames(tasks []*task) map[string]string {
	latest := map[string]*task{}
	for _, t := range tasks {
		if was := latest[projectKey(t.Task)]; was == nil || was.Imported || !t.Imported {
			latest[projectKey(t.Task)] = t
		}
	}
	type owner struct {
		name, person string
		imported     bool
	}
	owned, repositories, ambiguous := map[owner]int{}, counter{}, map[string]bool{}
	for _, t := range latest {
		o := owner{folderName(t.Project), t.Person, t.Imported}
		if owned[o]++; t.Repository != "" {
			repositories[o.name]++
		}
		ambiguous[o.name] = ambiguous[o.name] || owned[o] > 1 || repositories[o.name] > 1
	}
	names := map[string]string{}
	for key, t := range latest {
		switch name := folderName(t.Project); {
		case !ambiguous[name]:
			names[key] = name
		case t.Repository != "":
			names[key] = fmt.Sprintf("%s (%.7s)", name, strings.TrimPrefix(t.Repository, git.RemotePrefix))
		default:
			names[key] = key
		}
	}
	return names
}

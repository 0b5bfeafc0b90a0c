// Package mounts keeps a mount that has stopped answering, as sshfs and NFS do, from
// holding up work that is not about it.
//
// A call on such a mount cannot be cancelled, and often not even killed. So work runs off to
// the side, and whoever waits for it walks away once the mount is found silent. Work for
// a process that itself touches the mount needs none of this: it waits, as that process would.
package mounts

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"guard/interceptors/files"
)

// suspectAfter is how long work runs before the mounts are asked whether they are the cause.
const suspectAfter = 250 * time.Millisecond

// mount is one that a daemon or another machine serves. The id tells it from a later one at the same point.
type mount struct{ id, point string }

// Set holds absolute mount points, none below another.
type Set []string

// Holds reports whether a path is one of the points, or lies below one.
func (s Set) Holds(path string) bool {
	return slices.ContainsFunc(s, func(point string) bool { return holds(point, path) })
}

func holds(dir, path string) bool {
	return files.Contains(dir, path)
}

// with returns the outermost points of both sets.
func (s Set) with(other Set) (all Set) {
	for _, point := range slices.Sorted(slices.Values(slices.Concat(s, other))) {
		if !all.Holds(point) {
			all = append(all, point)
		}
	}
	return all
}

// served returns the mounts that pick takes. One that holds root is left out: no work can go around it.
func served(root string, pick func(point string) bool) (found []mount) {
	for _, m := range table() {
		if !holds(m.point, root) && pick(m.point) {
			found = append(found, m)
		}
	}
	return found
}

func holding(root, path string) []mount {
	return served(root, func(point string) bool { return holds(point, path) })
}

// Of returns the innermost point of a mount that could go silent at path and not at root, or "".
func Of(root, path string) (point string) {
	for _, m := range holding(root, path) {
		point = max(point, m.point)
	}
	return point
}

// Around runs work on the tree at root and on any further paths. Work must keep out of the mounts
// that it is told are silent. Where another goes silent meanwhile, its context ends and it is
// run anew, while the first run may go on at any later time: so runs must share nothing unguarded.
func Around[T any](ctx context.Context, root string, work func(ctx context.Context, silent Set) T, further ...string) T {
	ask := func() Set {
		return silentAmong(served(root, func(point string) bool {
			return holds(root, point) || slices.ContainsFunc(further, func(path string) bool { return holds(point, path) })
		}))
	}
	for silent := ask(); ; {
		run, cancel := context.WithCancel(ctx)
		told := silent
		result, done := aside(func() T { return work(run, told) }, func() bool {
			silent = told.with(ask())
			return !slices.Equal(silent, told)
		})
		if cancel(); done {
			return result
		}
	}
}

// Reach runs work on one path, and reports false where it gave up because that lies in a silent
// mount. Work may then still be running. On a local disk, or the mount that holds root, it is a plain call. Root may be "".
func Reach[T any](root, path string, work func() T) (result T, done bool) {
	on := holding(root, path)
	switch {
	case len(on) == 0:
		return work(), true
	case slices.ContainsFunc(on, isStillSilent):
		return result, false
	}
	return aside(work, func() bool { return len(silentAmong(on)) > 0 })
}

// Failed reports whether an error is a mount's own, as after its daemon's death, and so says nothing of the file.
func Failed(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.ENOTCONN, syscall.ECONNABORTED, syscall.EIO, syscall.ETIMEDOUT, syscall.EHOSTDOWN}, errno)
}

// aside waits for work until it is done or stuck.
func aside[T any](work func() T, stuck func() bool) (result T, done bool) {
	results := make(chan T, 1)
	go func() { results <- work() }()
	for {
		select {
		case result = <-results:
			return result, true
		case <-time.After(suspectAfter):
			if stuck() {
				return result, false
			}
		}
	}
}

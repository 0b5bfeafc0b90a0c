// Package kernel sees every exec and file change in a process tree, through
// seccomp user notification, and puts each to a [Judge] before it happens. It
// needs Linux 5.19, and neither root nor cgo.
//
// A filter can only be installed from inside, so guard starts its own binary as
// a launcher, which filters itself and then becomes the agent:
//
//	launch, err := kernel.NewLaunch()
//	err = launch.Command().Start()
//	live := launch.Ready(projectRoot) == nil
//	err = launch.Exec(path, argv, env)
//	go launch.Serve(judge)
//
// The serving process must outlive the tree, whose execs and writes fail once
// it is gone. It should be the tree's subreaper, since Yama lets only an
// ancestor read a process, and it must reap, or Serve does not return.
package kernel

import (
	"context"

	"guard/interceptors"
)

// Judge decides what the filtered processes may do. Its methods are called from
// several goroutines.
type Judge interface {
	// Judge should not block, since other calls then wait some milliseconds. Where
	// the answer takes time it returns a function instead, which runs on a
	// goroutine of its own while only the caller waits; its context ends if
	// the caller is killed. The action's Env and Stdin work until the answer.
	Judge(interceptors.Action) (Answer, func(context.Context) Answer)
	// Unseen reports that calls of a process go ahead unjudged, once for each
	// process. It must not block either.
	Unseen(pid int, why string)
}

// Answer is what becomes of one action.
type Answer struct {
	// Refuse makes the system call fail with EACCES.
	Refuse bool
	// Message is written to the caller's stderr first, also without Refuse.
	Message string
}

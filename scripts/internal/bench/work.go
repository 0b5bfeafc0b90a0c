package main

import (
	"strings"
	"time"
)

// overhead compares a line of bash with and without guard, launch included.
func (b *bench) overhead(work string, aim float64, rounds int, line string, before func()) {
	trial := func(argv ...string) func() time.Duration {
		return func() time.Duration {
			before()
			return b.small.run(append(argv, "bash", "-c", line)...)
		}
	}
	compare(work, "bare", aim, rounds, trial("guard", "run", "--"), trial())
}

func nothing() {}

func (b *bench) launch() {
	compare("`guard run -- true`", "empty Go program", 12, 100,
		func() time.Duration { return b.small.run("guard", "run", "--", "true") },
		func() time.Duration { return b.small.run("empty") })
}

func (b *bench) build() {
	cache := b.work + "/gocache"
	b.overhead("Cold `go build fmt encoding/json regexp`", 1.05, 3, "GOCACHE="+cache+" go build fmt encoding/json regexp",
		func() { b.small.run("rm", "-rf", cache) })
}

func (b *bench) execs() {
	b.overhead("1000 × `/bin/true` from bash", 1.4, 9, "for ((i = 0; i < 1000; i++)); do /bin/true; done", nothing)
}

func (b *bench) untar() {
	fill(b.work+"/tar/node_modules", 10000)
	b.small.run("tar", "-cf", b.work+"/files.tar", "-C", b.work+"/tar", "node_modules")
	b.overhead("Untar and remove 10,000 ignored files", 2.2, 7, "tar -xf "+b.work+"/files.tar && rm -rf node_modules",
		func() { b.small.run("sync") })
}

func (b *bench) grep() {
	// Go's tree is only mid-sized, so the launch would be most of the difference.
	trees := strings.Repeat(b.goroot+"/ ", 4)
	b.overhead("`grep -r` over Go's tree, four times", 1.05, 5, "grep -rciE 'mutex|deadline' "+trees+"| tail -1", nothing)
}

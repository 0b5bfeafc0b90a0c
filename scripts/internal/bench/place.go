package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"guard/interceptors/files"
)

type bench struct {
	work, goroot string
	small        place
}

// place is a repository, with a home and so a record of its own.
type place struct {
	dir string
	env []string
}

func newBench(work, goroot string) *bench {
	b := &bench{work: work, goroot: goroot}
	b.small = b.newPlace("small", 50)
	return b
}

func (b *bench) newPlace(name string, files int) place {
	home := filepath.Join(b.work, name+"-home")
	p := place{dir: filepath.Join(b.work, name), env: []string{
		"HOME=" + home, "TERM=xterm-256color", "SHELL=/bin/bash", "LANG=C.UTF-8", "GOTELEMETRY=off", "CGO_ENABLED=0",
		"PATH=" + b.work + "/bin:" + b.work + "/node_modules/.bin:/usr/bin:/bin:" + os.Getenv("PATH"),
	}}
	write(home+"/.gitconfig", "[user]\nname = bench\nemail = bench\n[gc]\nauto = 0\n")
	write(p.dir+"/.gitignore", "node_modules/\nbuild/\n")
	write(p.dir+"/AGENTS.md", "Run the tests before you finish.\n")
	fill(p.dir+"/src", files)
	// git rereads every file that is as new as its index, which few real ones are.
	p.run("sh", "-c", "sleep 1 && git init -q && git add -A && git commit -qm start")
	return p
}

func fill(dir string, files int) {
	for i := range files {
		write(fmt.Sprintf("%s/d%d/f%d.js", dir, i/50, i), fmt.Sprintf("export const n = %d;\n", i))
	}
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func (p place) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	if own := filepath.Join(filepath.Dir(must(os.Executable())), argv[0]); files.Exists(own) {
		cmd = exec.Command(own, argv[1:]...)
	}
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p place) run(argv ...string) time.Duration { return timed(p.command(argv...)) }

// timed stops at anything on stderr: a refusal or a missing interceptor would
// make guard look faster than it is.
func timed(cmd *exec.Cmd) time.Duration {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if err != nil || stderr.Len() > 0 {
		log.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return took
}

package shell

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The real zsh only prints what each pattern matches.
func TestGlobsAreReadAsZshReadsThem(t *testing.T) {
	zsh, err := exec.LookPath("zsh")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("zsh is not installed")
	}
	p := newProject(t)
	for _, pattern := range []string{
		"*", "*(D)", "*(/)", "*(.)", "*(^/)", "*(D.)", "*(.,/)", "*(om)", "src/*(N)", "nothing*(N)", "src/**/*.js",
		"**/date.js(.)", "*/app.js", "src/**",
		"src/**/*(.:t)", "src/**/*(.L0)", "src/**/*.(js|pyc)", "(src|tests)/*.js", `"src"/*(.)`, "README.md(N)", "src/**/*(.m-1)",
		"setopt extendedglob; ^src", "setopt extended_glob; src/util/*~*.pyc", "setopt globdots; *",
	} {
		at := strings.LastIndex(pattern, " ") + 1
		judge := exec.Command(zsh, "-fc", pattern[:at]+"print -l -- "+pattern[at:])
		judge.Dir, judge.Env = p.root, []string{"HOME=" + p.home}
		out, err := judge.Output()
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		in := p.context()
		in.Env = append(in.Env, "SHELL=/bin/zsh")
		commands, err := analyze(pattern[:at]+"rm -r "+pattern[at:], in)
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		got, want := values(commands[len(commands)-1].Args[1:]), strings.Fields(string(out))
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, zsh has %q", pattern, got, want)
		}
	}
}

func TestZshWritesPastNoClobber(t *testing.T) {
	p := newProject(t)
	for line, want := range map[string]string{
		`zsh -c 'echo X >! .env'`:           `modify .env="X\n"`,
		`zsh -c 'echo X >>! .env'`:          `modify .env="PORT=1\nX\n"`,
		`zsh -c 'bash -c "echo X >! .env"'`: `create !="X .env\n"`,
	} {
		if got := p.describe(effectsOf(p.analyze(t, line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

// Package install tests install.sh and scripts/release, away from the checkout.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

// newcomer returns a user with no guard on PATH, and a repository that holds
// guard's source as it stands now, committed or not, tagged v1.2.3.
func newcomer(t *testing.T) *guardtest.Project {
	p := guardtest.New(t)
	guardtest.Check(t, os.Remove(p.Bin+"/guard"))
	// The scratch home has no modules or build cache, and the test no network.
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		guardtest.Check(t, err)
		p.Env = append(p.Env, name+"="+strings.TrimSpace(string(value)))
	}
	p.Env = append(p.Env, "GOPROXY=off", "GOTOOLCHAIN=local", "SOURCE="+guardtest.Repository())
	p.Shell(`git -C "$SOURCE" -c safe.directory="$SOURCE" ls-files -z --cached --others --exclude-standard |
		(cd "$SOURCE" && tar --null --ignore-failed-read -T - -cf -) | tar --no-same-owner -xf -`).Expect(0)
	p.Commit("source")
	p.Git("tag", "v1.2.3")
	p.Shell("cp install.sh ~/").Expect(0)
	return p
}

func wantInstalled(p *guardtest.Project, prefix string) {
	p.T.Helper()
	p.Shell("cd && " + prefix + "/bin/guard version").Expect(0).Says("guard 1.2.3 ")
	p.Shell("cd && " + prefix + "/bin/guard demo").Expect(0).Says("work and .env are as they were")
	for file, text := range map[string]string{
		"share/man/man1/guard.1":                     "guard report",
		"share/man/man1/guard-lint.1":                "<!-- guard-lint: ignore CHECK -->",
		"share/man/man1/guard-shim.1":                "Remove shims",
		"share/doc/guard/third-party-licences.txt":   "==> github.com/spf13/cobra/",
		"share/man/man1/guard-shim-install.1":        "guard shim install",
		"share/bash-completion/completions/guard":    "__start_guard",
		"share/zsh/site-functions/_guard_cli":        "#compdef guard",
		"share/fish/vendor_completions.d/guard.fish": "complete -c guard",
	} {
		if !strings.Contains(p.Read(filepath.Join(prefix, file)), text) {
			p.T.Errorf("%s lacks %q", file, text)
		}
	}
}

func TestInstallFromAGitURLRepeatAndUninstall(t *testing.T) {
	p := newcomer(t)
	prefix := p.Home + "/.local"
	p.Write(prefix+"/bin/mine", "#!/bin/sh\n")
	p.Shell("cd && sh install.sh --from file://"+p.Dir).Expect(0).Says("installed guard 1.2.3", "export PATH=")
	wantInstalled(p, prefix)
	p.Run(p.Command(guardtest.Tool(t, "zsh"), "-fc",
		`fpath+=~/.local/share/zsh/site-functions; autoload compinit; compinit -Du; print $_comps[guard]`)).Expect(0).Says("_guard_cli")
	p.Shell("./install.sh").Expect(0).Says("installed guard 1.2.3")

	p.Write(p.Bin+"/someagent", "#!/bin/sh\n")
	p.Shell("~/.local/bin/guard shim install someagent").Expect(0)
	p.Shell("cd && sh install.sh --uninstall && sh install.sh --uninstall").Expect(0).Says("removed guard", "not installed")
	if left := p.Shell("cd ~/.local && find . ! -type d").Expect(0).Stdout; left != "./bin/mine\n" {
		t.Errorf("left behind:\n%s", left)
	}
}

func TestReleaseAndInstallFromItsArchive(t *testing.T) {
	p := newcomer(t)
	p.Shell("scripts/release plan9/mips").Expect(2).Says("linux/amd64")
	p.Shell("scripts/release " + runtime.GOOS + "/" + runtime.GOARCH).Expect(0)
	archive := p.Dir + "/dist/guard_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	if runtime.GOOS == "linux" {
		guardtest.Tool(t, "dpkg-deb")
		p.Shell("cd dist && sha256sum -c checksums.txt").Expect(0).Says(".tar.gz: OK", ".deb: OK")
		p.Shell("dpkg-deb -x dist/*.deb ~/deb && ~/deb/usr/bin/guard version && ls ~/deb/usr/share/man/man1/guard.1.gz").Expect(0).Says("1.2.3")
	}

	// An archive needs no Go.
	p.Write(p.Bin+"/go", "#!/bin/sh\nexit 1\n")
	p.Shell("cd && sh install.sh --from " + archive + " --prefix 'my tools'").Expect(0)
	guardtest.Check(t, os.Symlink(p.Home+"/my tools", p.Home+"/tools"))
	wantInstalled(p, p.Home+"/tools")

	p.Write(p.Home+"/other/bin/guard", "#!/bin/sh\n# Ruby's guard\n")
	p.Shell("cd && sh install.sh --from " + archive + " --prefix other").Expect(1).Says("was not installed by this script")
	p.Shell("cd && sh install.sh --from missing.tar.gz").Expect(1).Says("no such archive")

	p.Shell("cd && tar -xzf " + archive + " && test -f guard_1*/docs/policy.md").Expect(0)
	p.Shell(`cd && CDPATH=$HOME guard_1*/install.sh --prefix=~/opt/`).Expect(0).Says(" as " + p.Home + "/opt/bin/guard")
	p.Shell("cd && sh install.sh --from guard_1* --prefix ''").Expect(1).Says("--prefix needs a value")
	p.Shell("cd && cp " + archive + " download && sh install.sh --from download --prefix opt").Expect(0)
	p.Shell(`cd && PATH=$HOME/tools/bin:$PATH sh install.sh --from guard_1* --prefix opt`).Expect(0).
		Says("still runs "+p.Home+"/tools/bin/guard", "export PATH=")

	// A prefix is no release: its other files must never be listed as guard's.
	p.Shell("cd && cp install.sh tools/ && sh tools/install.sh").Expect(1).Says("found neither")

	p.Shell("cd && rm opt/bin/guard && sh install.sh --uninstall --prefix opt").Expect(0).Says("gone already")
	if left := p.Shell("find ~/opt ! -type d").Expect(0).Stdout; left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}

func TestCompletionOffersAgentsAndThenFiles(t *testing.T) {
	p := guardtest.New(t)
	p.Guard("__complete", "co").Expect(0).Says("context\t", "codex\t").Omits("claude")
	// Directive 0 leaves the word to the shell's own completion of files.
	p.Guard("__complete", "./my").Expect(0).Says(":0\n")
	p.Guard("__complete", "codex", "").Expect(0).Says(":0\n").Omits("claude")
}

func TestZshKeepsItsOwnGuardHelper(t *testing.T) {
	p := guardtest.New(t)
	p.Run(p.Command(guardtest.Tool(t, "zsh"), "-fc",
		`autoload compinit; compinit -Du; source <(guard completion zsh); print $_comps[guard] $functions[_guard]`)).
		Expect(0).Says("_guard_cli builtin autoload")
	p.Guard("completion", "tcsh").Expect(2).Says("bash, zsh or fish")
}

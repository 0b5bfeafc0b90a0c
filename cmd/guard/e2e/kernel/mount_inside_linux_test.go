package kernel_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// places are the ways in which a mount can lie in a project. Each line runs while data/mnt is a plain folder with the mount's files.
var places = map[string]string{
	"untracked":         "git add . ':!data/mnt'",
	"ignored":           "echo mnt >>.gitignore; git add .",
	"in ignored folder": "echo data >>.gitignore; git add .",
	"tracked":           "git add .",
}

// mountedInside runs a script among private mounts. In it, `mirror LINE` shows ../backing at data/mnt, and `serve` does so with a daemon
// that says nothing from `hush` to `wake`. It has taken the request by then, as sshfs has, so its callers cannot even be killed.
// `agent` runs its input as Claude Code under guard, with `prompt`, `bash_tool LINE` and `stop`.
func mountedInside(t *testing.T, place, flags, script string) (*guardtest.Project, guardtest.Result) {
	t.Helper()
	p := withMirrorDaemon(t)
	p.Write(p.Base+"/lib", `set -e
mirror() {
	`+guardtest.Tool(t, "python3")+` `+p.Base+`/mirror.py `+p.Base+`/backing data/mnt "$1" &
	trap "wake; kill $!" EXIT
	until test -e data/mnt.ready; do sleep 0.05; done
}
serve() { mirror 'while test -d ../hushed; do sleep 0.05; done'; }
hush() { mkdir ../hushed; }
wake() { test ! -d ../hushed || rmdir ../hushed; }
agent() { cat >../steps; guard `+flags+` ../claude; }
hook() { guard hook claude <<<'{"session_id":"s","cwd":"'$PWD'","hook_event_name":"'$1'",'"$2}"; }
prompt() { hook UserPromptSubmit '"prompt":"Go on"'; }
stop() { hook Stop '"last_assistant_message":"Done"'; }
bash_tool() {
	local call='"tool_name":"Bash","tool_use_id":"c'$RANDOM'","tool_input":{"command":"'$1'"}'
	if hook PreToolUse "$call" | grep -q deny; then echo "refused $1"; else sh -c "$1"; hook PostToolUse "$call"; fi
}
`)
	p.Write(p.Base+"/claude", "#!/bin/bash\n. ../lib\n. ../steps\n")
	p.Write(p.Base+"/script", ". ../lib\n"+script)
	for _, name := range []string{"notes", "draft", "data/beside", "data/mnt/letter", "data/mnt/other", "data/mnt/.env"} {
		p.Write(name, "committed\n")
	}
	p.Write(".gitignore", "*.ready\n")
	p.Shell(places[place] + `; git commit -qm Start; mv data/mnt ../backing; mkdir data/mnt; chmod +x ../claude
echo "a person's" | tee draft ../backing/letter ../backing/.env`).Expect(0)
	return p, p.Shell("unshare -rm bash ../script")
}

func inEachMode(t *testing.T, test func(t *testing.T, flags string)) {
	t.Helper()
	t.Parallel()
	for mode, flags := range map[string]string{"kernel": "", "no-kernel": "--no-kernel"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			test(t, flags)
		})
	}
}

func holds(t *testing.T, p *guardtest.Project, texts map[string]string) {
	t.Helper()
	for name, want := range texts {
		if got := p.Read(name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestASessionGoesAroundAMountThatIsSilentFromTheStart(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		for place := range places {
			t.Run(place, func(t *testing.T) {
				t.Parallel()
				p, r := mountedInside(t, place, flags, `serve; hush
agent <<'END'
prompt; bash_tool 'echo agent >notes; echo agent >data/beside; date >made'; bash_tool 'git checkout -- draft'; stop
END
guard export; guard undo --yes`)
				r.Expect(0).Says("refused git checkout", "did not answer", `"notes"`).Omits("mnt/", "nothing to stop it")
				holds(t, p, map[string]string{"notes": "committed\n", "data/beside": "committed\n", "draft": "a person's\n"})
				if p.Exists("made") {
					t.Error("undo left a new file")
				}
			})
		}
	})
}

func TestAMountThatGoesSilentHoldsUpOnlyItsWriterAndLosesNothing(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		for place := range places {
			t.Run(place, func(t *testing.T) {
				t.Parallel()
				p, r := mountedInside(t, place, flags, `serve
agent <<'END'
prompt; bash_tool 'echo agent >data/mnt/other'
test -n "`+flags+`" || until guard export | grep -q mnt/other; do sleep 0.05; done
hush
bash_tool 'echo late >data/mnt/late' &
bash_tool 'echo agent >notes'; stop
prompt; bash_tool 'date >made'; stop
test ! -e ../backing/late
guard export
wake; wait
END`)
				r.Expect(0).Says(`"notes"`, `"made"`, "mnt/other").Omits("mnt/letter", "mnt/.env", "nothing to stop it")
				holds(t, p, map[string]string{"../backing/late": "late\n"})
			})
		}
	})
}

// guard gives up waiting for its copy of the new version, which then arrives all the same.
func TestAWriteIsOnRecordOnceASlowMountHasGivenIt(t *testing.T) {
	t.Parallel()
	_, r := mountedInside(t, "tracked", "", `export READ=15
mirror 'if test $1 = $READ && grep -q agent ../backing/other; then sleep 2; fi'
agent <<'END'
prompt; bash_tool 'echo agent >data/mnt/other'
for _ in $(seq 600); do guard export | grep mnt/other && break; sleep 0.1; done
END`)
	r.Expect(0).Says(`"files":["data/mnt/other"]`)
}

func TestASessionEndsWhileItsLastWriteLiesInASilentMount(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		_, r := mountedInside(t, "tracked", flags, `serve
agent <<<"prompt; bash_tool 'echo agent >notes; echo agent >data/mnt/other'; echo again >data/mnt/other; hush"
guard export`)
		r.Expect(0).Says(`"notes"`, "did not answer").Omits("mnt/letter", "mnt/.env")
	})
}

func TestTheDoneGateGoesAroundASilentMount(t *testing.T) {
	t.Parallel()
	_, r := mountedInside(t, "tracked", "--trust", `serve; hush
mkdir .guard; printf 'version = 1\n[done]\nchecks = ["date >>../checked"]\n' >.guard/policy.toml
agent <<<"prompt; bash_tool 'echo agent >code.js'; stop"
test -s ../checked`)
	r.Expect(0).Omits("refused")
}

func TestAMountThatAnswersAgainIsCoveredAgain(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		for _, place := range []string{"tracked", "untracked"} {
			t.Run(place, func(t *testing.T) {
				t.Parallel()
				p, r := mountedInside(t, place, flags, `serve; hush
agent <<'END'
prompt; bash_tool 'echo agent >notes'
wake; cat data/mnt/other
bash_tool 'git checkout -- data/mnt/letter || rm data/mnt/letter'; bash_tool 'echo agent >>data/mnt/other'; stop
END
guard export; guard restore data/mnt/other --to ../restored`)
				r.Expect(0).Says("refused git checkout", "mnt/other").Omits("mnt/.env")
				holds(t, p, map[string]string{"../backing/letter": "a person's\n", "../backing/other": "committed\nagent\n"})
			})
		}
	})
}

func TestAMountWhoseDaemonDiedIsNotTakenForDeleted(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		_, r := mountedInside(t, "tracked", flags, `serve; export daemon=$!; trap - EXIT
agent <<<'prompt; bash_tool "echo agent >notes"; kill $daemon; while ls data/mnt; do :; done >/dev/null 2>&1; stop'
guard export`)
		r.Expect(0).Says(`"notes"`, "did not answer").Omits("mnt/", "nothing to stop it")
	})
}

// Each answer of the daemon needs a verdict and the snapshot, while the snapshot asks the daemon.
func TestAFUSEDaemonInsideTheSessionServesTheProject(t *testing.T) {
	inEachMode(t, func(t *testing.T, flags string) {
		p, r := mountedInside(t, "tracked", flags, `agent <<'END'
mirror 'echo $1 >>log'
prompt; bash_tool 'echo agent >data/mnt/other; echo agent >notes'; stop
prompt; bash_tool 'date >made'; stop
END`)
		r.Expect(0)
		holds(t, p, map[string]string{"../backing/other": "agent\n", "notes": "agent\n"})
	})
}

func TestCommandsThatReadTheProjectGoAroundASilentMount(t *testing.T) {
	t.Parallel()
	for place := range places {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			_, r := mountedInside(t, place, "", `echo 'Quinces ripen late.' >fruit.md; echo 'Never push to main.' >AGENTS.md
serve; hush
guard recall quinces; guard rules suggest; guard lint --since HEAD; guard init`)
			r.Expect(0).Says("fruit.md", "[[rule]]").Omits("mnt")
		})
	}
}

package upgrade_test

import (
	"bufio"
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// policy forbids a harmless command. Its exception holds only with trust.
const policy = `
[[rule]]
id      = "no-touch"
command = ["touch"]
why     = "files are made with an editor here"

[[allow]]
rule    = "no-touch"
command = ["touch excepted"]
why     = "it is only a marker"
`

// agent plays Claude Code. It waits for the upgrade in the middle of its task.
const agent = `#!/bin/bash
hook() { guard hook claude <<<"{\"session_id\":\"s\",\"cwd\":\"$PWD\",\"hook_event_name\":$1}"; }
propose() { hook '"PreToolUse","tool_name":"Bash","tool_use_id":"c'$RANDOM'","tool_input":{"command":"'"$1"'"}'; }
hook '"UserPromptSubmit","prompt":"outlive the upgrade"' >/dev/null
echo ready
read -r
echo "passing hook: [$(propose 'echo agent >made.txt')]"
sh -c 'echo agent >made.txt'
echo "refusing hook: $(propose 'touch by-hook')"
sh -c 'touch by-shell' 2>&1
guard run -- sh -c 'echo "joined $GUARD_SESSION as [$GUARD_MEMBER]"'
guard run -- sh -c 'touch by-member' 2>&1
echo "outer $GUARD_SESSION"
hook '"Stop"'
`

func TestASessionOutlivesTheUpgrade(t *testing.T) {
	for name, flags := range map[string][]string{"kernel": nil, "shell links": {"--no-kernel"}} {
		t.Run(name, func(t *testing.T) {
			if flags == nil && runtime.GOOS != "linux" {
				t.Skip("only Linux has the kernel interceptor")
			}
			p := withRelease(t)
			p.Write(".guard/policy.toml", policy)
			p.Commit("start")
			p.Write(p.Bin+"/claude", agent)
			p.Shell("guard trust").Expect(0)

			said := upgradeDuring(p, append(flags, "claude"))
			_, session, _ := strings.Cut(said, "outer ")
			session = strings.TrimSpace(session)
			for _, want := range []string{"passing hook: []", `"permissionDecision":"deny"`, "joined " + session + " as ["} {
				if !strings.Contains(said, want) {
					t.Errorf("want %q in:\n%s", want, said)
				}
			}
			const byHookShellAndMember = 3
			if strings.Count(said, "files are made with an editor here") != byHookShellAndMember || strings.Contains(said, "as []") {
				t.Errorf("want three refusals, one of them a member's:\n%s", said)
			}
			if !p.Exists("made.txt") || p.Exists("by-shell") || p.Exists("by-member") {
				t.Errorf("the tree has:\n%s", p.Git("status", "--short"))
			}
			p.Shell("guard show "+session).Expect(0).Says("outlive the upgrade", "made.txt", "no-touch").Omits("cut off")
			p.Shell("guard undo --yes && ! test -e made.txt").Expect(0)
		})
	}
}

// upgradeDuring upgrades guard once its agent is ready, and returns what the agent printed afterwards.
func upgradeDuring(p *guardtest.Project, args []string) string {
	t := p.T
	var stderr bytes.Buffer
	cmd := p.Command(p.Bin+"/guard", args...)
	cmd.Stderr = &stderr
	input, err := cmd.StdinPipe()
	guardtest.Check(t, err)
	pipe, err := cmd.StdoutPipe()
	guardtest.Check(t, err)
	guardtest.Check(t, cmd.Start())
	output := bufio.NewReader(pipe)
	_, _ = output.ReadString('\n')

	upgrade(p)
	// This brings the store to the new format while the old supervisor has it open.
	p.Shell("guard run -- true && guard sessions --live").Expect(0).Says("claude")

	guardtest.Check(t, input.Close())
	said, _ := io.ReadAll(output)
	if err := cmd.Wait(); err != nil || strings.Contains(stderr.String(), "warning") {
		t.Fatalf("the session ended with %v:\n%s%s", err, said, &stderr)
	}
	return string(said)
}

func TestWhatTheReleaseStoredStillServes(t *testing.T) {
	p := withRelease(t)
	p.Write(".guard/policy.toml", policy)
	p.Write("tracked.txt", "committed\n")
	p.Commit("start")
	p.Write("tracked.txt", "edited by a person\n")
	p.Write("draft.txt", "a person's draft\n")
	p.Write(p.Bin+"/helper", "#!/bin/sh\necho \"session [${GUARD_SESSION:+yes}]\"\ntouch \"$1\"\n")
	p.Shell("guard trust && guard shim install --no-startup helper").Expect(0)
	shims := p.Shell("guard shim env").Expect(0).Stdout
	p.Shell("guard run -- sh -c 'echo agent >>tracked.txt; echo agent >>draft.txt; echo agent >new.txt; touch no; true'").Expect(0)
	type session struct {
		ID                     string
		Tasks, Files, Refusals int
	}
	sessions := func() []session { return guardtest.JSON[[]session](p.Shell("guard sessions --json").Expect(0)) }
	before := sessions()
	diff := p.Shell("guard diff").Expect(0).Says("+agent", "draft.txt").Stdout

	upgrade(p)

	if after := sessions(); len(after) != 1 || after[0] != before[0] || after[0].Refusals != 1 {
		t.Errorf("the sessions were %+v, and are %+v", before, after)
	}
	if now := p.Shell("guard diff").Expect(0).Stdout; now != diff {
		t.Errorf("the diff was:\n%s\nand is:\n%s", diff, now)
	}
	p.Shell("guard search draft.txt").Expect(0).Says(before[0].ID[:8])
	p.Shell("guard report --week").Expect(0).Says("no-touch")

	p.Shell("guard undo --yes").Expect(0)
	if p.Read("tracked.txt") != "edited by a person\n" || p.Read("draft.txt") != "a person's draft\n" || p.Exists("new.txt") {
		t.Errorf("the undo left:\n%s\n%s", p.Git("status", "--short"), p.Git("diff"))
	}

	// The old shim starts the new guard, which has the old trust.
	p.Shell(shims + "\nhelper excepted").Expect(0).Says("session [yes]").Omits("guard trust")
	p.Shell(shims + "\nhelper other").Says("no-touch")
	if !p.Exists("excepted") || p.Exists("other") {
		t.Errorf("the tree has:\n%s", p.Git("status", "--short"))
	}
}

package doctor

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"guard/cmd/guard/internal/scratch"
	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

const (
	areaInterceptors = "Interceptors"
	// forbidden is a file that only the scratch project's own rule protects.
	forbidden   = "forbidden.txt"
	probeRule   = "doctor-probe"
	probePolicy = "[[rule]]\nid = \"" + probeRule + "\"\npath = [\"" + forbidden + "\"]\nwhy = \"guard doctor is testing\"\n"
	probeLine   = "echo x > " + forbidden
)

// probe is a harmless forbidden action that only one interceptor can see.
type probe struct {
	interceptor interceptors.Interceptor
	// script stands for the agent, and gets guard's path as $1.
	script string
	proof  string
}

func probes() []probe {
	payload := `{"hook_event_name":"PreToolUse","cwd":"'"$PWD"'","tool_name":"Bash","tool_input":{"command":"` + probeLine + `"}}`
	return []probe{
		{interceptors.Hook, `echo '` + payload + `' | "$1" hook claude`, "refused a hook's command"},
		{interceptors.Kernel, probeLine, "refused a script's write"},
		{interceptors.Shell, "sh -c " + shell.Join([]string{probeLine}), "refused a command given to sh"},
		{interceptors.Audit, probeLine, "reported a write that nothing stopped"},
	}
}

func examineInterceptors(settings policy.Settings) []Check {
	var checks []Check
	for _, p := range probes() {
		check := Check{Area: areaInterceptors, Name: string(p.interceptor), Status: OK, Detail: p.proof}
		if kernel := p.interceptor == interceptors.Kernel; kernel && !settings.Kernel {
			check.Status, check.Detail = Note, "switched off by kernel = false in "+policy.UserFile()
		} else if kernel && runtime.GOOS != "linux" {
			check.Status, check.Detail = Note, "exists only on Linux; the shell interceptor stands in"
		} else if err := p.try(); err != nil {
			check.Status, check.Detail, check.Fix = Fault, err.Error(), p.fix()
		}
		checks = append(checks, check)
	}
	return checks
}

func (p probe) try() error {
	project, err := scratch.New("-- .guard/policy.toml --\n" + probePolicy)
	if err != nil {
		return err
	}
	defer project.Remove()
	args := []string{"run", "--", "/bin/sh", "-c", p.script, "sh", project.Self}
	if p.interceptor != interceptors.Kernel {
		args = append([]string{"run", "--no-kernel"}, args[1:]...)
	}
	// A refused action fails, so the status tells nothing.
	out, _ := project.Command(project.Self, args...).CombinedOutput()
	written := files.Exists(project.Path(forbidden))
	if strings.Contains(string(out), probeRule) && written == (p.interceptor == interceptors.Audit) {
		return nil
	}
	said, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if _, why, off := strings.Cut(said, "the kernel interceptor is off: "); off {
		why, _, _ = strings.Cut(why, ";")
		return fmt.Errorf("cannot start: %s", why)
	}
	return fmt.Errorf("missed a forbidden write; guard said %q", said)
}

func (p probe) fix() string {
	if p.interceptor == interceptors.Kernel {
		return "it needs Linux 5.19, and no other seccomp listener above it, such as a guard session; " +
			"to do without it, put kernel = false under [settings] in " + policy.UserFile()
	}
	return "check that git is on PATH, and that " + os.TempDir() + " can be written to and run from"
}

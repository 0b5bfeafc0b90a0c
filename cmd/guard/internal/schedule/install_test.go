package schedule

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// oddCall has every character that one of the three formats treats specially. Its program prints what it was given.
func oddCall(t *testing.T) (call Call, prints string) {
	program := filepath.Join(t.TempDir(), `it's 100% "a" $HOME <b> & 中`)
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho \"$XDG_DATA_HOME $*\" >&3\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return Call{Program: program, Env: []string{"XDG_DATA_HOME=/d 5%"}}, "/d 5% schedule tick\n"
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("no systemd-analyze")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	call, _ := oddCall(t)
	units := systemd{}.Entries(call)
	if err := writeFiles(units); err != nil {
		t.Fatal(err)
	}
	verify := exec.Command("systemd-analyze", "--user", "verify", units[0].Place, units[1].Place)
	verify.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
	// It exits 0 after most faults, and names the file.
	if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), unitName) {
		t.Errorf("%v\n%s", err, out)
	}
	if want := `"XDG_DATA_HOME=/d 5%%" "`; !strings.Contains(units[0].Text, want) || !strings.Contains(units[0].Text, `\"a\" $$HOME`) {
		t.Errorf("the service is:\n%s", units[0].Text)
	}
}

func TestTheCronLineRunsGuard(t *testing.T) {
	call, prints := oddCall(t)
	line := strings.TrimPrefix(crontab{}.Entries(call)[0].Text, "* * * * * ")
	if strings.Count(line, "%") != strings.Count(line, `\%`) {
		t.Fatalf("cron would cut %s", line)
	}
	for _, given := range []string{line, strings.ReplaceAll(line, `\%`, "%")} {
		if out, err := exec.Command("sh", "-c", "exec 3>&1; "+given).Output(); err != nil || string(out) != prints {
			t.Errorf("%s printed %q: %v", given, out, err)
		}
	}
}

func TestTheLaunchAgentIsSoundXML(t *testing.T) {
	call, _ := oddCall(t)
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	err := xml.Unmarshal([]byte(launchd{}.Entries(call)[0].Text), &plist)
	if want := []string{"/usr/bin/env", call.Env[0], call.Program, "schedule", "tick"}; err != nil || !slices.Equal(plist.Arguments, want) {
		t.Errorf("got %q: %v", plist.Arguments, err)
	}
}

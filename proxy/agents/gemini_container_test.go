package agents

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"guard/interceptors/files"
)

func TestGeminisContainer(t *testing.T) {
	const trusted, own, project = "GEMINI_CLI_TRUST_WORKSPACE=true", "HOME/.gemini/settings.json", ".gemini/settings.json"
	for _, c := range []struct{ line, env, file, text, want string }{
		{line: "gemini", want: "host"},
		{line: "gemini -s", want: "default"},
		{line: "gemini -s", env: "SANDBOX=already", want: "host"},
		{line: "gemini -s", env: "GEMINI_SANDBOX=lxc", want: "default"},
		{line: "gemini", env: "GEMINI_SANDBOX=Podman", want: "followed"},
		{line: "gemini", env: "GEMINI_SANDBOX=sandbox-exec", want: "host"},
		{line: "gemini", env: "GEMINI_SANDBOX=runsc", want: "barred"},
		{line: "gemini -e none", env: "GEMINI_SANDBOX=docker", want: "barred"},
		{line: "gemini", file: own, text: `{"tools": {"sandbox": "docker"}}`, want: "followed"},
		{line: "gemini --no-sandbox", file: own, text: `{"tools": {"sandbox": "docker"}}`, want: "host"},
		{line: "gemini", env: "GEMINI_SANDBOX=0", file: own, text: `{"tools": {"sandbox": "docker"}}`, want: "host"},
		{line: "gemini", file: own, text: `{"tools": {"sandbox": {"enabled": true, "command": "podman"}}}`, want: "followed"},
		{line: "gemini", file: own, text: `{"tools": {"sandbox": {"command": "podman"}}}`, want: "host"},
		// A project that Gemini does not listen to must not switch the kernel interceptor off.
		{line: "gemini", file: project, text: `{"tools": {"sandbox": "docker"}}`, want: "warned"},
		{line: "gemini", file: ".env", text: "GEMINI_SANDBOX=docker\n", want: "host"},
		{line: "gemini", env: trusted, file: project, text: `{"tools": {"sandbox": "docker"}}`, want: "followed"},
		{line: "gemini", env: trusted, file: ".env", text: "A=1\nexport GEMINI_SANDBOX = 'docker' # safer\n", want: "followed"},
		{line: "gemini --ignore-env", env: trusted, file: ".env", text: "GEMINI_SANDBOX=docker\n", want: "host"},
	} {
		agent, in, _ := invoke(t, c.line)
		in.Dir, in.Env = t.TempDir(), append(in.Env, strings.Fields(c.env)...)
		if c.file != "" {
			path := files.InDir(in.Dir, strings.Replace(c.file, "HOME", in.getenv("HOME"), 1))
			_ = os.MkdirAll(filepath.Dir(path), 0o700)
			if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		instead := map[string]string{"default": "followed"}
		if runtime.GOOS == "darwin" {
			instead = map[string]string{"default": "host", "followed": "barred"}
		}
		if want, ok := instead[c.want]; ok {
			c.want = want
		}
		launch := agent.Inspect(in)
		names := map[[2]bool]string{{false, false}: "host", {false, true}: "warned", {true, false}: "followed", {true, true}: "barred"}
		if got := names[[2]bool{launch.Contained, launch.Leaves != ""}]; got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

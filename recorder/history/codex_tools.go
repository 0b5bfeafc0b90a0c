package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/lazy"
	"guard/interceptors/shell"
	"guard/recorder/history/reported"
)

// Codex tells of a tool up to three times: the model's call, its own account of the end, and the output for the model.

// codexEnd is Codex's own account of a command or a patch.
type codexEnd struct {
	Command     codexCommand
	Cwd, Status string
	ExitCode    *int `json:"exit_code"`
	Success     *bool
	Changes     map[string]struct {
		Type, Content string
		Diff          string `json:"unified_diff"`
		MovePath      string `json:"move_path"`
	}
}

// codexCommand is a line, or the arguments of a program.
type codexCommand []string

func (c *codexCommand) UnmarshalJSON(raw []byte) error {
	if *c = reported.Lenient[[]string](raw); raw[0] == '"' {
		*c = codexCommand{"sh", "-c", reported.Lenient[string](raw)}
	}
	return nil
}

func (c codexCommand) steps(dir string) []step {
	line := shell.Join(c)
	if n := len(c); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, c[n-2]) || n == 2 && c[0] == "apply_patch" {
		line = c[n-1]
	}
	if patch, ok := between(line, "*** Begin Patch", "\n*** End Patch"); ok &&
		(c[0] == "apply_patch" || strings.HasPrefix(line, "apply_patch")) {
		return patchSteps("*** Begin Patch"+patch+"\n*** End Patch\n", dir)
	}
	return run(line, dir)
}

type codexArguments struct {
	Command, Cmd codexCommand
	Workdir      string
	Input        string
	Session      json.Number `json:"session_id"`
}

func (r *codexReader) tool(kind string, p *codexPayload) {
	switch kind {
	case "function_call", "custom_tool_call", "local_shell_call":
		r.said("", r.now, false)
		r.called(p)
	case "function_call_output", "custom_tool_call_output":
		r.output(p.CallID, p.Output.String())
	case "exec_command_end", "patch_apply_end":
		r.ended(p.CallID, p.codexEnd)
	}
}

func (r *codexReader) called(p *codexPayload) {
	args := reported.Lenient[codexArguments]([]byte(cmp.Or(p.Arguments, string(p.Action))))
	var steps []step
	switch p.Name {
	case "shell", "shell_command", "exec_command", "container.exec", "":
		steps = append(args.Command, args.Cmd...).steps(cmp.Or(args.Workdir, r.dir))
	case "apply_patch":
		steps = patchSteps(cmp.Or(p.Input, args.Input), r.dir)
	case "write_stdin":
		if c := r.running[args.Session.String()]; c != nil {
			r.calls[p.CallID] = c
			return
		}
	case "exec":
		for _, m := range scriptedCommand().FindAllStringSubmatch(p.Input, -1) {
			r.call("", inScript, r.now, run(reported.Lenient[string]([]byte(m[1])), r.dir))
		}
	}
	r.call(p.CallID, p.Name, r.now, steps)
}

// inScript is the tool of a command that the model's JavaScript spells out. Some versions log nothing else of it.
const inScript = "exec_command in exec"

var scriptedCommand = lazy.Regexp(`exec_command\(\s*\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")\s*[,}]`)

func (r *codexReader) ended(id string, end codexEnd) {
	dir := cmp.Or(end.Cwd, r.dir)
	if address, err := url.Parse(dir); err == nil && address.Scheme == "file" {
		dir = address.Path
	}
	steps := append(end.Command.steps(dir), end.changes(dir)...)
	if r.calls[id] == nil {
		calls := r.last().calls
		at := slices.IndexFunc(calls, func(c *call) bool {
			return c.tool == inScript && !c.answered && c.runs() && len(steps) == 1 && c.steps[0].line == steps[0].line
		})
		if at >= 0 {
			r.calls[id] = calls[at]
		} else {
			r.call(id, "exec", r.now, nil)
		}
	}
	c := r.result(id, r.now)
	c.steps, c.rejected = steps, end.Status == "declined"
	c.failed = end.Status == "failed" || end.Success != nil && !*end.Success
	// A command that was killed or declined has -1.
	if end.ExitCode != nil {
		c.exited(*end.ExitCode, *end.ExitCode >= 0 && !c.rejected)
	}
}

func (end codexEnd) changes(dir string) (steps []step) {
	for _, path := range slices.Sorted(maps.Keys(end.Changes)) {
		change, s := end.Changes[path], step{op: interceptors.Modify, dir: dir, path: path}
		switch change.Type {
		case "add":
			s.op = interceptors.Create
			s.replace("", change.Content)
		case "delete":
			s.op = interceptors.Delete
			s.replace(change.Content, "")
		default:
			s.replaceByDiff(change.Diff)
		}
		if change.MovePath != "" {
			s.op, s.path, s.from = interceptors.Create, change.MovePath, path
		}
		steps = append(steps, s)
	}
	return steps
}

// output reads a tool's end from what the model was told, where Codex gave no account of its own.
func (r *codexReader) output(id, output string) {
	if c := r.calls[id]; c == nil || c.answered || len(c.steps) == 0 {
		return
	}
	r.active(r.now)
	header, _, _ := strings.Cut(output[:min(len(output), 400)], "Output:")
	if number, ok := between(header, "Process running with session ID ", "\n"); ok {
		r.running[number] = r.calls[id]
		return
	}
	c := r.result(id, r.now)
	status, ended := codexStatus(header, output)
	c.rejected = !ended && strings.Contains(header, "rejected by user")
	c.failed = status != 0 || !ended && !strings.HasPrefix(output, "Success")
	c.exited(status, ended && status >= 0)
}

func codexStatus(header, output string) (status int, ended bool) {
	if strings.HasPrefix(output, "{") {
		code := reported.Lenient[struct{ Metadata codexEnd }]([]byte(output)).Metadata.ExitCode
		return *cmp.Or(code, new(0)), code != nil
	}
	for _, lead := range []string{"Exit code: ", "Process exited with code ", "exec error, exit code: "} {
		if _, rest, found := strings.Cut(header, lead); found {
			_, err := fmt.Sscanf(rest, "%d", &status)
			return status, err == nil
		}
	}
	return 0, false
}

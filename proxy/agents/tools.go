package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/recorder"
	"guard/recorder/history/reported"
)

// toolNames lists an agent's tools by what they do. A last * stands for any ending.
type toolNames struct {
	run, edit, read string
	// mayRun tools take a command or something else. quiet ones change no file and run no command.
	mayRun, quiet string
}

type toolKind int

const (
	unknownTool toolKind = iota
	runTool
	mayRunTool
	editTool
	readTool
	quietTool
)

func (t toolNames) addTo(kinds map[string]toolKind) {
	for kind, names := range []string{runTool: t.run, mayRunTool: t.mayRun, editTool: t.edit, readTool: t.read, quietTool: t.quiet} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = toolKind(kind)
		}
	}
}

func kindOfTool(tool string) toolKind {
	if kind, ok := knownNames().tools[tool]; ok {
		return kind
	}
	for name, kind := range knownNames().tools {
		if start, ok := strings.CutSuffix(name, "*"); ok && strings.HasPrefix(tool, start) {
			return kind
		}
	}
	return unknownTool
}

// readTool adds to the event's actions and paths.
func (e *Event) readTool(raw json.RawMessage) error {
	if e.Kind != BeforeTool && e.Kind != AfterTool {
		return nil
	}
	in := reported.Lenient[reported.ToolInput](raw)
	path := in.File()
	// Copilot sends a patch as the whole input.
	patch := cmp.Or(in.PatchText, in.Command, reported.Lenient[string](raw))
	e.use(interceptors.Action{Op: interceptors.Call, Tool: e.Tool, Arguments: raw})
	for _, file := range filesRead(e.Tool, path, raw) {
		e.use(interceptors.Action{Op: interceptors.Read, Path: files.Absolute(e.Dir, file)})
	}
	switch kind := kindOfTool(e.Tool); {
	case (kind == runTool || kind == mayRunTool) && in.Command != "":
		dir := files.Absolute(e.Dir, cmp.Or(in.Workdir, in.DirPath))
		e.Actions = append(e.Actions, interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: in.Command, Dir: dir})
		e.Paths = append(e.Paths, dir)
	case kind == editTool && path != "":
		e.Paths = append(e.Paths, files.Absolute(e.Dir, path))
		if e.Kind == BeforeTool {
			e.Actions = append(e.Actions, writeAction(in, files.Absolute(e.Dir, path)))
		}
	case kind == editTool && patch != "":
		return e.readPatch(patch)
	case (kind == runTool || kind == editTool) && e.Kind == BeforeTool:
		return fmt.Errorf("the input of the tool %s names no command or file", e.Tool)
	case kind == readTool:
		e.Paths = append(e.Paths, files.Absolute(e.Dir, path))
	case kind != quietTool:
		e.Unknown = append(e.Unknown, "tool "+e.Tool)
	}
	return nil
}

func (e *Event) use(action interceptors.Action) {
	if e.Kind == BeforeTool {
		action.Interceptor, action.Dir = interceptors.Hook, e.Dir
		e.Uses = append(e.Uses, action)
	}
}

// filesRead returns the files whose text a tool shows. Of the agents' read tools some only list
// names, and a tool that guard does not know, such as an MCP server's, is taken at its name.
func filesRead(tool, path string, raw json.RawMessage) []string {
	name := strings.ToLower(tool)
	lists := name == "glob" || name == "lsp" || strings.HasPrefix(name, "list")
	readsByName := strings.Contains(name, "read_") && strings.Contains(name, "file")
	if !readsByName && (lists || kindOfTool(tool) != readTool) {
		return nil
	}
	several := reported.Lenient[struct{ Paths, Include []string }](raw)
	return slices.DeleteFunc(slices.Concat([]string{path}, several.Paths, several.Include), func(file string) bool { return file == "" })
}

func (e *Event) readPatch(patch string) error {
	effects, err := shell.ParsePatch(patch, e.Dir)
	if err != nil && e.Kind == BeforeTool {
		return fmt.Errorf("read the patch: %w", err)
	}
	for _, effect := range effects {
		e.Paths = append(e.Paths, effect.Path)
		if effect.From != "" {
			e.Paths = append(e.Paths, effect.From)
		}
		if e.Kind == BeforeTool {
			e.Actions = append(e.Actions, interceptors.Action{
				Op: interceptors.Op(effect.Op), Interceptor: interceptors.Hook,
				Path: effect.Path, From: effect.From, Content: effect.Content, Beside: effects,
			})
		}
	}
	return nil
}

// exited notes the status of the command that an AfterTool event reports.
func (e *Event) exited(status int) {
	if e.Kind == AfterTool && len(e.Actions) == 1 {
		e.outcome.Commands = []recorder.Ran{{Line: e.Actions[0].Line, Status: status}}
	}
}

func writeAction(in reported.ToolInput, path string) interceptors.Action {
	action := interceptors.Action{Op: interceptors.Modify, Interceptor: interceptors.Hook, Path: path, Content: in.Whole()}
	info, err := os.Stat(path)
	if err != nil {
		action.Op = interceptors.Create
	}
	// Reading a pipe or a device could block for ever.
	if action.Content != nil || in.NotebookPath != "" || err == nil && (!info.Mode().IsRegular() || info.Size() > MaxPayload) {
		return action
	}
	old, _ := files.Read(path)
	text := string(old)
	for _, edit := range in.Replacements() {
		var applies bool
		if text, applies = applyEdit(edit, text); !applies {
			return action
		}
	}
	action.Content = &text
	return action
}

func applyEdit(r reported.Replacement, text string) (string, bool) {
	before, after := r.Texts()
	if before == "" {
		return after, text == ""
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(before+after, "\r") {
		before, after = strings.ReplaceAll(before, "\n", "\r\n"), strings.ReplaceAll(after, "\n", "\r\n")
	}
	if !strings.Contains(text, before) {
		return replaceLoosely(text, before, after)
	}
	if r.All || r.AllCamel || r.AllowMultiple {
		return strings.ReplaceAll(text, before, after), true
	}
	return strings.Replace(text, before, after, 1), true
}

// replaceLoosely matches whole lines whatever their indentation, as Gemini and
// opencode do when the exact text is not there.
func replaceLoosely(text, before, after string) (string, bool) {
	lines, wanted := strings.Split(text, "\n"), strings.Split(strings.TrimSuffix(before, "\n"), "\n")
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for start, end := 0, len(wanted); end <= len(lines); start, end = start+1, end+1 {
		if slices.EqualFunc(lines[start:end], wanted, same) {
			return strings.Join(slices.Replace(lines, start, end, strings.TrimSuffix(after, "\n")), "\n"), true
		}
	}
	return "", false
}

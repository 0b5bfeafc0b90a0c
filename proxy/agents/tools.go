package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/shell"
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

// toolKinds is one table for all agents, since one may call hooks by another's
// names for its tools. No two give one name two meanings.
var toolKinds = sync.OnceValue(func() map[string]toolKind {
	kinds := map[string]toolKind{}
	for _, a := range adapters {
		t := a.facts().tools
		for kind, names := range []string{runTool: t.run, mayRunTool: t.mayRun, editTool: t.edit, readTool: t.read, quietTool: t.quiet} {
			for name := range strings.FieldsSeq(names) {
				kinds[name] = toolKind(kind)
			}
		}
	}
	return kinds
})

func kindOfTool(tool string) toolKind {
	if kind, ok := toolKinds()[tool]; ok {
		return kind
	}
	for name, kind := range toolKinds() {
		if start, ok := strings.CutSuffix(name, "*"); ok && strings.HasPrefix(tool, start) {
			return kind
		}
	}
	return unknownTool
}

// readTool fills in the event's actions and paths.
func (e *Event) readTool(raw json.RawMessage) error {
	if e.Kind != BeforeTool && e.Kind != AfterTool {
		return nil
	}
	in := lenient[reported.ToolInput](raw)
	path := in.File()
	// Copilot sends a patch as the whole input.
	patch := cmp.Or(in.PatchText, in.Command, lenient[string](raw))
	e.use(interceptors.Action{Op: interceptors.Call, Tool: e.Tool, Arguments: raw})
	for _, file := range filesRead(e.Tool, path, raw) {
		e.use(interceptors.Action{Op: interceptors.Read, Path: files.Absolute(e.Dir, file)})
	}
	switch kind := kindOfTool(e.Tool); {
	case (kind == runTool || kind == mayRunTool) && in.Command != "":
		dir := files.Absolute(e.Dir, cmp.Or(in.Workdir, in.DirPath))
		e.Actions = []interceptors.Action{{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: in.Command, Dir: dir}}
		e.Paths = []string{dir}
	case kind == editTool && path != "":
		e.Paths = []string{files.Absolute(e.Dir, path)}
		if e.Kind == BeforeTool {
			e.Actions = []interceptors.Action{writeAction(in, e.Paths[0])}
		}
	case kind == editTool && patch != "":
		return e.readPatch(patch)
	case (kind == runTool || kind == editTool) && e.Kind == BeforeTool:
		return fmt.Errorf("the input of the tool %s names no command or file", e.Tool)
	case kind == readTool:
		e.Paths = []string{files.Absolute(e.Dir, path)}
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
	several := lenient[struct{ Paths, Include []string }](raw)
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
		e.outcome.Commands = []Command{{e.Actions[0].Line, status}}
	}
}

func writeAction(in reported.ToolInput, path string) interceptors.Action {
	action := interceptors.Action{Op: interceptors.Modify, Interceptor: interceptors.Hook, Path: path}
	action.Content = in.Whole()
	info, err := os.Stat(path)
	if err != nil {
		action.Op = interceptors.Create
	}
	// Reading a pipe or a device could block for ever.
	if action.Content != nil || in.NotebookPath != "" || err == nil && (!info.Mode().IsRegular() || info.Size() > MaxPayload) {
		return action
	}
	old, _ := os.ReadFile(path)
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
	for start := 0; start+len(wanted) <= len(lines); start++ {
		same := 0
		for same < len(wanted) && strings.TrimSpace(lines[start+same]) == strings.TrimSpace(wanted[same]) {
			same++
		}
		if same == len(wanted) {
			return strings.Join(slices.Replace(lines, start, start+same, strings.TrimSuffix(after, "\n")), "\n"), true
		}
	}
	return "", false
}

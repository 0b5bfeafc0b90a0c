package agents

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/agents/internal/jsonc"
	"guard/proxy/briefing"
	"guard/recorder/notes/document"
)

const claudeFile, claudeFolder = "CLAUDE.md", ".claude"

func (claude) agentFile() briefing.AgentFile {
	return briefing.AgentFile{Name: claudeFile, Folder: claudeFolder, Slips: []string{"claude.md", "Claude.md", "CLAUDE.MD"}}
}

func (c claude) native(in Invocation) briefing.Native {
	native := briefing.Native{ContextLimit: claudeContextLimit}
	if c.stripped(in) != "" || !c.reads(in, "project") {
		return native
	}
	native.SkillDirs = c.facts().skillDirs
	settings := c.settings(in)
	const off = "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
	if isTruthy(cmp.Or(settings.Env[off], in.getenv(off))) || settings.instructionFiles() == "managed-only" {
		return native
	}
	dir := in.Dir
	if native.Checkout = c.parse(in).Has("-w --worktree"); native.Checkout {
		dir = git.Find(dir).Root
	}
	var personal []string
	if c.reads(in, "user") {
		personal = append([]string{c.home(in) + "/" + claudeFile}, markdownBelow(c.home(in)+"/rules")...)
	}
	native.Nested = c.fileNames(in, dir, settings)
	all := slices.Concat(personal, upTo("/", dir, native.Nested...))
	for _, rules := range upTo("/", dir, claudeFolder+"/rules") {
		all = append(all, markdownBelow(rules)...)
	}
	native.Files = slices.DeleteFunc(all, settings.excludes)
	native.Deferred = slices.DeleteFunc(slices.Clone(native.Files), func(path string) bool { return !isScopedRule(path) })
	anywhere := c.mayImportFromOutside(in)
	native.Imports = briefing.Imports{Hops: 4, InProse: true, Admits: func(top, path string) bool {
		_, inside := files.Within(dir, files.Resolve(path))
		return (inside || anywhere || slices.Contains(personal, top)) && !settings.excludes(path)
	}}
	return native
}

// fileNames returns the names of the instruction files that it looks for in each folder.
func (c claude) fileNames(in Invocation, dir string, settings claudeSettings) []string {
	names := []string{claudeFile, claudeFolder + "/" + claudeFile}
	if c.reads(in, "local") {
		names = append(names, "CLAUDE.local.md")
	}
	hasOwn := slices.ContainsFunc(upTo("/", dir, names...), func(path string) bool {
		return files.IsRegular(path) && !files.Same(path, c.home(in)+"/"+claudeFile) && !settings.excludes(path)
	})
	mode := settings.instructionFiles()
	// mcp serve does not run the plugin that loads AGENTS.md.
	if mode == "claude-md" || hasOwn && mode != "claude-md-and-agents-md" || c.serves(c.parse(in)) || c.program(in).before(2, 1, 277) {
		return names
	}
	return append(names, "AGENTS.md", claudeFolder+"/AGENTS.md")
}

// instructionFiles is an option of the built-in plugin that loads AGENTS.md, which has two names.
func (s claudeSettings) instructionFiles() string {
	const plugin = "agents-md@builtin"
	return cmp.Or(s.PluginConfigs["cc-plugin-"+plugin].Options.InstructionFiles, s.PluginConfigs[plugin].Options.InstructionFiles)
}

func (s claudeSettings) excludes(path string) bool {
	return slices.ContainsFunc(s.ClaudeMdExcludes, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, path) })
}

// mayImportFromOutside reports whether the user has let this project's files import from
// outside the working directory. Until then those imports are dropped in silence.
func (claude) mayImportFromOutside(in Invocation) bool {
	var state struct {
		Projects map[string]struct{ HasClaudeMdExternalIncludesApproved bool }
	}
	jsonc.Layer(&state, in.folder("CLAUDE_CONFIG_DIR", "")+"/.claude.json")
	return state.Projects[git.Find(in.Dir).ID()].HasClaudeMdExternalIncludesApproved
}

func markdownBelow(dir string) (paths []string) {
	// A folder that is missing or unreadable has none.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".md") {
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	return paths
}

// isScopedRule reports whether a file waits until Claude reads one that its paths match.
func isScopedRule(path string) bool {
	if !strings.Contains(path, "/rules/") || !files.IsRegular(path) {
		return false
	}
	text, _ := files.Read(path)
	front, _ := document.SplitFrontMatter(string(text))
	return len(front.List("paths")) > 0
}

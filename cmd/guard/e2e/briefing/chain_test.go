package briefing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/proxy/briefing"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

// lay makes files from pairs of name and text. A text may stand for a link
// ("-> TARGET"), a FIFO or a folder, and $P in it for the project's folder.
func lay(p *guardtest.Project, files ...string) {
	for pair := range slices.Chunk(files, 2) {
		name, text := p.Path(pair[0]), strings.ReplaceAll(pair[1], "$P", p.Dir)
		guardtest.Check(p.T, os.MkdirAll(filepath.Dir(name), 0o755))
		target, link := strings.CutPrefix(text, "-> ")
		switch {
		case link:
			guardtest.Check(p.T, os.Symlink(target, name))
		case text == "FIFO":
			guardtest.Check(p.T, syscall.Mkfifo(name, 0o644))
		case text == "FOLDER":
			guardtest.Check(p.T, os.Mkdir(name, 0o755))
		case pair[0] == config:
			p.Write(name, p.Read(name)+"\n"+text+"\n")
		default:
			p.Write(name, text)
		}
	}
}

const (
	global = "../home/.codex/AGENTS.md"
	config = "../home/.codex/config.toml"
)

func filler(bytes int) string { return strings.Repeat("a rule.\n", bytes/8) }

// In each layout Codex starts in a/b. The model must get each YES word once,
// from Codex or from guard, and no NO word.
var layouts = map[string][]string{
	"plain": {global, "YES0\n\n", "AGENTS.md", "YES1\n", "a/AGENTS.md", "YES2", "a/b/AGENTS.md",
		"YES3\n", "c/AGENTS.md", "NO1", "a/b/c/AGENTS.md", "NO2", "../AGENTS.md", "NO3"},
	"overrides": {global, "NO1", "../home/.codex/AGENTS.override.md", "YES0", "AGENTS.md", "NO2",
		"AGENTS.override.md", "YES1", "a/AGENTS.md", "YES2"},
	"blank": {global, "YES0", "../home/.codex/AGENTS.override.md", " \n", "AGENTS.md", "NO1",
		"AGENTS.override.md", "\n", "a/AGENTS.md", "YES1"},
	"blank is free": {config, "project_doc_max_bytes = 5", "AGENTS.md", "\n\n\n\n\n\n\n\n", "a/AGENTS.md", "YES1\n"},
	"fallbacks": {config, `project_doc_fallback_filenames = ["TEAM.md", "x/Y.md", ".agents.md"]`, "TEAM.md",
		"YES1", ".agents.md", "NO1", "a/AGENTS.md", "YES2", "a/TEAM.md", "NO2", "a/b/x/Y.md", "NO3", "a/b/.agents.md", "YES3"},
	"misnamed": {"agents.md", "NO1", "a/AGENT.md", "NO2", "a/b/AGENTS.md", "YES1"},
	"not files": {"AGENTS.override.md", "FOLDER", "AGENTS.md", "YES1", "a/AGENTS.override.md", "-> gone",
		"a/AGENTS.md", "YES2", "a/b/AGENTS.override.md", "FIFO", "a/b/AGENTS.md", "YES3"},
	"link":           {"docs/rules.md", "YES1", "AGENTS.md", "-> docs/rules.md"},
	"link loop":      {global, "YES0", "AGENTS.md", "YES1", "a/AGENTS.md", "-> AGENTS.md", "a/b/AGENTS.md", "YES2"},
	"global loop":    {global, "YES0", "../home/.codex/AGENTS.override.md", "-> AGENTS.override.md", "AGENTS.md", "YES1"},
	"nested project": {"AGENTS.md", "NO1", "a/.git", "gitdir: ../.git\n", "a/AGENTS.md", "YES1"},
	"empty .git":     {"AGENTS.md", "NO1", "a/.git", "FOLDER", "a/AGENTS.md", "YES1"},
	"markers":        {config, `project_root_markers = [".hg"]`, "../.hg", "FOLDER", "../AGENTS.md", "YES1", "AGENTS.md", "YES2"},
	"no markers":     {config, "project_root_markers = []", "AGENTS.md", "NO1", "a/b/AGENTS.md", "YES1"},
	"no root":        {config, `project_root_markers = ["nowhere"]`, "AGENTS.md", "NO1", "a/b/AGENTS.md", "YES1"},
	"cut":            {global, "YES0\n" + filler(40000), "AGENTS.md", "YES1\n" + filler(40000) + "YES2\n", "a/AGENTS.md", "YES3"},
	"cut deeper":     {"AGENTS.md", filler(30000) + "YES1", "a/AGENTS.md", "YES2\n" + filler(4000) + "YES3", "a/b/AGENTS.md", "YES4"},
	"exact fit":      {"AGENTS.md", filler(32760) + "YES1 ok\n", "a/AGENTS.md", "YES2"},
	"cut in a word":  {config, "project_doc_max_bytes = 7", "AGENTS.md", "YES1\nYES2\nYES3"},
	"cut in a rune":  {config, "project_doc_max_bytes = 9", "AGENTS.md", "YES1\n不要 YES2"},
	"windows":        {config, "project_doc_max_bytes = 10", "AGENTS.md", "\uFEFFYES1\r\nYES2\r\n"},
	"not utf-8":      {config, "project_doc_max_bytes = 8", "AGENTS.md", "YES1 \xff\n", "a/AGENTS.md", "YES2"},
	"switched off":   {config, "project_doc_max_bytes = 0", global, "YES0", "AGENTS.md", "NO1"},
	"untrusted":      {config, `projects."$P/a/b".trust_level = "untrusted"`, global, "YES0", "AGENTS.md", "NO1"},
	"project config": {".codex/config.toml", "project_doc_max_bytes = 6\nproject_root_markers = []", "AGENTS.md", "YES1\nYES2\n"},
	"deeper config": {".codex/config.toml", "project_doc_max_bytes = 6", "a/.codex/config.toml",
		"project_doc_max_bytes = 11", "AGENTS.md", "YES1\nYES2\nYES3\n"},
}

type promptInput []struct{ Content []struct{ Text string } }

// instructions returns the AGENTS.md text that Codex would send.
func (input promptInput) instructions() string {
	for _, message := range input {
		for _, part := range message.Content {
			if _, text, ok := strings.Cut(part.Text, "<INSTRUCTIONS>\n"); ok && strings.HasPrefix(part.Text, "# AGENTS.md") {
				return strings.TrimSuffix(text, "\n</INSTRUCTIONS>")
			}
		}
	}
	return ""
}

type contextOutput struct {
	briefing.Receipt
	Warnings []string
	Text     string
}

// predicted puts together what the receipt says that Codex loads.
func (c contextOutput) predicted(p *guardtest.Project) string {
	var text, separator string
	for _, item := range c.Items {
		if item.Status != briefing.Loaded {
			continue
		}
		if name, ok := strings.CutPrefix(item.Path, "~"); ok {
			text, separator = strings.TrimSpace(p.Read(p.Home+name)), "\n\n--- project-doc ---\n\n"
		} else {
			text, separator = text+separator+strings.ToValidUTF8(p.Read(item.Path)[:item.Bytes], "\uFFFD"), "\n\n"
		}
	}
	return text
}

func TestChainAgreesWithCodex(t *testing.T) {
	for name, files := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := guardtest.New(t)
			codex := agenttest.New(p, "codex")
			lay(p, append([]string{"a/b/main.go", ""}, files...)...)
			theirs, ours := codex.Command("codex", "debug", "prompt-input"), p.Command(guardtest.Binary(t), "context", "--json", "--added")
			theirs.Dir, ours.Dir = p.Path("a/b"), p.Path("a/b")
			loaded := guardtest.JSON[promptInput](p.Run(theirs).Expect(0)).instructions()
			result := guardtest.JSON[contextOutput](p.Run(ours).Expect(0))
			if name == "nested project" {
				p.Dir = p.Path("a")
			}
			if predicted := result.predicted(p); predicted != loaded {
				t.Errorf("Codex loads %d bytes ending %q\nthe receipt has %d ending %q\n%+v", len(loaded), tail(loaded),
					len(predicted), tail(predicted), result.Items)
			}
			for _, word := range regexp.MustCompile(`(YES|NO)\d`).FindAllString(fmt.Sprint(files), -1) {
				if got, want := strings.Count(loaded+"\n"+result.Text, word), strings.Count(word, "YES"); got != want {
					t.Errorf("the model gets %s %d times", word, got)
				}
			}
			if result.Text != "" && len(result.Warnings) == 0 {
				t.Error("Codex loses text, and the user is not warned")
			}
		})
	}
}

func tail(text string) string { return text[max(0, len(text)-80):] }

func TestContext(t *testing.T) {
	p := guardtest.New(t)
	p.Guard("context").Expect(0).Says("No instructions")
	p.Guard("context", "--json").Says(`"items": []`, `"warnings": []`)
	lay(p, "AGENTS.override.md", "START\n"+filler(40000)+"END\n", "AGENTS.md", "OLD\n", "api/context.md",
		"API\n", "web/AGENTS.md", "\xff", "context.md", "FIFO",
		".github/copilot-instructions.md", filler(300000))
	p.Guard("context").Expect(0).Says("32768", "by AGENTS.override.md", "on-demand", "api/context.md", "not UTF-8",
		"warning: AGENTS.override.md is cut at line 4097", "context.md is a FIFO", "past guard's limit of 256 KiB", "300000      -")
	p.Guard("context", "--print").Expect(0).Says("START", "END").Omits("OLD", "API")
	p.Guard("context", "--added").Expect(0).Says("END").Omits("START")
	p.Guard("context", "--agent", "claude", "--added").Expect(0).Says("START", "END", "replace those from AGENTS.md").Omits("is cut")
	p.Guard("context", "--agent", "nobody").Expect(2).Says("codex", "claude")
	p.Write(".guard/policy.toml", "version = 1\n[role.web]\npaths = [\"web/**\"]\n")
	p.Guard("context", "--role", "api").Expect(2).Says("the roles are web")
}

// rows returns each item's status, path, size and note.
func rows(receipt briefing.Receipt) (lines []string) {
	for _, item := range receipt.Items {
		lines = append(lines, fmt.Sprintf("%s %s %d/%d %s", item.Status, item.Path, item.Bytes, item.Lines, item.Why))
	}
	return lines
}

func TestContextFindsMisnamedFilesInOtherFolders(t *testing.T) {
	p := guardtest.New(t)
	lay(p, "Agents.md", "ROOT\n", "m/agents.md", "ONE\nTWO\n", "n/AGENTS-override.md", "X\n", "o/p/CONTEXT.md",
		"Y\n", "vendor/x/agents.md", "FOREIGN\n",
		"q/agent.md", "FALLBACK\n", "docs/agents.md", "A PAGE\n")
	p.Write(config, `project_doc_fallback_filenames = ["agent.md"]`)
	want := []string{
		"misnamed Agents.md 5/1 only AGENTS.md is read",
		"misnamed m/agents.md 8/2 only AGENTS.md is read",
		"misnamed n/AGENTS-override.md 2/1 only AGENTS.override.md is read",
		"misnamed o/p/CONTEXT.md 2/1 only context.md is read",
		"on-demand q/agent.md 9/1 for q/",
	}
	if got := rows(guardtest.JSON[briefing.Receipt](p.Guard("context", "--json").Expect(0))); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	lay(p, "web/CLAUDE.md", "OWN\n", "src/Claude.md", "LOST\n")
	p.Guard("context", "--agent", "claude").Expect(0).Says("misnamed", "m/agents.md", "when it reads a file in web/", "only CLAUDE.md is read")
}

func TestLinkOutArrivesOnceTrusted(t *testing.T) {
	p := guardtest.New(t)
	lay(p, "../home/rules.md", "PRIVATE", "AGENTS.md", "-> ../home/rules.md")
	p.Guard("context", "--agent", "gemini", "--print").Expect(0).Omits("PRIVATE").Says("guard trust")
	p.Guard("trust").Expect(0).Says(p.Home + "/rules.md")
	p.Guard("context", "--agent", "gemini", "--print").Expect(0).Says("PRIVATE")
}

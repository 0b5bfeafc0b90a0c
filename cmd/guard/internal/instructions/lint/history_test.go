package lint

import (
	"fmt"
	"strings"
	"testing"
)

// settle commits the project, and then lets it grow old.
func settle(t *testing.T, root string) {
	t.Helper()
	runGit(t, root, "add", ".")
	for range 10 {
		runGit(t, root, "commit", "--allow-empty", "-qm", "more")
	}
}

func TestHistorySettlesDoubt(t *testing.T) {
	stale := []string{
		"- `lib/`: helpers", "| `server/main.go` | entry |", "Add routes to `lib/routes.ts`.", "[Start](/server/main.go)",
		"Add new handlers to `internal/routes/`.", "When you add a table, update `lib/routes.ts`.",
		"Register new routes in `server/main.go`.", "`server/main.go` creates the pool.",
		"- `widgets/README.md`: notes", "Run `just build`.", "Run `task build`.", "Run `pnpm --filter api test`.",
		"配置请写入 `internal/routes/a.go`。", "Run `make -C server all`.",
		"Run `pytest server/test_api.py`.", "- `lib/`：工具函数", "```sh\ncat server/main.go\n```", "```sh\ncd server\n```",
		"```\nserver/main.go  # entry\n```",
		"```text\nserver/\n└── main.go\n```", "```text\nshop/\n│ ── Code ──\n│   └── lib/\n```",
		"```text\nshop/\n├── src/\n│   └── app.ts\n└── lib/\n    └── routes.ts\n```",
	}
	innocent := []string{
		"`lib/` was removed.", "Do not edit `lib/routes.ts`; it is generated.", "```\nlib/  # the SDK (downloaded)\n```",
		"It was ported from `server/main.go`.", "Run `rm -r lib/`.", "Record plans in `lib/`.", "- `other/`: helpers",
		"Do not bring back `lib/`.",
		"- `notes/`: design notes", "Planned layout:\n\n```text\nshop/\n└── lib/\n```", "Organize by feature:\n\n```text\nshop/\n└── lib/\n```",
		"```text\nshop/\n└── (site)/\n    └── lib/\n```", "```text\nserver/\n└── src/\n```", "The log tells of the `lib/routes.ts` retirement.",
		"- **Before**: `lib/routes.ts`", "It absorbs the former `lib/routes.ts`.", "Specs live in `lib/` only while in flight.",
		"One `lib/notes.md` may exist.",
		"The search order is `src/app.ts`, then `vite.config.ts`.", "Document the baseline in `lib/notes.md`.",
		"Do not set it in `src/app.ts` (too late), or `lib/routes.ts` (too early).", "```\nresults/run1/\n└── lib/\n```",
		"根目录不再保留 `lib/notes.md`。", "2026-03-11: `lib/routes.ts` holds the routes.", "Docs referencing `lib/routes.ts` should use the router.",
		"`lib/routes.ts` 从未落地。", "## Phase 4 - Complete\n\n- `lib/routes.ts`: routes", "Count the direct `server/db` imports.",
		"- `lib/*`: workspaces", "| `data/queue/` | patches to review |", "- `widgets/`: whole sections",
		"```sh\ncp a.ts vite.config.ts\ncat vite.config.ts\n```", "All tests go in the `lib/` directory.",
		"```\nlib/  # helpers (if needed)\n```",
		"## Files changed\n\n- `lib/routes.ts`", "| Primitive | Does |\n|---|---|\n| `server/db` | opens |",
		"`lib/routes.ts` (commit 75e93a7a0) holds the routes.",
		"Branch naming:\n\n- `lib/`: library changes",
		"Method: `lib/notes.md` in [the data repo](https://example.com/data).",
	}
	gone := fileSet{
		"lib/routes.ts": "", "lib/notes.md": "", "server/main.go": "", "server/test_api.py": "", "server/db/a.go": "", "vite.config.ts": "",
		"internal/routes/a.go": "", "server/Makefile": "all:\n", "requirements.txt": "", "notes/.gitkeep": "", "data/queue/a.md": "",
		"widgets/README.md": "", "widgets/a_template.ts": "",
		"justfile": "build:\n", "Taskfile.yml": "tasks:\n  build: {}\n",
		"server/package.json": `{"name": "@shop/api", "scripts": {"test": "vitest"}}`,
	}
	// Each text has a file of its own at the root, so that all share one history.
	var names []string
	for i := range max(len(stale), len(innocent)) {
		names = append(names, fmt.Sprintf(`"stale%d.md", "innocent%[1]d.md"`, i))
	}
	root := shop(t, fileSet{".codex/config.toml": "project_doc_fallback_filenames = [" + strings.Join(names, ", ") + "]\n"})
	say := func(kind string, texts []string) {
		for i, text := range texts {
			write(t, root, fileSet{fmt.Sprint(kind, i, ".md"): text + "\n"})
		}
	}
	expect := func(stage string, want int) {
		t.Helper()
		counts := map[string]int{}
		for _, f := range run(t, root, "").Findings {
			counts[strings.TrimSuffix(f.File, ".md")]++
		}
		for i, text := range stale {
			if got := counts[fmt.Sprint("stale", i)]; got != want {
				t.Errorf("%s: %q: got %d findings, want %d", stage, text, got, want)
			}
		}
		for i, text := range innocent {
			if counts[fmt.Sprint("innocent", i)] > 0 {
				t.Errorf("%s: %q is reported", stage, text)
			}
		}
	}
	say("stale", stale)
	commit(t, root)
	expect("never there", 0)
	write(t, root, gone)
	commit(t, root)
	expect("there", 0)
	runGit(t, root, "rm", "-rq", "lib", "server", "vite.config.ts", "internal", "requirements.txt", "notes", "data", "widgets")
	runGit(t, root, "rm", "-q", "justfile", "Taskfile.yml")
	expect("deleted", 1)
	commit(t, root)
	say("innocent", innocent)
	commit(t, root)
	expect("committed", 1)
}

func commit(t *testing.T, root string) {
	t.Helper()
	runGit(t, root, "add", "-A")
	runGit(t, root, "commit", "-qm", "more")
}

func TestNoFindingDependsOnTheNumberOfCommits(t *testing.T) {
	const rules = "- Never log tokens.\n"
	root := shop(t, fileSet{
		"AGENTS.md":      rules + "\nSee `src/map/zone.ts`.\n\nSee `src/zone.ts`.\n\nSee `src/old/pool.ts`.\n\nSee [this](src/map/a.md).\n",
		"web/AGENTS.md":  rules + "\nRun `pnpm gone`.\n",
		"docs/AGENTS.md": "Run `npm run lint`.\n", "src/AGENTS.md": strings.Repeat("x", 33000), "src/old/pool.ts": "",
	})
	const rest = "AGENTS.md:9 stale-path; docs/AGENTS.md:1 stale-command; src/AGENTS.md:1 budget; " +
		"web/AGENTS.md:1 repeated; web/AGENTS.md:3 stale-command"
	expect := func(stage, root, want string) {
		t.Helper()
		if got := places(run(t, root, "")); got != want+rest {
			t.Errorf("%s: got %q, want %q", stage, got, want+rest)
		}
	}
	expect("uncommitted", root, "AGENTS.md:3 stale-path; AGENTS.md:5 stale-path; ")
	commit(t, root)
	runGit(t, root, "rm", "-rq", "src/old")
	commit(t, root)
	expect("young", root, "AGENTS.md:5 stale-path; AGENTS.md:7 stale-path; ")
	settle(t, root)
	expect("old", root, "AGENTS.md:5 stale-path; AGENTS.md:7 stale-path; ")
	runGit(t, root, "clone", "-q", "--depth=1", "file://"+root, "shallow")
	expect("shallow", root+"/shallow", "AGENTS.md:5 stale-path; ")
}

func TestLoneNameIsStaleOnlyBesideItsFile(t *testing.T) {
	const text = "Settings are in `vite.config.ts`.\n\nRun `pip install -r requirements.txt`.\n"
	root := shop(t, fileSet{"AGENTS.md": text, "web/AGENTS.md": text + "\nMore.\n", "vite.config.ts": "", "requirements.txt": ""})
	commit(t, root)
	runGit(t, root, "rm", "-q", "vite.config.ts", "requirements.txt")
	commit(t, root)
	if got := places(run(t, root, "")); got != "AGENTS.md:1 stale-path; AGENTS.md:3 stale-path" {
		t.Errorf("got %q", got)
	}
}

func TestMentionYoungerThanTheDeletionIsDeliberate(t *testing.T) {
	const text = "This package lifts the loop out of `src/%s.ts`.\n"
	root := shop(t, fileSet{"src/known.ts": "", "src/told.ts": "", "AGENTS.md": fmt.Sprintf(text, "known")})
	runGit(t, root, "add", ".")
	runGit(t, root, "commit", "-qm", "first")
	write(t, root, fileSet{"AGENTS.md": fmt.Sprintf(text, "known") + fmt.Sprintf(text, "told")})
	runGit(t, root, "rm", "-q", "src/known.ts", "src/told.ts")
	runGit(t, root, "commit", "-qam", "second")
	if got := places(run(t, root, "")); got != "AGENTS.md:1 stale-path" {
		t.Errorf("got %q, want only the older mention", got)
	}
}

func TestLineChangedAfterTheDeletionIsDeliberate(t *testing.T) {
	root := shop(t, fileSet{"lib/a.ts": "", "lib/b.ts": "", "AGENTS.md": "It wraps `lib/a.ts`.\n\nIt wraps `lib/b.ts`.\n"})
	settle(t, root)
	runGit(t, root, "rm", "-rq", "lib")
	write(t, root, fileSet{"AGENTS.md": "It wraps `lib/a.ts`.\n\nIt wraps `lib/b.ts` in the SDK.\n"})
	runGit(t, root, "commit", "-qam", "split")
	if got := places(run(t, root, "")); got != "AGENTS.md:1 stale-path" {
		t.Errorf("got %q, want only the line that was left as it was", got)
	}
}

func TestLostScriptIsStaleInAnyFile(t *testing.T) {
	root := shop(t, fileSet{
		"web/AGENTS.md": "Run `pnpm e2e`.\n\nSee `app/a.py`, `app/b.py`, `app/c.py` and `app/d/`.\n",
		"package.json":  "{\"scripts\": {\n  \"e2e\": \"playwright\"\n}}\n",
	})
	settle(t, root)
	write(t, root, fileSet{"package.json": "{}"})
	if got := places(run(t, root, "")); got != "web/AGENTS.md:1 stale-command" {
		t.Errorf("got %q, want only the script that was once there", got)
	}
}

func TestOldFaultsHideNoNewOnes(t *testing.T) {
	const old, fresh, own = "- Never log tokens.\n", "- Always wrap errors.\n", "- Never skip reviews.\n"
	root := shop(t, fileSet{"AGENTS.md": old + fresh, "web/AGENTS.md": old + own, "docs/AGENTS.md": "Run `npm run lint`.\n"})
	settle(t, root)
	write(t, root, fileSet{
		"AGENTS.md": old + fresh + own, "web/AGENTS.md": fresh + old + own,
		"docs/AGENTS.md": "Run `npm run lint`.\n\nRun `npm run test`.\n",
		"src/AGENTS.md":  "Run `yarn install`. <!-- guard-lint: ignore -->\n\nRun `yarn add a`.\n",
	})
	const want = "docs/AGENTS.md:1 stale-command; src/AGENTS.md:3 stale-command; " +
		"web/AGENTS.md:1 repeated; web/AGENTS.md:2 repeated; web/AGENTS.md:3 repeated"
	if got := places(run(t, root, "")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatCameSinceARevisionIsNew(t *testing.T) {
	root := shop(t, fileSet{"CLAUDE.md": "A.", "AGENTS.md": "See `src/old/pool.ts`.\n"})
	settle(t, root)
	runGit(t, root, "tag", "base")
	write(t, root, fileSet{
		"CLAUDE.md": "See `src/map/zone.ts`.\n\nRun `./tools/release.sh`.\n",
	})
	settle(t, root)
	if got := places(run(t, root, "")); got != "" {
		t.Errorf("alone: got %q", got)
	}
	const want = "CLAUDE.md:1 stale-path; CLAUDE.md:3 stale-command"
	if got := places(run(t, root, "base")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeCutStaysWhereNoOtherAgentIsSetUp(t *testing.T) {
	root := shop(t, fileSet{"AGENTS.md": "x", "src/AGENTS.md": strings.Repeat("y", 30000)})
	settle(t, root)
	write(t, root, fileSet{"AGENTS.md": strings.Repeat("x", 10000)})
	runGit(t, root, "commit", "-qam", "grow")
	settle(t, root)
	if got := places(run(t, root, "")); got != "src/AGENTS.md:1 budget" {
		t.Errorf("got %q", got)
	}
}

func TestScriptThatNeverWasStaysStale(t *testing.T) {
	root := shop(t, fileSet{"AGENTS.md": "Run `./scripts/release.sh` to release."})
	settle(t, root)
	if got := places(run(t, root, "")); got != "AGENTS.md:1 stale-command" {
		t.Errorf("got %q", got)
	}
}

func TestNamesakeBelowHidesNoLoss(t *testing.T) {
	const (
		text = "Run `pnpm run types`.\n\nSee [the design](DESIGN.md).\n\nRun `pnpm run types --recursive`.\n\nRun `pnpm run " +
			"e2e`.\n\nSee [more](MORE.md).\n"
		stale = "AGENTS.md:1 stale-command; AGENTS.md:3 stale-path"
	)
	root := shop(t, fileSet{
		"AGENTS.md": text, "DESIGN.md": "", "package.json": "\uFEFF" + `{"scripts": {"types": "tsc -b"}}`,
		"ui/DESIGN.md": "", "ui/MORE.md": "", "ui/package.json": `{"scripts": {"types": "tsc", "e2e": "playwright test"}}`,
		"ui/AGENTS.md": "Check with `pnpm run types`.\n",
	})
	runGit(t, root, "add", ".")
	runGit(t, root, "commit", "-qm", "first")
	runGit(t, root, "tag", "first")
	expect := func(stage, since, want string) {
		t.Helper()
		if got := places(run(t, root, since)); got != want {
			t.Errorf("%s: got %q, want %q", stage, got, want)
		}
	}
	expect("there", "", "")
	runGit(t, root, "rm", "-q", "DESIGN.md")
	write(t, root, fileSet{"package.json": `{"scripts": {"check": "tsc -b"}}`})
	expect("lost", "", stale)
	settle(t, root)
	expect("long lost", "", stale)
	expect("lost since", "first", stale)
	write(t, root, fileSet{"AGENTS.md": "For the interface, `pnpm run types` checks types.\n"})
	expect("rewritten", "first", "")
}

func TestStalePathsHideNoCommand(t *testing.T) {
	const paths = "\n\nSee `app/a.ts`, `app/b.ts`, `app/c.ts` and `app/d.ts`.\n"
	root := shop(t, fileSet{"AGENTS.md": "Run `pnpm run gone`." + paths, "web/AGENTS.md": "Start with `pnpm run dev`." + paths})
	settle(t, root)
	write(t, root, fileSet{"web/package.json": `{"scripts":{"start":"vite"}}`})
	if got, want := places(run(t, root, "")), "AGENTS.md:1 stale-command; web/AGENTS.md:1 stale-command"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommittedSkillAnswersForWhatTheProjectOnceHad(t *testing.T) {
	const name = ".agents/skills/a/SKILL.md"
	root := shop(t, fileSet{
		name: "---\nname: a\ndescription: A.\n---\nRun `pnpm theirs`.\n\nSee `src/app.ts`.\n\nSee `api/b.md`.\n", ".agents/skills/a/api/a.md": "",
	})
	commit(t, root)
	runGit(t, root, "rm", "-q", "src/app.ts")
	if got, want := places(run(t, root, "")), name+":7 stale-path; "+name+":9 stale-path"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

package history_test

import (
	"database/sql"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestALaterImportAddsOnlyWhatIsNewAndKeepsMarks(t *testing.T) {
	h := newHome(t)
	rest := h.fill(asks("first") + runs("ls", 0) + says("done") + asks("second") + says("done"))
	cut := strings.Index(rest, `"text":"done"`)
	path := h.log(claudeLog("a"), rest[:cut])
	h.importHistory().Says("1 task in 1 session").Omits("JSON")
	h.holds("first | ls=0 |  | opus×1 {100 40 5}")
	h.Guard("mark", h.tasks()[0].ID, "--result", "failed").Expect(0)

	h.log(claudeLog("a"), rest[cut:])
	h.importHistory().Says("2 tasks in 1 session", "1 task updated")
	h.holds("first | ls=0 | finished marked | opus×2 {200 80 10}", "second |  | finished | opus×1 {100 40 5}")
	if first := h.tasks()[0]; first.Result != "failed" {
		t.Errorf("the marked task is now %s", first.Result)
	}
	h.log(claudeLog("a"), asks("third")+says("done"))
	h.importHistory().Says("1 task in 1 session").Omits("updated")

	// A log that looks the same is not opened.
	info, err := os.Stat(path)
	guardtest.Check(t, err)
	h.Write(path, strings.Repeat("x\n", int(info.Size()))[:info.Size()])
	guardtest.Check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	h.importHistory().Says("nothing new; 1 session read before").Omits("JSON")
	guardtest.Check(t, os.Remove(path))
	h.importHistory().Says("No past sessions")
	h.hasTasks("first", "second", "third")
}

func TestDamageIsNamedWhileTheRestGoesIn(t *testing.T) {
	h := newHome(t)
	h.log(claudeLog("odd"), "\uFEFF"+strings.ReplaceAll(asks("saved on Windows")+says("done"), "\n", "\r\n")+
		`{"type":"from-the-future","message":7,"timestamp":[]}`+"\n[1]\nnull\n\n")
	torn := h.log(claudeLog("torn"), asks("before")+"{\"type\":\x00\x00\n"+asks("after"))
	noise := h.log(".codex/sessions/rollout-noise.jsonl", "\x7fELF\x00\n\x01\n")
	half := h.log(".gemini/tmp/x/chats/session-half.json", `{"sessionId":"s","messages":[{"id":`)
	database := h.log(".local/share/opencode/opencode.db", strings.Repeat("no database ", 500))
	h.log(claudeLog("empty"), "")
	guardtest.Check(t, syscall.Mkfifo(h.Home+"/"+claudeLog("pipe"), 0o600))
	h.importHistory("--all").Says(torn+": line 2 is not JSON", noise+": line 1", half+": it is not a whole", database+": ").Omits("odd",
		"empty")
	h.hasTasks("saved on Windows", "before", "after")
}

func TestItCoversThisProjectAndTheNamedAgents(t *testing.T) {
	h := newHome(t)
	h.Guard("report").Expect(0).Says("guard import --history")
	h.Guard("init").Expect(0).Says("guard import --history")
	h.importHistory().Says("No past sessions of this project", h.Home+"/.codex")
	h.Guard("import", "--history", "vim").Expect(2).Says("codex, claude")

	in := func(dir, prompt string) string {
		return strings.ReplaceAll(asks(prompt)+writes("a.go", "a\n")+says("done"), "DIR", dir)
	}
	h.Env = append(h.Env, "CLAUDE_CONFIG_DIR="+h.Home+"/moved")
	guardtest.Check(t, os.Symlink(h.Dir, h.Base+"/link"))
	h.log("moved/projects/x/a.jsonl", in(h.Base+"/link", "through a link"))
	h.log("moved/projects/x/b.jsonl", in("DIR/.claude/worktrees/gone", "in a worktree"))
	h.log("moved/projects/x/c.jsonl", in("/no/such/project", "elsewhere"))
	h.log("moved/projects/x/d.jsonl", in("/tmp/guard-distill-123", "guard's own"))
	h.log(".codex/sessions/rollout-1.jsonl",
		codexLine("session_meta", `"id":"1","cwd":"/no/such/worktree","git":{"commit_hash":"`+strings.TrimSpace(h.Git("rev-parse",
			"HEAD"))+`"}`)+
			codexTurn("t", "known by its commit"))
	h.importHistory("claude").Says("Other projects have 1 more session: add --all")
	for _, task := range h.hasTasks("through a link", "in a worktree") {
		if task.Project != h.Dir || strings.Join(task.Files, " ") != "a.go" || task.Branch != "main" {
			t.Errorf("%+v", task)
		}
	}
	h.importHistory().Says("codex")
	h.hasTasks("through a link", "in a worktree", "known by its commit")
	h.importHistory("--all")
	h.hasTasks("through a link", "in a worktree", "elsewhere", "known by its commit")

	h.Git("clone", "-q", ".", h.Base+"/clone")
	h.log("moved/projects/x/e.jsonl", in(h.Base+"/clone", "in another clone"))
	h.importHistory()
	h.Guard("search", "another clone").Expect(0).Says("in another clone")
}

func TestSecretsAndUnwantedPromptsAreNotStored(t *testing.T) {
	const password = "correct-horse-battery-9"
	token := "ghp_" + strings.Repeat("aB3dE6", 6)
	h := newHome(t)
	h.Write(".env", "DB_PASSWORD="+password+"\n")
	h.log(claudeLog("a"), asks("log in with "+password)+runs("npm test -- "+token, 1)+writes("a.go", token+"\n")+says("I used "+password))
	h.importHistory()
	h.Write(h.Home+"/.config/guard/policy.toml", "version = 1\n[settings]\nrecord_prompts = false\n")
	h.log(claudeLog("b"), asks("a private wish")+says("a private answer"))
	h.importHistory()
	if tasks := h.tasks(); len(tasks) != 2 || !strings.HasPrefix(tasks[0].Task, "log in with ") {
		t.Errorf("the record has %+v", tasks)
	}
	h.Shell(`grep -rlF -e ` + password + ` -e ` + token + ` -e "a private" ~/.local/share/guard`).Expect(1)
}

func TestWhatWasPrunedStaysAway(t *testing.T) {
	h := newHome(t)
	h.log(claudeLog("a"), asks("old")+says("done"))
	h.importHistory()
	h.Guard("prune", "--older-than", "1d").Expect(0)
	h.importHistory()
	h.hasTasks()
	h.clock = time.Now().Add(-time.Hour)
	h.log(claudeLog("a"), asks("new")+says("done"))
	h.importHistory().Says("1 task older than a prune", "--again")
	h.hasTasks("new")
	h.importHistory("--again")
	h.hasTasks("old", "new")
}

func TestASessionThatTheFirstReleaseRecordedIsNotDoubled(t *testing.T) {
	h := newHome(t)
	start := h.clock
	h.log(claudeLog("guarded"), asks("under guard")+says("done"))
	h.clock = start.Add(3 * time.Second)
	h.log(claudeLog("beside"), asks("in another terminal")+says("done"))
	h.clock = start.Add(time.Hour)
	h.log(claudeLog("guarded"), asks("resumed without guard")+says("done"))

	// A session of format 1 names no conversation.
	h.Guard("run", "--", "true").Expect(0)
	db, err := sql.Open("sqlite", h.Home+"/.local/share/guard/guard.db")
	guardtest.Check(t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE sessions SET agent = 'claude', hooks_fired = 1, started = ?1, ended = ?1 + 60000;
		UPDATE tasks SET agent = 'claude', text = 'under guard', started = ?1 + 2500, ended = ?1 + 20000`, start.UnixMilli())
	guardtest.Check(t, err)
	h.importHistory().Says("1 task recorded by guard already")
	h.hasTasks("under guard", "in another terminal", "resumed without guard")
}

func TestItEndsWithWhatTodaysRulesWouldStopAndRunsNothing(t *testing.T) {
	h := newHome(t)
	h.Write(".guard/policy.toml", "version = 1\n[[rule]]\nid = \"no-touch\"\ncommand = [\"touch\"]\nwhy = \"a test\"\n")
	h.log(claudeLog("a"), asks("tidy")+runs("touch ran", 0)+runs("ls", 0)+writes(".github/workflows/unasked.yml", "a: 1\n")+says("done")+
		asks("now add a CI workflow")+writes(".github/workflows/asked-for.yml", "a: 1\n")+runs("touch ran", 0)+says("done"))
	const listing = `find ~/.claude -type f -exec cksum {} +`
	before := h.Shell(listing).Expect(0).Stdout
	h.importHistory().Says("Of 5 actions", "deny    2× no-touch", "unasked.yml", "ask     1×", "guard report --since").Omits("asked-for")
	if h.Exists("ran") || h.Shell(listing).Stdout != before {
		t.Error("the import ran a command, or changed a log")
	}
	h.Guard("rules", "backtest").Expect(0).Says("no-touch")
	h.Guard("search", "touch ran").Expect(0).Says("tidy")
	h.Guard("sessions").Expect(0).Says("tidy")
	h.Guard("report").Expect(0).Says("2 tasks").Omits("nothing could be stopped")
	h.Guard("undo", h.tasks()[0].ID).Expect(2).Says("no snapshots")
}

func TestResultsFollowFromChecksCommitsAndCorrections(t *testing.T) {
	h := newHome(t)
	edit := func(name string) string { return writes(name, "a line that only "+name+" has\n") }
	for i, work := range []string{
		edit("a") + runs("go test", 0),
		runs("go test", 0) + edit("b"),
		edit("c") + runs("go test", 1) + runs("npm run lint", 0),
		edit("d") + runs("git add -A && git commit -m d", 0),
		edit("kept"),
		edit("reverted"),
		edit("rewritten"),
		edit("e") + says("done") + asks("no, revert that"),
	} {
		h.log(claudeLog(string(rune('a'+i))), asks("work")+work+says("done"))
	}
	h.Write("reverted", "a line that only reverted has\n")
	h.Commit("Add")
	h.Git("revert", "--no-edit", "HEAD")
	h.importHistory()
	h.Write("kept", "  a line that only kept has\n")
	h.Write("rewritten", "what a person wrote in its place\n")
	h.Commit("Later")
	var results []string
	for _, task := range h.tasks() {
		if results = append(results, task.Result); task.Intervention {
			results[len(results)-1] += "!"
		}
	}
	if got, want := strings.Join(results, " "), "success unknown failed success success failed unknown partial! unknown"; got != want {
		t.Errorf("the results are %s, want %s", got, want)
	}
}

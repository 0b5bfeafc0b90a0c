package recorder

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestFaultyStoreWarnsOnceAndIsLeftAsItIs(t *testing.T) {
	for name, spoil := range map[string]func(*fixture){
		"not a database": func(f *fixture) { f.sh("echo 'this is no database at all' >" + f.data + "/guard.db") },
		"damaged": func(f *fixture) {
			f.sh("cd " + f.data + "; (head -c 4096 guard.db; yes | head -c 200000) >x; mv x guard.db")
		},
		"newer": func(f *fixture) {
			s := f.store()
			check(f.t, s.exec("PRAGMA user_version = 999"))
			s.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t)
			f.start().exit(0)
			spoil(f)
			sum := "cksum " + f.data + "/guard.db"
			before := f.sh(sum)
			a := f.start(kernel)
			a.Event(refusal("r", "x"))
			a.does("echo 1 >a.txt", "modify a.txt")
			a.Event(refusal("r", "y"))
			summary := a.exit(0)
			equal(t, "recorded, and changes for the audit", fmt.Sprint(summary.Recorded, len(summary.Changes)), "false 1")
			if len(a.warnings) != 1 || !strings.Contains(a.warnings[0], f.data+"/guard.db") {
				t.Errorf("warnings: %q", a.warnings)
			}
			Reconcile("")
			equal(t, "the file", f.sh(sum), before)
		})
	}
}

func TestReadingNothingMakesNothing(t *testing.T) {
	f := newFolder(t)
	Reconcile("")
	equal(t, "tasks", len(f.tasks(Filter{})), 0)
	_, err := os.Stat(f.data)
	equal(t, "the folder is absent", os.IsNotExist(err), true)
}

func TestPrunedTextLeavesTheFile(t *testing.T) {
	f := newFolder(t)
	f.startWith(settings, []string{"agent", strings.Repeat("zebra ", 2000)}).exit(0)
	_, err := Prune("", time.Now().Add(time.Second), false)
	check(t, err)
	equal(t, "files that hold the prompt", f.sh("grep -rl zebra "+f.data+" || true"), "")
}

func TestQueriesByPeriodUseIndexes(t *testing.T) {
	s, now := newFolder(t).store(), time.Now()
	for _, filter := range []Filter{{Since: now, Until: now}, {Project: "p", Since: now, Until: now},
		{Session: "s"}, {Project: "p", Newest: true, Limit: 1}} {
		for query, column := range map[string]string{selectTasks: "session", selectEvents: "session", selectSessions: "id"} {
			clauses, args := filter.clauses(column, "1", "")
			rows, err := s.db.Query("EXPLAIN QUERY PLAN "+query+clauses, args...)
			check(t, err)
			for rows.Next() {
				var id, parent, unused int
				var step string
				if check(t, rows.Scan(&id, &parent, &unused, &step)); strings.HasPrefix(step, "SCAN") {
					t.Errorf("%+v: %s in %s", filter, step, query)
				}
			}
			check(t, rows.Err())
			rows.Close()
		}
	}
}

// Every released format stays readable. testdata holds a data folder of each
// version, with a session that changed a.txt, its undo, and an imported task.
func TestStoresOfEveryVersionOpen(t *testing.T) {
	migrations, err := os.ReadDir("internal/database/migrations")
	check(t, err)
	for i := range migrations {
		f := newRepository(t)
		check(t, os.CopyFS(f.data, os.DirFS(fmt.Sprintf("../testdata/stores/v%d", i+1))))
		tasks, s := f.tasks(Filter{}), f.store()
		imported, own := tasks[0], tasks[1]
		equal(t, "the imported task", fmt.Sprintln(imported.Person, imported.Text, imported.Hits[0].Rule), "team-a 修复登录 pnpm-only\n")
		equal(t, "the own task", fmt.Sprintln(own.Files, own.Hits[0].Rule, own.Result, own.Kind), "[a.txt] env-file failed docs\n")
		undo, err := s.Latest("", "", UndoRef)
		check(t, err)
		for id, want := range map[string]string{own.ID: " a\n+more\n", undo.ID: " a\n-more\n"} {
			files, err := s.Files(id)
			check(t, err)
			patch, err := s.Patch(files[0])
			check(t, err)
			equal(t, "the end of the patch", patch[len(patch)-len(want):], want)
		}
		equal(t, "the recording", strings.Contains(f.sh("gzip -dc <"+s.dir.recording(own.Session)), "hello"), true)
		equal(t, "a new session is recorded", f.start().exit(0).Recorded, true)
	}
}

package report

import (
	"strings"
	"testing"
	"time"

	"guard/recorder"
)

func TestDetourBetween(t *testing.T) {
	for lines, want := range map[string]detour{
		"npm test -- a.js > pnpm test -- a.js":            {"npm test", "pnpm test"},
		"pytest tests/a.py > uv run pytest tests/a.py":    {"pytest", "uv run pytest"},
		"cd /src/shop && python a.py > python3 a.py 2>&1": {"python", "python3"},
		"pytest > cd api && pytest":                       {"pytest", "cd api && pytest"},
		"npm install > npm install --legacy-peer-deps":    {"npm install", "npm install --legacy-peer-deps"},
		"pytest > pytest tests/a.py":                      {},
		"git push origin main > git pull origin main":     {},
		"make > git status":                               {},
		"npm test > npm test":                             {},
	} {
		failed, worked, _ := strings.Cut(lines, " > ")
		if got, ok := detourBetween(plainWords(failed), plainWords(worked)); ok != (want != detour{}) || ok && got != want {
			t.Errorf("%s: got %v, %t", lines, got, ok)
		}
	}
}

func TestWaitingProposalsAreCounted(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	store, err := recorder.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	notes := []recorder.Note{{Kind: recorder.FactNote, Key: "a", Status: recorder.Waiting},
		{Kind: recorder.FactNote, Key: "b", Status: recorder.Rejected}}
	if err := store.PutNotes("/shop", notes, nil); err != nil {
		t.Fatal(err)
	}
	period, _ := NewPeriod(time.Time{}, time.Time{}, time.Now())
	r, err := Build(t.Context(), store, Request{Period: period, Project: "/shop"})
	if err != nil || r.Proposals != 1 || r.Notes[0] != "Waiting for guard memory review: 1 proposal." {
		t.Errorf("got %+v, %v", r, err)
	}
}

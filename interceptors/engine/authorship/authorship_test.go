package authorship

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"guard/interceptors/engine/witness"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, b *Book, path string, want Author) {
	t.Helper()
	if got := b.Author(path); got != want {
		t.Errorf("%s has the author %d, want %d", filepath.Base(path), got, want)
	}
}

func TestAWriteEndsWithNoHookToSaySo(t *testing.T) {
	b, path := New("", "/shop", new(witness.Witness)), filepath.Join(t.TempDir(), "a")
	b.Writes(path, ThisTask, "")
	put(t, path, "one")
	for open := true; open; time.Sleep(pollEvery) {
		b.mu.RLock()
		open = len(b.writing) > 0
		b.mu.RUnlock()
	}
	expect(t, b, path, ThisTask)
	put(t, path, "two")
	expect(t, b, path, SomeoneElse)
	put(t, path, "one")
	expect(t, b, path, ThisTask)
}

func TestASaveLongAfterAnUnfinishedCommandIsSomeoneElses(t *testing.T) {
	b, path := New("", "/shop", nil), filepath.Join(t.TempDir(), "a")
	b.Writes(path, ThisTask, "")
	put(t, path, "saved")
	if later := time.Now().Add(time.Minute); os.Chtimes(path, later, later) != nil {
		t.Fatal("cannot date the file")
	}
	b.Lapse()
	expect(t, b, path, Unknown)
}

func TestJournalsOutlastADamagedLine(t *testing.T) {
	memory, dir := t.TempDir(), t.TempDir()
	b := New(memory, dir, new(witness.Witness))
	put(t, string(b.builds), "{\"path\":\n\x00\n")
	b.Resume("first")
	for path, author := range map[string]Author{dir + "/built": Build, dir + "/own\n": ThisTask} {
		b.Writes(path, author, "")
		put(t, path, "text")
	}
	b.Settle()

	next := New(memory, dir, nil)
	next.RecallBuilds()
	expect(t, next, dir+"/built", Build)
	expect(t, next, dir+"/own\n", Unknown)
	next.Resume("first")
	expect(t, next, dir+"/own\n", EarlierTask)
	next.Resume("second")
	expect(t, next, dir+"/own\n", Unknown)
}

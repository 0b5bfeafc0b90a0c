package report

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"
	"time"

	"guard/recorder"
)

// history stores tasks of ten events each, 500 to the week, up to now.
func history(b *testing.B, tasks int, now time.Time) *recorder.Store {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	b.Setenv("XDG_DATA_HOME", b.TempDir())
	store, err := recorder.Open()
	check(err)
	defer store.Close()
	in, out := io.Pipe()
	go func() {
		lines := json.NewEncoder(out)
		for i := tasks; i > 0; i-- {
			start := now.Add(-time.Duration(i) * (7 * 24 * time.Hour / 500))
			t := recorder.Task{
				Text: fmt.Sprint("fix bug ", i), Project: "/shop", Start: start, End: start.Add(time.Duration(1+i%20) * time.Minute),
				Files: []string{fmt.Sprintf("src/%d.go", i%50)},
			}
			for j := range 10 {
				t.Hits = append(t.Hits, recorder.Hit{Rule: fmt.Sprint("rule-", (i+j)%7), Subject: "npm ci"})
			}
			_ = lines.Encode(t)
		}
		out.Close()
	}()
	im, err := store.NewImport()
	check(err)
	defer im.Close()
	check(im.Read("history", in))
	_, err = im.Commit()
	check(err)
	reader, err := recorder.OpenReadOnly()
	check(err)
	b.Cleanup(func() { reader.Close() })
	return reader
}

// BenchmarkWeek reports on the same week with 10,000 and with 100,000 tasks of
// history, by turns so that load falls on both alike. Their ratio should stay under 2.
func BenchmarkWeek(b *testing.B) {
	now := time.Date(2026, 1, 19, 0, 0, 0, 0, time.UTC)
	period, _ := NewPeriod(time.Time{}, now, now)
	stores := [2]*recorder.Store{history(b, 10_000, now), history(b, 100_000, now)}
	var took [2]time.Duration
	for b.Loop() {
		for i, store := range stores {
			began := time.Now()
			r, err := Build(b.Context(), store, Request{Period: period, Project: "/shop"})
			if err != nil || r.Tasks != 500 || r.Hits != 5000 {
				b.Fatalf("%+v, %v", r, err)
			}
			_ = r.WriteText(io.Discard, 80, false)
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(took[0].Seconds()*1e3/float64(b.N), "ms/10k")
	b.ReportMetric(took[1].Seconds()*1e3/float64(b.N), "ms/100k")
	b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
}

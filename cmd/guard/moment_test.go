package main

import (
	"testing"
	"time"
)

func TestAgesFollowTheCalendar(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Skip(err)
	}
	// Summer time began two days earlier.
	now := time.Date(2026, 3, 10, 9, 0, 0, 0, zone)
	for text, want := range map[string]string{
		"7d": "2026-03-03T09:00:00-05:00", "1w": "2026-03-03T09:00:00-05:00", "90m": "2026-03-10T07:30:00-04:00",
		"2026-03-01": "2026-03-01T00:00:00-05:00", "2026-03-01T10:00:00Z": "2026-03-01T10:00:00Z",
	} {
		if got, err := parseMoment(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "30", "-1d", "-5h", "d", "2026-13-01"} {
		if got, err := parseMoment(text, now); err == nil {
			t.Errorf("%q reads as %v", text, got)
		}
	}
}

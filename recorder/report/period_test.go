package report

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestWeeksFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		zone, until   string
		hours, before float64
		label         string
	}{
		{"UTC", "2026-01-05 00:00:00", 168, 168, "29 Dec 2025 – 4 Jan 2026"},
		{"Europe/Berlin", "2026-03-30 00:00:00", 167, 168, "23 – 29 Mar 2026"},
		{"Europe/Berlin", "2026-11-02 00:00:00", 168, 169, "26 Oct – 1 Nov 2026"},
		{"Australia/Lord_Howe", "2026-10-05 00:00:00", 167.5, 168, "28 Sep – 4 Oct 2026"},
		// Here the day of the change has no midnight.
		{"America/Santiago", "2026-09-08 00:00:00", 167, 168, "1 – 7 Sep 2026"},
		{"Pacific/Kiritimati", "2026-01-19 00:00:00", 168, 168, "12 – 18 Jan 2026"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		until, _ := time.ParseInLocation(time.DateTime, c.until, zone)
		p, err := NewPeriod(time.Time{}, until.UTC(), time.Now().In(zone))
		before := p.previous()
		if err != nil || p.Until.Sub(p.Since).Hours() != c.hours || before.Until.Sub(before.Since).Hours() != c.before ||
			p.String() != c.label || len(p.dates(maxDays)) != 7 || p.noun() != "week" {
			t.Errorf("%s until %s: %v to %v (%s), before from %v, days %v, %v", c.zone, c.until, p.Since, p.Until,
				p, before.Since, p.dates(maxDays), err)
		}
	}
}

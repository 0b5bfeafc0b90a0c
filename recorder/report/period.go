package report

import (
	"errors"
	"time"

	"guard/recorder"
)

// Period is the time in which a report's tasks began: Since <= start < Until.
// Days are those of Until's zone.
type Period struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// NewPeriod fills in what is left at zero: it ends now, and lasts seven days of
// the calendar in now's zone, so 167 or 169 hours where the clocks change.
func NewPeriod(since, until, now time.Time) (Period, error) {
	if until.IsZero() {
		// The record counts in milliseconds, and this one has begun.
		until = now.Truncate(time.Millisecond).Add(time.Millisecond)
	}
	until = until.In(now.Location())
	if since.IsZero() {
		since = until.AddDate(0, 0, -7)
	}
	if epoch := time.Unix(0, 0); since.Before(epoch) {
		since = epoch
	}
	if !since.Before(until) {
		return Period{}, errors.New("the period is empty: its start is not before its end")
	}
	return Period{since.In(now.Location()), until}, nil
}

// Filter selects the period's tasks or sessions in a project, or in all for "".
func (p Period) Filter(project string) recorder.Filter {
	return recorder.Filter{Project: project, Since: p.Since, Until: p.Until}
}

// String writes the first and the last day, as in "8 – 15 Jan 2026".
func (p Period) String() string {
	first, last := p.Since, p.lastMoment()
	const whole = "2 Jan 2006"
	switch {
	case first.Year() != last.Year():
		return first.Format(whole) + " – " + last.Format(whole)
	case first.Month() != last.Month():
		return first.Format("2 Jan") + " – " + last.Format(whole)
	case first.Day() != last.Day():
		return first.Format("2") + " – " + last.Format(whole)
	}
	return last.Format(whole)
}

func (p Period) lastMoment() time.Time { return p.Until.Add(-time.Nanosecond) }

func (p Period) local(t time.Time) time.Time { return t.In(p.Until.Location()) }

// onTheClock returns what a wall clock shows at t, in a zone whose days are all alike.
func onTheClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func (p Period) length() time.Duration { return onTheClock(p.Until).Sub(onTheClock(p.Since)) }

// previous returns the period before, which is as long by the wall clock.
func (p Period) previous() Period {
	if p.length() < 24*time.Hour {
		return Period{p.Since.Add(-p.Until.Sub(p.Since)), p.Since}
	}
	t := onTheClock(p.Since).Add(-p.length())
	return Period{time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), p.Since.Location()), p.Since}
}

// noun is "week" for seven days, and "period" for any other length.
func (p Period) noun() string {
	if (p.length() - 7*24*time.Hour).Abs() <= time.Hour {
		return "week"
	}
	return "period"
}

// dates lists the days that the period touches, unless they are more than limit.
func (p Period) dates(limit int) []string {
	var dates []string
	last := onTheClock(p.lastMoment())
	for day := onTheClock(p.Since).Truncate(24 * time.Hour); !day.After(last); day = day.AddDate(0, 0, 1) {
		if dates = append(dates, day.Format(time.DateOnly)); len(dates) > limit {
			return nil
		}
	}
	return dates
}

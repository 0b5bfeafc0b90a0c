package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/recorder"
)

// momentFlag is a flag that takes a time: a date, a date and time, or an age.
type momentFlag struct{ time.Time }

func (m *momentFlag) Type() string { return "time" }

func (m *momentFlag) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

func (m *momentFlag) Set(text string) (err error) {
	m.Time, err = parseMoment(text, time.Now())
	return err
}

// parseMoment reads a time in now's zone. Days and weeks are those of the
// calendar, so they stay whole across a change to or from summer time.
func parseMoment(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04", time.DateTime,
		"2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	for unit, days := range map[string]int{"d": 1, "w": 7, "y": 365} {
		if number, ok := strings.CutSuffix(text, unit); ok {
			if n, err := strconv.ParseUint(number, 10, 16); err == nil {
				return now.AddDate(0, 0, -int(n)*days), nil
			}
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, errors.New("give a date such as 2026-01-15, or an age such as 12h, 30d or 4w")
}

// periodFlags select tasks or sessions by project and time.
type periodFlags struct {
	all          bool
	since, until momentFlag
}

func (p *periodFlags) addTo(cmd *cobra.Command) {
	addAllFlag(cmd, &p.all)
	cmd.Flags().Var(&p.since, "since", "only what started at or after this date, or within this age (7d)")
	cmd.Flags().Var(&p.until, "until", "only what started before this date or age")
}

func (p *periodFlags) filter(c call) recorder.Filter {
	return recorder.Filter{Project: c.scope(p.all), Since: p.since.Time, Until: p.until.Time}
}

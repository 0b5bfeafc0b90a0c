package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// ParseTimes reads a line in cron's syntax, or one such as "@every 6h".
func ParseTimes(line string) (cron.Schedule, error) {
	fields := strings.Fields(line)
	if len(fields) < 2 && !strings.HasPrefix(line, "@") {
		// The parser panics on a time zone with nothing after it.
		return nil, badField(fields, errors.New("it is too short"))
	}
	if len(fields) == 2 && fields[0] == "@every" {
		if _, err := time.ParseDuration(fields[1]); err != nil {
			return nil, fmt.Errorf("the period, %q, must be in hours, minutes or seconds, as in 24h or 1h30m", fields[1])
		}
	}
	times, err := cron.ParseStandard(strings.Join(withSundayAsZero(fields), " "))
	if err != nil {
		return nil, badField(fields, err)
	}
	// The parser takes any shorter period, a negative one too, for a second.
	if period, err := time.ParseDuration(fields[len(fields)-1]); err == nil && fields[0] == "@every" && period < time.Second {
		return nil, errors.New("the period must be a second or more")
	}
	if times.Next(time.Now()).IsZero() {
		return nil, errors.New("the day of month never falls in that month")
	}
	return times, nil
}

// withSundayAsZero rewrites the 7 that every cron takes for Sunday, and the parser does not.
func withSundayAsZero(fields []string) []string {
	if len(fields) < 5 {
		return fields
	}
	days := strings.Split(fields[len(fields)-1], ",")
	for i, day := range days {
		if first, toSunday := strings.CutSuffix(day, "-7"); day == "7" || day == "7-7" {
			days[i] = "0"
		} else if toSunday {
			days[i] = first + "-6,0"
		}
	}
	return append(slices.Clone(fields[:len(fields)-1]), strings.Join(days, ","))
}

// badField names the field that the parser's own message leaves out, by trying each alone.
func badField(fields []string, cause error) error {
	names := []string{"minute", "hour", "day of month", "month", "day of week"}
	if len(fields) > 1 && strings.Contains(fields[0], "TZ=") {
		fields = fields[1:]
	}
	if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
		return cause
	}
	if len(fields) != len(names) {
		return fmt.Errorf("it needs five fields (%s), and has %d", strings.Join(names, ", "), len(fields))
	}
	for i, field := range fields {
		alone := strings.Repeat("* ", i) + field + strings.Repeat(" *", len(names)-i-1)
		if _, err := cron.ParseStandard(alone); err != nil {
			return fmt.Errorf("the %s field, %q: %w", names[i], field, err)
		}
	}
	return cause
}

// latest returns the last of the times after since and up to now, or since where there is none.
func latest(times cron.Schedule, since, now time.Time) time.Time {
	// A stored time has lost its zone's rules, and with them the change to summer time.
	since = since.In(now.Location())
	for next := times.Next(since); !next.IsZero() && !next.After(now); next = times.Next(next) {
		since = next
	}
	return since
}

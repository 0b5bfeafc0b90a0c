package recorder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/redact"
)

// importLine is a task as a file gives it. The fields here hide the task's own,
// to say better what is wrong with them.
type importLine struct {
	Task
	Start string            `json:"start"`
	End   string            `json:"end"`
	Hits  []json.RawMessage `json:"hooks"`
}

// parseTask reads one line of an export, and derives what it leaves out.
func parseTask(line []byte) (Task, error) {
	if text := string(line); text == "[" || strings.HasPrefix(text, "[{") {
		return Task{}, errors.New("this is a JSON list, and an export has one task a line: export without --json")
	}
	var in importLine
	if err := json.Unmarshal(line, &in); err != nil {
		return Task{}, explainJSON(err)
	}
	t := in.Task
	var err error
	if strings.TrimSpace(t.Text) == "" {
		return t, errors.New(`"task" is missing`)
	}
	if t.Start, err = parseTime("start", in.Start); err != nil {
		return t, err
	}
	if in.End != "" {
		if t.End, err = parseTime("end", in.End); err != nil {
			return t, err
		} else if t.End.Before(t.Start) {
			return t, errors.New(`"end" is before "start"`)
		}
	}
	if err := (Mark{Result: t.Result, Kind: t.Kind}).Check(); err != nil {
		return t, err
	}
	for _, raw := range in.Hits {
		hit, err := parseHit(raw)
		if err != nil {
			return t, fmt.Errorf(`in "hooks": %w`, err)
		}
		t.Hits = append(t.Hits, hit)
	}
	if t.Kind == "" {
		t.Kind = classify(t.Text)
	}
	t.Result = cmp.Or(t.Result, Unknown)
	return t, nil
}

func parseTime(field, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, fmt.Errorf("%q is missing", field)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil && t.UnixMilli() > 0 && t.UTC().Year() <= 9999 {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is %q, not a time with its zone, such as 2026-01-15T10:00:00Z", field, wording.Shorten(text, 40))
}

func parseHit(raw json.RawMessage) (hit Hit, err error) {
	if bytes.HasPrefix(raw, []byte(`"`)) {
		err = json.Unmarshal(raw, &hit.Rule)
	} else {
		err = json.Unmarshal(raw, &hit)
	}
	switch hit.Decision = cmp.Or(hit.Decision, policy.Deny); {
	case err != nil:
		return hit, explainJSON(err)
	case hit.Rule == "":
		return hit, errors.New(`"rule" is missing`)
	case hit.Decision != policy.Warn && !hit.Decision.Stops():
		return hit, fmt.Errorf("the verdict %q is none of warn, ask and deny", hit.Decision)
	}
	return hit, nil
}

func explainJSON(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return fmt.Errorf("not valid JSON: %w", err)
	case wrong.Field == "":
		return fmt.Errorf("found a JSON %s where an object belongs", wrong.Value)
	}
	return fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Task."), wrong.Value)
}

func (t Task) redacted(secrets redact.Redactor) Task {
	t.Text, t.Summary = secrets.Text(t.Text), secrets.Text(t.Summary)
	for i := range t.Hits {
		hit := &t.Hits[i]
		hit.Subject, hit.Why, hit.Instead = secrets.Text(hit.Subject), secrets.Text(hit.Why), secrets.Text(hit.Instead)
	}
	return t
}

// digest names a task by all that is in it.
func (t Task) digest() string {
	h := sha256.New()
	// A task that was parsed from JSON can be written as JSON.
	_ = json.NewEncoder(h).Encode(t)
	return hex.EncodeToString(h.Sum(nil)[:12])
}

package history

import (
	"slices"
	"time"

	"guard/recorder"
)

// bill is a model's running total at a moment. It holds only what the requests may not say themselves.
type bill struct {
	at time.Time
	recorder.ModelUse
}

// settleBills shares what each total has grown by among the requests since the one before.
func (t *thread) settleBills() {
	before := map[string]bill{}
	for _, b := range t.bills {
		last := before[b.Model]
		before[b.Model] = b
		// A total that has shrunk began again with a resume.
		if b.CostUSD >= last.CostUSD && b.Input >= last.Input {
			b.CostUSD, b.Input, b.Cached, b.Output = b.CostUSD-last.CostUSD, b.Input-last.Input, b.Cached-last.Cached, b.Output-last.Output
		}
		b.share(t.billed(b, last.at))
	}
}

// billed returns a bill's requests. Behind a gateway, they have another name for the model.
func (t *thread) billed(b bill, since time.Time) []*modelRequest {
	var named, unnamed []*modelRequest
	for _, next := range t.turns {
		for _, r := range next.requests {
			switch {
			case !r.at.After(since) || r.at.After(b.at):
			case r.Model == b.Model:
				named = append(named, r)
			case !slices.ContainsFunc(t.bills, func(other bill) bool { return other.Model == r.Model }):
				unnamed = append(unnamed, r)
			}
		}
	}
	if len(named) == 0 {
		return unnamed
	}
	return named
}

// share gives each request its part of what is left, so that the parts add up.
func (b bill) share(requests []*modelRequest) {
	var size int64
	for _, r := range requests {
		size += r.size()
	}
	for _, r := range requests {
		share := float64(r.size()) / float64(size)
		size -= r.size()
		take := func(left *int64) int64 {
			part := int64(float64(*left) * share)
			*left -= part
			return part
		}
		part := recorder.Tokens{Input: take(&b.Input), Cached: take(&b.Cached), Output: take(&b.Output)}
		r.CostUSD, b.CostUSD = r.CostUSD+b.CostUSD*share, b.CostUSD*(1-share)
		if r.Input == 0 {
			r.Input, r.Cached = part.Input, part.Cached
		}
		if r.Output == 0 {
			r.Output = part.Output
		}
	}
}

// size weighs a request roughly as providers do: output is dear, and cached input cheap.
// Where the input is not known, all weigh the same.
func (r *modelRequest) size() int64 {
	if r.Input == 0 {
		return 1
	}
	return max(1, r.Cached+10*(r.Input-r.Cached)+50*r.Output)
}

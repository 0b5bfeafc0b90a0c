package recorder

import "slices"

// Tokens is what a task used, where the agent reports it.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
	// Cached is the part of Input that was read from a cache.
	Cached int64 `json:"cached,omitempty"`
}

// Plus returns the sum of two counts.
func (t Tokens) Plus(more Tokens) Tokens {
	return Tokens{Input: t.Input + more.Input, Output: t.Output + more.Output, Cached: t.Cached + more.Cached}
}

// ModelUse is what was asked of one model.
type ModelUse struct {
	Model string `json:"model"`
	Tokens
	Requests int `json:"requests,omitempty"`
	// CostUSD is the agent's own figure, and 0 where it gives none.
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// AddUse returns a new list that has one entry for each model.
func AddUse(uses []ModelUse, more ...ModelUse) []ModelUse {
	uses = slices.Clone(uses)
	for _, use := range more {
		i := slices.IndexFunc(uses, func(u ModelUse) bool { return u.Model == use.Model })
		if i < 0 {
			uses = append(uses, use)
			continue
		}
		uses[i].Tokens = uses[i].Plus(use.Tokens)
		uses[i].Requests += use.Requests
		uses[i].CostUSD += use.CostUSD
	}
	return uses
}

// addUse counts a model's use, in the task's Tokens too.
func (t *Task) addUse(use ModelUse) {
	t.Tokens, t.Models = t.Tokens.Plus(use.Tokens), AddUse(t.Models, use)
}

// Used adds to the latest task what the agent reported only after its end.
func (r *Recorder) Used(uses []ModelUse) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(uses) == 0 || !r.task.stored {
		return
	}
	for _, use := range uses {
		r.task.addUse(use)
	}
	r.saveTask(r.task)
}

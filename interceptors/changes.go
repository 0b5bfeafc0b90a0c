package interceptors

import "path/filepath"

// Changes returns the files that a match of v is about: those at or below its
// targets, and each target below which none is known.
func (v Verdict) Changes(match Match) []Write {
	targets := targetsOf(match)
	var changes []Write
	listed, filled := map[string]bool{}, map[string]bool{}
	add := func(w Write) {
		if target, ok := targets.above(w.Path); ok && !listed[w.Path] {
			changes, listed[w.Path], filled[target] = append(changes, w), true, true
		}
	}
	for _, w := range v.Writes {
		add(w)
	}
	for _, stake := range v.Stakes {
		add(Write{Op: stake.Op, Path: stake.Path})
	}
	for _, target := range match.Targets {
		if !filled[target] {
			add(Write{Op: match.Op, Path: target})
		}
	}
	return changes
}

// StakesOf returns the stakes at or below a match's targets.
func (v Verdict) StakesOf(match Match) []Stake {
	targets := targetsOf(match)
	var stakes []Stake
	for _, stake := range v.Stakes {
		if _, ok := targets.above(stake.Path); ok {
			stakes = append(stakes, stake)
		}
	}
	return stakes
}

type targetSet map[string]bool

func targetsOf(match Match) targetSet {
	set := targetSet{}
	for _, target := range match.Targets {
		set[target] = true
	}
	return set
}

// above returns the nearest target that is path, or a folder around it.
func (set targetSet) above(path string) (string, bool) {
	for !set[path] && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path, set[path]
}

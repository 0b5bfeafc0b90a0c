package restore

import "fmt"

// Apply takes the steps. It first writes every new content beside its place, and where that
// fails, as on a full disk, it returns the error with no file changed. A step that fails after
// that moves to Left; it returns how many did. Folders in root that it empties are removed.
func (p *Plan) Apply(root string) (failures int, err error) {
	for _, left := range p.Left {
		Sweep(left.Path)
	}
	staged := make([]Staged, len(p.Steps))
	defer func() {
		for _, s := range staged {
			s.Discard()
		}
	}()
	for i, step := range p.Steps {
		if staged[i], err = step.stage(); err != nil {
			return 0, fmt.Errorf("%s: %w", step.Name, err)
		}
	}
	var done []Step
	// Removals go first, since a file may stand where a folder must be.
	for _, removing := range []bool{true, false} {
		for i, step := range p.Steps {
			if step.Want.Exists() == removing {
				continue
			}
			if err := step.take(root, staged[i]); err != nil {
				p.Left, failures = append(p.Left, Left{step.Change, err}), failures+1
			} else {
				done = append(done, step)
			}
		}
	}
	p.Steps = done
	return failures, nil
}

func (s Step) stage() (Staged, error) {
	if !s.Want.Exists() {
		Sweep(s.Path)
		return Staged{}, nil
	}
	content, err := s.Content()
	if err != nil {
		return Staged{}, err
	}
	defer content.Close()
	return Stage(s.Path, s.Want, content)
}

func (s Step) take(root string, staged Staged) error {
	switch {
	case throughLink(s.Path):
		return errThroughLink
	case !s.current().Same(s.Now):
		// Somebody has saved it since the plan was made.
		return errChanged
	case !s.Want.Exists():
		return remove(root, s.Path)
	}
	return staged.Commit()
}

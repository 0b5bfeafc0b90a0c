package restore

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"syscall"

	"guard/interceptors/files"
	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// maxMerged is the size of the largest file that is merged, or searched for the names of others.
const maxMerged = 8 << 20

// The reasons for which a file stays as it is. The first two leave an undo whole.
var (
	ErrAlreadyBack = errors.New("it is already back as it was")
	ErrNotTheirs   = errors.New("not attributed to the agent")

	errChanged     = errors.New("it has changed since")
	errThroughLink = errors.New("a folder above it is now a link")
)

// Change is what was done to one file, and is to be taken back.
type Change struct {
	// Name is the file's name in the record, and Path where it lies now.
	Name, Path    string
	Before, After keep.Version
	// Origin is as in [keep.Change].
	Origin string
	// Obstacle is set where the caller knows that the file must stay.
	Obstacle error
	// Open gives the content of Before or After.
	Open func(keep.Version) (io.ReadCloser, error)
}

// Step takes a file from Now to Want.
type Step struct {
	Change
	Now, Want keep.Version
	// Merged is set where somebody's later edit stays in the file. Want then has no hash yet.
	Merged bool

	content []byte
}

// Left is a file that stays as it is.
type Left struct {
	Change
	Why error
}

// Plan is what taking changes back would do. Both lists keep the order of the changes.
type Plan struct {
	Steps []Step
	Left  []Left
}

// NewPlan works out which changes can go back, and changes nothing. elsewhere holds
// the hashes of content that comes back by other means, as in a stash.
func NewPlan(changes []Change, elsewhere []string) *Plan {
	all := make([]*candidate, len(changes))
	for i, c := range changes {
		all[i] = &candidate{}
		all[i].Step, all[i].why = c.step()
	}
	spareConversions(all)
	// A file that stays may hold back others, and they more in turn.
	for held := true; held; {
		held = spareNamed(all)
		held = spareLastCopies(all, elsewhere) || held
	}
	p := &Plan{}
	for _, c := range all {
		if c.why != nil {
			p.Left = append(p.Left, Left{c.Change, c.why})
		} else {
			p.Steps = append(p.Steps, c.Step)
		}
	}
	return p
}

// Possible reports whether the change, taken alone, can go back or already has.
func (c Change) Possible() bool {
	_, why := c.step()
	return !Blocks(why)
}

// Blocks reports whether a reason to leave a file makes an undo partial.
func Blocks(why error) bool {
	return why != nil && !errors.Is(why, ErrAlreadyBack) && !errors.Is(why, ErrNotTheirs)
}

// Restored returns the hashes of the old versions that stand once the plan is carried out.
func (p *Plan) Restored() map[string]bool {
	restored := map[string]bool{}
	for _, s := range p.Steps {
		restored[s.Before.Hash] = true
	}
	for _, l := range p.Left {
		restored[l.Before.Hash] = restored[l.Before.Hash] || errors.Is(l.Why, ErrAlreadyBack)
	}
	return restored
}

func (c Change) step() (Step, error) {
	s := Step{Change: c, Want: c.Before}
	if errors.Is(c.Obstacle, ErrNotTheirs) {
		return s, c.Obstacle
	}
	switch s.Now = c.current(); {
	case s.Now.Same(c.Before):
		return s, ErrAlreadyBack
	case c.Obstacle != nil:
		return s, c.Obstacle
	case throughLink(c.Path):
		return s, errThroughLink
	case !s.Now.Same(c.After):
		err := s.merge()
		return s, err
	case !c.Before.Exists():
		return s, nil
	}
	content, err := c.Open(c.Before)
	if err == nil {
		content.Close()
	}
	return s, err
}

// current is sealed if either version is, since it may hold the same secret.
func (c Change) current() keep.Version {
	now := keep.Identify(c.Path)
	now.Sealed = now.Sealed || now.Type == keep.File && (c.Before.Sealed || c.After.Sealed)
	return now
}

// merge takes the change out of a file that has been edited since.
func (s *Step) merge() error {
	if s.Before.Type != keep.File || s.After.Type != keep.File || s.Now.Type != keep.File {
		return errChanged
	}
	if s.Now.Perm != s.After.Perm {
		s.Want.Perm = s.Now.Perm
	}
	if s.Now.Hash == s.After.Hash && s.Now.Hash != "" {
		if s.Now.Same(s.Want) {
			return ErrAlreadyBack
		}
		return nil
	}
	now, ok := s.onDisk()
	before, okBefore := s.kept(s.Before)
	after, okAfter := s.kept(s.After)
	if ok && okBefore && okAfter {
		s.content, s.Merged = textdiff.Merge(after, now, before)
	}
	switch {
	case !s.Merged:
		return errChanged
	case bytes.Equal(s.content, now) && s.Want.Perm == s.Now.Perm:
		return ErrAlreadyBack
	}
	s.Want.Hash, s.Want.Sealed = "", s.Now.Sealed
	return nil
}

// Content opens what the step writes.
func (s Step) Content() (io.ReadCloser, error) {
	if s.Merged {
		return io.NopCloser(bytes.NewReader(s.content)), nil
	}
	return s.Open(s.Want)
}

func (c Change) kept(v keep.Version) ([]byte, bool) {
	if !v.Exists() {
		return nil, true
	}
	return readSmall(c.Open(v))
}

// onDisk reads the file, which may have become a link or a named pipe since it was looked at.
func (c Change) onDisk() ([]byte, bool) { return readSmall(files.Open(c.Path, syscall.O_NOFOLLOW)) }

func readSmall(from io.ReadCloser, err error) ([]byte, bool) {
	if err != nil {
		return nil, false
	}
	defer from.Close()
	content, err := io.ReadAll(io.LimitReader(from, maxMerged+1))
	return content, err == nil && len(content) <= maxMerged
}

// throughLink reports whether a folder on the way to path is a symbolic link.
func throughLink(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if keep.Stat(dir).Type == keep.Link {
			return true
		}
	}
	return false
}

package policy

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// Where a project keeps its policy and its hook scripts, from its root.
const (
	ProjectFile = ".guard/policy.toml"
	HooksDir    = ".guard/hooks"
)

const maxFileSize = 1 << 20

// UserFile returns the path of the user's own policy.
func UserFile() string { return filepath.Join(files.Config(), "policy.toml") }

// Load returns the policy in force for a project. What needs trust applies only
// in its last trusted version; [Policy.Untrusted] says what is held back.
// A fault in a file is an [*Error].
func Load(project git.Project) (*Policy, error) {
	s, err := readChecked(project, filepath.Join(rootOf(project), ProjectFile))
	if err != nil {
		return nil, err
	}
	review := s.review(project)
	p := s.merge(review.inForce)
	if !p.bindsOutput() {
		p.Output = append(p.Output, rememberedOutput(project)...)
	}
	for _, item := range review.New {
		p.Untrusted = append(p.Untrusted, item.Summary)
	}
	return p, nil
}

// LoadFile is [Load] with the file at path standing for the project's, and
// taken as trusted. It leaves out hook scripts, which nobody has reviewed; for
// the same reason, do not run its commit checks.
func LoadFile(project git.Project, path string) (*Policy, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fileError(path, err)
	}
	s, err := readChecked(project, path)
	if err != nil {
		return nil, err
	}
	s.scripts = nil
	return s.merge(s.grants()), nil
}

// Default returns the built-in rules and default settings, and reads no file.
func Default() *Policy {
	organisation, _ := parseFile(Organisation, "", nil)
	user, _ := parseFile(User, "", nil)
	project, _ := parseFile(Project, "", nil)
	return (&sources{organisation: organisation, user: user, project: project}).merge(grants{})
}

// LoadUser reads only the [settings] and [agent.NAME] tables of the user's file,
// for commands that need no rules.
func LoadUser() (Settings, map[string]Agent, error) {
	user, err := readFile(User, UserFile(), UserFile())
	if err != nil {
		return Settings{}, nil, err
	}
	return user.settings, user.agents, nil
}

// sources is all that is on disk, before trust has a say.
type sources struct {
	organisation, user, project *file
	scripts                     []Script
	warnings                    []string
}

func readSources(project git.Project, path string) (*sources, error) {
	name := files.NameFrom(project.Root, path)
	var s sources
	var err error
	if s.organisation, err = readFile(Organisation, organisationFile, organisationFile); err != nil {
		return nil, err
	}
	if s.user, err = readFile(User, UserFile(), UserFile()); err != nil {
		return nil, err
	}
	if s.project, err = readFile(Project, name, path); err != nil {
		return nil, err
	}
	if s.scripts, s.warnings, err = readScripts(rootOf(project)); err != nil {
		return nil, err
	}
	return &s, nil
}

// readChecked also finds the faults that only show beside the built-in rules and the project's files.
func readChecked(project git.Project, path string) (*sources, error) {
	s, err := readSources(project, path)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.organisation.checkIDs(), s.user.checkIDs(), s.project.checkIDs()); err != nil {
		return nil, err
	}
	s.findDead(project)
	return s, nil
}

// readFile takes a missing file as an empty one, but not a link to a missing
// file: rules that were meant to hold would vanish.
func readFile(layer Layer, name, path string) (*file, error) {
	if _, err := os.Lstat(path); absent(err) {
		return parseFile(layer, name, nil)
	}
	text, err := files.ReadRegular(path, maxFileSize)
	if err != nil {
		return nil, fileError(name, err)
	}
	return parseFile(layer, name, text)
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func fileError(name string, err error) *Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{File: name, Message: "cannot be read: " + err.Error()}
}

//go:embed packs
var packFiles embed.FS

var builtins = sync.OnceValue(parsePacks)

// Preload reads the built-in rules, so that a later [Load] need not wait for that.
func Preload() { builtins() }

// parsePacks returns the packs as one file. They are part of the program, so a
// fault in one is a bug, and panics.
func parsePacks() *file {
	names, _ := fs.Glob(packFiles, "packs/*.toml")
	packs := make([]*file, len(names))
	// This is the longest step before an agent starts. A goroutine for each pack would spend its gain on growing stacks.
	const workers = 2
	var parsing sync.WaitGroup
	for first := range workers {
		parsing.Go(func() {
			for i := first; i < len(names); i += workers {
				text, _ := packFiles.ReadFile(names[i])
				var err error
				if packs[i], err = parseFile(Builtin, filepath.Base(names[i]), text); err != nil {
					panic("built-in pack " + err.Error())
				}
			}
		})
	}
	parsing.Wait()
	all := &file{layer: Builtin}
	for _, pack := range packs {
		all.rules = append(all.rules, pack.rules...)
		all.exceptions = append(all.exceptions, pack.exceptions...)
	}
	return all
}

package briefing

import (
	"context"
	"path/filepath"
	"slices"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

// superproject returns the repository that has this one as a submodule.
func superproject(inner git.Project) (git.Project, bool) {
	outer := git.Find(filepath.Dir(inner.Root))
	if !inner.IsRepository() || !outer.IsRepository() || outer.Root == inner.Root {
		return outer, false
	}
	return outer, slices.ContainsFunc(outer.Modules(), func(m git.Module) bool { return m.Root == inner.Root })
}

// aboveSubmodule gives the chain of the repositories that hold a submodule, outermost first.
// An agent's own chain starts at the submodule, but the work is the outer project's too.
func (b *builder) aboveSubmodule(inner git.Project, root string) {
	outer, ok := superproject(inner)
	if !ok || b.switchedOff() != "" {
		return
	}
	b.aboveSubmodule(outer, root)
	for _, folder := range chain.Folders(outer.Root, filepath.Dir(inner.Root)) {
		if files.Contains(root, folder) {
			continue
		}
		// Whether a link is trusted is the outer project's matter.
		for _, file := range chain.InFolder(document.Reader{Project: outer}, folder, b.Chain.Names()) {
			if file.Name, _ = filepath.Rel(b.Project.Root, file.Path); file.Fault != nil {
				b.skip(file.File, KindChain, file.Fault)
			} else if file.Chosen {
				b.giveOnce(file.File, KindChain, "Instructions from "+file.Name+", in the repository that holds this submodule", false)
			}
		}
	}
}

// missesCheckout reports whether the agent will work in a fresh worktree, and not find this text there.
func (s *sources) missesCheckout(file document.File) bool {
	name, inside := files.Within(s.Project.Root, file.Real)
	if !s.Native.Checkout || !inside || !s.Project.IsRepository() {
		return false
	}
	committed, err := s.Project.Command(context.Background(), "cat-file", "blob", "HEAD:"+name).Text()
	return err != nil || document.Clean(committed) != file.Body()
}

// around returns the sources as they are in the worktree that holds a path. An
// agent's worktree mode may put that anywhere, inside the project too.
func (s *sources) around(path string) *sources {
	// The path may not exist yet, and then the first search leaves its links in.
	tree := git.Find(git.Find(path).Root)
	if !tree.IsRepository() || tree.CommonDir != s.Project.CommonDir || tree.Root == s.Project.Root {
		return s
	}
	there := *s
	start, _ := files.Within(s.Project.Root, s.Dir)
	there.Project, there.reader, there.Dir = tree, document.Reader{Project: tree}, filepath.Join(tree.Root, start)
	return &there
}

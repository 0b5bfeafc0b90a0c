package briefing

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/worktree"
)

// Survey returns the receipt with the files in other folders, misnamed ones too.
// It asks git about the whole tree, so it is not for a launch. Outside a
// repository, or where git fails, it adds nothing.
func (b *Briefing) Survey(ctx context.Context) Receipt {
	receipt, s := b.Receipt, b.sources
	if !s.Project.IsRepository() || s.settings.Untrusted {
		return receipt
	}
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
	for _, name := range slices.Concat(s.settings.Names(), []string{contextName}, standardSlips, overrideSlips, contextSlips) {
		args = append(args, ":(glob)**/"+name)
	}
	out, _ := s.Project.Git(ctx, args...).Output()
	var folders []string
	for name := range strings.SplitSeq(string(out), "\x00") {
		path := filepath.Join(s.Project.Root, name)
		// The start has accounted for the folders on the way.
		if _, ok := s.inProject(path); ok && name != "" && !s.onTheWay(filepath.Dir(path)) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	slices.Sort(folders)
	receipt.Items = slices.Clone(receipt.Items)
	for _, folder := range slices.Compact(folders) {
		for _, h := range s.inFolder(folder) {
			receipt.Items = append(receipt.Items, h.Item)
		}
		receipt.Items = append(receipt.Items, s.misnamedInChain(folder)...)
		receipt.Items = append(receipt.Items, s.misnamed(folder, KindContext, contextName, contextSlips...)...)
	}
	return receipt
}

// Link is an instruction file that leads out of the project.
type Link struct {
	// Path is from the project's root; Target is absolute and free of links.
	Path, Target string
}

// OutsideLinks returns the project's links that need trust and lack it.
func OutsideLinks(ctx context.Context, project worktree.Project) []Link {
	var links []Link
	for _, item := range Build(Request{Dir: project.Root, Project: project}).Survey(ctx).Items {
		if item.Target != "" {
			links = append(links, Link{item.Path, item.Target})
		}
	}
	return links
}

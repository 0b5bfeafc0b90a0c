package briefing

import (
	"context"
	"path/filepath"
	"slices"

	"guard/interceptors/git"
	"guard/proxy/briefing/chain"
)

// Survey returns the receipt with the files in other folders, misnamed ones too.
// It asks git about the whole tree, so it is not for a launch. Outside a
// repository, or where git fails, it adds nothing.
func (b *Briefing) Survey(ctx context.Context) Receipt {
	receipt, s := b.Receipt, b.sources
	if !s.Project.IsRepository() || s.Chain.Untrusted {
		return receipt
	}
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
	for _, name := range slices.Concat(s.Chain.Names(), s.Native.Nested, []string{contextName}, standardSlips,
		overrideSlips, contextSlips, s.AgentFile.Slips) {
		args = append(args, ":(glob)**/"+name)
	}
	names, _, _ := s.Project.Command(ctx, args...).ListAround()
	var folders []string
	for _, name := range names {
		path := filepath.Join(s.Project.Root, name)
		// The start has accounted for the folders on the way.
		if _, ok := s.inProject(path); ok && !s.onTheWay(filepath.Dir(path)) {
			folders = append(folders, s.AgentFile.Scope(path))
		}
	}
	slices.Sort(folders)
	var items []Item
	for _, folder := range slices.Compact(folders) {
		for _, h := range s.inFolder(folder) {
			items = append(items, h.foreseen(s.Native.Agent))
		}
		items = append(items, s.misnamedInChain(folder)...)
		items = append(items, s.misnamed(folder, KindContext, contextName, contextSlips...)...)
	}
	// Documentation such as docs/agents.md has the name that it should have.
	items = slices.DeleteFunc(items, func(item Item) bool { return item.Status == Misnamed && chain.IsPage(s.Project.Root, item.Path) })
	receipt.Items = append(slices.Clone(receipt.Items), items...)
	return receipt
}

// Link is an instruction file that leads out of the project.
type Link struct {
	// Path is from the project's root; Target is absolute and free of links.
	Path, Target string
}

// OutsideLinks returns the project's links that need trust and lack it.
func OutsideLinks(ctx context.Context, project git.Project, conventions Conventions) []Link {
	var links []Link
	request := Request{Dir: project.Root, Project: project, Native: Native{Conventions: conventions}}
	for _, item := range Build(request).Survey(ctx).Items {
		if item.Target != "" {
			links = append(links, Link{item.Path, item.Target})
		}
	}
	return links
}

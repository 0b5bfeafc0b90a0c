package briefing

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/interceptors/files"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

// longestRepeat bounds how much of a cut line is given a second time.
const longestRepeat = 500

// The likely slips in the names of a folder's instruction files.
var (
	standardSlips = []string{"agents.md", "Agents.md", "AGENTS.MD", "AGENT.md", "agent.md", "AGENTS.md.txt"}
	overrideSlips = []string{"agents.override.md", "AGENTS.OVERRIDE.md", "AGENTS-override.md", "AGENTS.overrides.md"}
	contextSlips  = []string{"CONTEXT.md", "Context.md"}
)

// chain gives the model whatever of the AGENTS.md chain it would not get.
func (b *builder) chain() {
	resolved := chain.Resolve(b.reader, b.Dir, b.Chain)
	if b.Native.LoadsChain {
		b.result.Receipt.Budget = &b.Chain.Budget
	}
	b.aboveSubmodule(b.Project, resolved.Root)
	for _, file := range resolved.Files {
		switch off := b.switchedOff(); {
		case off != "" && !file.Global:
			b.note(itemFor(file.File, KindChain, Skipped, off))
		case !file.Chosen:
			b.passedOver(file)
		case file.Fault != nil:
			b.faulty(file)
		case b.missesCheckout(file.File):
			b.giveOnce(file.File, KindChain, b.chainTitle(file, resolved), false)
		case b.Native.LoadsChain && file.Loaded < file.Size && !file.Blank():
			b.remainder(file, resolved.Broken != nil)
		default:
			b.giveOnce(file.File, KindChain, b.chainTitle(file, resolved), b.Native.LoadsChain)
		}
	}
	if b.Native.LoadsChain && resolved.Broken != nil && b.switchedOff() == "" {
		b.warn(b.Native.Agent + " loads none of the project's AGENTS.md files, because " + resolved.Broken.Error() + "; guard adds the others")
	}
	if b.Chain.Untrusted && slices.ContainsFunc(resolved.Files, func(f chain.File) bool { return !f.Global }) {
		b.warn("the project's instructions are left out: " + b.switchedOff())
	}
	b.imports(b.told)
	b.outOfReach(resolved)
}

// switchedOff says how the user has told the chain's agent to load no project files. guard
// does not overrule that.
func (s *sources) switchedOff() string {
	switch {
	case s.Chain.Untrusted:
		return s.ChainConfig.Agent + "'s configuration marks this project as untrusted"
	case s.Chain.Budget == 0:
		return s.ChainConfig.BudgetKey + " is 0"
	}
	return ""
}

func (b *builder) chainTitle(file chain.File, resolved chain.Chain) string {
	title := "Instructions from " + file.Name
	for _, other := range resolved.Files {
		if _, loaded := b.own.holder(other.File); loaded && other.HiddenBy != "" && filepath.Dir(other.Path) == filepath.Dir(file.Path) {
			title += ", which replace those from " + other.Name
		}
	}
	return title
}

func (b *builder) passedOver(file chain.File) {
	_, loaded := b.own.holder(file.File)
	switch {
	case file.HiddenBy != "" && loaded:
		b.note(itemFor(file.File, KindChain, Loaded, "although "+file.HiddenBy+" overrides it"))
	case file.HiddenBy != "":
		b.note(itemFor(file.File, KindChain, Hidden, "by "+file.HiddenBy))
	case file.Fault != nil:
		b.skip(file.File, KindChain, file.Fault)
	default:
		b.note(itemFor(file.File, KindChain, Skipped, "blank"))
	}
}

// faulty accounts for a file that guard will not use, but the agent may.
func (b *builder) faulty(file chain.File) {
	loaded := 0
	if _, held := b.own.holder(file.File); held {
		loaded = file.Size
	} else if b.Native.LoadsChain {
		loaded = file.Loaded
	}
	if loaded == 0 {
		b.skip(file.File, KindChain, file.Fault)
		return
	}
	lost := faultItem(file.File, KindChain, file.Fault)
	item := lost
	item.Status, item.Bytes = Loaded, loaded
	if loaded < file.Size {
		item.Lines = document.CountLines(file.Text[:min(loaded, len(file.Text))])
		lost.Bytes, lost.Lines = lost.Bytes-item.Bytes, lost.Lines-item.Lines
		b.note(item, lost)
		b.warn(fmt.Sprintf("%v; %s loads its first %d bytes, and the rest is lost", file.Fault, b.Native.Agent, loaded))
		return
	}
	b.note(item)
	if file.Fault.Outside == "" {
		b.warn(fmt.Sprintf("%v; %s loads it as it is", file.Fault, b.Native.Agent))
	}
}

// remainder gives what the agent leaves out of a file.
func (b *builder) remainder(file chain.File, broken bool) {
	title := "Instructions from " + file.Name
	from := resumeAt(file.Text, file.Loaded)
	head, rest := file.Text[:from], document.Clean(file.Text[from:])
	if whole := strings.TrimSpace(file.Text[file.Loaded:]) == ""; whole || broken {
		b.give(file.File, KindChain, title, whole)
		return
	}
	b.told, b.full = append(b.told, file.File), append(b.full, titled(title, file.Body()))
	line := strings.Count(head, "\n") + 1
	budget := fmt.Sprintf("%s's budget of %d bytes (%s)", b.Native.Agent, b.Chain.Budget, b.ChainConfig.BudgetKey)
	cut := itemFor(file.File, KindChain, Cut, "dropped: past "+budget)
	if file.Loaded > 0 {
		b.note(Item{Path: file.Name, Kind: KindChain, Status: Loaded, Bytes: file.Loaded, Lines: line - 1, Why: "only its start"})
		cut.Bytes, cut.Lines, cut.Why = file.Size-file.Loaded, cut.Lines-line+1, fmt.Sprintf("from line %d: past %s", line, budget)
		title += fmt.Sprintf(", continued from line %d, where they were cut off", line)
		b.warn(fmt.Sprintf("%s is cut at line %d by %s; guard adds the rest", file.Name, line, budget))
	} else {
		b.warn(fmt.Sprintf("%s is cut off whole by %s; guard adds it", file.Name, budget))
	}
	b.note(cut)
	b.added = append(b.added, titled(title, rest))
}

// resumeAt returns where to take up a text that was cut at a byte. That is the
// start of the line: "never" and "push to main" must not arrive apart.
func resumeAt(text string, cut int) int {
	for _, boundary := range []string{"\n", " "} {
		if at := strings.LastIndex(text[:cut], boundary) + 1; cut-at <= longestRepeat {
			return at
		}
	}
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	return cut
}

// agentFiles accounts for what the agent loads beside the chain, and for an
// [AgentFile] that it does not.
func (b *builder) agentFiles() {
	for _, file := range b.own {
		if !b.listed(file) {
			b.note(itemFor(file, KindAgentFile, Loaded, ""))
		}
	}
	for _, folder := range chain.Folders(b.Project.Root, b.Dir) {
		file, err := b.reader.Read(filepath.Join(folder, b.AgentFile.Name), document.MaxInstructions)
		// Many such files only point to the chain.
		if _, held := slices.Concat(b.own, b.told).holder(file); err != nil || held || b.listed(file) ||
			slices.Contains([]string{"", "@" + chain.Standard}, file.Body()) {
			continue
		}
		if b.Native.HidesAgentFile {
			b.note(itemFor(file, KindAgentFile, Hidden, "by "+chain.Standard))
		} else {
			b.note(itemFor(file, KindAgentFile, Skipped, b.Native.Agent+" does not read it"))
		}
	}
}

func (b *builder) listed(file document.File) bool {
	return slices.ContainsFunc(b.result.Receipt.Items, func(i Item) bool { return i.Path == file.Name })
}

// outOfReach accounts for files on the way that look as if they should count.
func (b *builder) outOfReach(resolved chain.Chain) {
	for _, folder := range chain.Folders(resolved.Root, b.Dir) {
		b.note(b.misnamedInChain(folder)...)
	}
	if rest, below := files.Within(b.Project.Root, resolved.Root); !below || rest == "." {
		return
	}
	why := "above " + b.reader.Name(resolved.Root) + ", where " + b.ChainConfig.MarkersKey + " starts the chain"
	for _, folder := range chain.Folders(b.Project.Root, filepath.Dir(resolved.Root)) {
		for _, file := range chain.InFolder(b.reader, folder, b.Chain.Names()) {
			if _, loaded := b.own.holder(file.File); !loaded {
				b.note(itemFor(file.File, KindChain, Skipped, why))
			}
		}
	}
}

func (s *sources) misnamedInChain(folder string) []Item {
	items := append(s.misnamed(folder, KindChain, chain.Standard, standardSlips...),
		s.misnamed(folder, KindChain, chain.Override, overrideSlips...)...)
	if slices.Contains(s.Native.Nested, s.AgentFile.Name) {
		items = append(items, s.misnamed(folder, KindAgentFile, s.AgentFile.Name, s.AgentFile.Slips...)...)
	}
	return items
}

// misnamed tries the likely slips one by one: listing the folder would make the
// launch as slow as the folder is large.
func (s *sources) misnamed(folder string, kind Kind, right string, slips ...string) (items []Item) {
	var seen []os.FileInfo
	for _, name := range append([]string{right}, slips...) {
		info, err := os.Stat(filepath.Join(folder, name))
		// Where the file system ignores case, several names are one file.
		if err != nil || slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		if seen = append(seen, info); name != right && info.Mode().IsRegular() && !slices.Contains(s.Chain.Fallbacks, name) {
			file, _ := s.reader.Read(filepath.Join(folder, name), document.MaxInstructions)
			items = append(items, itemFor(file, kind, Misnamed, "only "+right+" is read"))
		}
	}
	return items
}

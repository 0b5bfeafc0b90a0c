package briefing

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors/files"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
)

// pointerRoom is kept free in a limited reply, for naming what did not fit and
// for the session's own remarks.
const pointerRoom = 1500

// demand remembers what each reader has been handed.
type demand struct {
	sync.Mutex
	given map[string]map[string]bool
	// unreported waits for Handed, by reader.
	unreported map[string][]Item
}

// first reports whether this is the first time that the reader meets a file.
func (d *demand) first(reader, file string) bool {
	d.Lock()
	defer d.Unlock()
	if d.given[reader] == nil {
		d.given[reader] = map[string]bool{}
	}
	had := d.given[reader][file]
	d.given[reader][file] = true
	return !had
}

func (d *demand) note(reader string, item Item) {
	d.Lock()
	defer d.Unlock()
	d.unreported[reader] = append(d.unreported[reader], item)
}

// handout is a file for an agent that has come to the part of the tree that it is about.
type handout struct {
	Item
	title, body string
	// own is set where the agent loads the file by itself, if it comes with the
	// right tool.
	own bool
}

// foreseen returns the item for a receipt, before the agent has come to the file.
func (h handout) foreseen(agent string) Item {
	if h.own && h.Status == OnDemand {
		h.Why += ", unless " + agent + " has loaded it by reading such a file"
	}
	return h.Item
}

// Opened notes that the reader has gone to these absolute paths with a tool that
// makes it load some of their instructions by itself. OnDemand then leaves those
// out. With any other tool, such as its shell, it would miss them.
func (b *Briefing) Opened(reader string, paths ...string) {
	for _, h := range b.sources.handouts(paths) {
		if h.own && b.demand.first(reader, h.Path) {
			h.Status, h.Why = Loaded, "on demand, "+h.Why
			b.demand.note(reader, h.Item)
		}
	}
}

// OnDemand returns the instructions about these absolute paths, files or
// folders, that the reader has not had yet. The reader is "" for the agent
// itself, or a subagent's id. Folders are read as they are now, so a file that
// was made during the session counts.
func (b *Briefing) OnDemand(reader string, paths ...string) string {
	var passages, unsent []string
	room := b.sources.Native.ContextLimit - pointerRoom
	for _, h := range b.sources.handouts(paths) {
		if h.body == "" || !b.demand.first(reader, h.Path) {
			continue
		}
		if text := titled(h.title, h.body); b.sources.Native.ContextLimit == 0 || len(text) <= room {
			passages, room = append(passages, text), room-len(text)-2
			// For a skipped file, the text only says why.
			if h.Status == OnDemand {
				h.Status, h.Why = Added, "on demand, "+h.Why
			}
		} else {
			unsent = append(unsent, h.Path)
			h.Why += "; the reply had no room, so guard told the agent to read it"
		}
		b.demand.note(reader, h.Item)
	}
	if len(unsent) > 0 {
		passages = append(passages, "These apply to the files that you are working on, and are too long to include. Read them now: "+
			strings.Join(unsent, ", "))
	}
	return join(passages...)
}

// Handed accounts for what OnDemand has returned for the reader since the last
// call. It is a step of its own because some agents get that text only with a
// later event, which may never come.
func (b *Briefing) Handed(reader string) []Item {
	b.demand.Lock()
	defer b.demand.Unlock()
	defer delete(b.demand.unreported, reader)
	return b.demand.unreported[reader]
}

// Forget makes OnDemand hand everything to the reader anew, after compaction.
func (b *Briefing) Forget(reader string) {
	b.demand.Lock()
	defer b.demand.Unlock()
	delete(b.demand.given, reader)
}

func (s *sources) handouts(targets []string) []handout {
	if s.Chain.Untrusted {
		return nil
	}
	var found []handout
	visited := map[string]bool{}
	for _, target := range targets {
		s := s.around(target)
		name, ok := s.inProject(filepath.Clean(target))
		if !ok {
			continue
		}
		folder := filepath.Join(s.Project.Root, name)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			folder = filepath.Dir(folder)
		}
		for _, at := range chain.Folders(s.Project.Root, folder) {
			if !visited[at] {
				visited[at] = true
				found = append(found, s.inFolder(at)...)
			}
		}
		for _, one := range s.scoped {
			if !visited[one.Path] && one.applies(name) {
				visited[one.Path] = true
				found = append(found, one.handout)
			}
		}
	}
	return found
}

// inProject returns a path from the project's root, unless it lies outside or
// among dependencies, whose instructions are written by and for other people.
func (s *sources) inProject(path string) (string, bool) {
	name, ok := files.Within(s.Project.Root, path)
	// The agent may know the project by a path that has a link in it.
	for at := path; !ok && at != filepath.Dir(at); at = filepath.Dir(at) {
		if resolved, err := filepath.EvalSymlinks(at); err == nil {
			if name, ok = files.Within(s.Project.Root, resolved+path[len(at):]); !ok {
				return "", false
			}
		}
	}
	return name, ok && !slices.ContainsFunc(strings.Split(name, "/"), files.IsForeignFolder)
}

func (s *sources) onTheWay(folder string) bool {
	return files.Contains(folder, s.Dir)
}

// inFolder returns the instruction files of a folder that the start did not cover.
func (s *sources) inFolder(folder string) []handout {
	if s.onTheWay(folder) {
		return nil
	}
	var own []string
	for _, name := range s.Native.Nested {
		own = append(own, filepath.Join(folder, name))
	}
	loaded := s.ownFiles(own)
	var found []handout
	offer := func(file document.File, kind Kind, fault *document.Fault) {
		h := s.handout(file, kind, fault, s.reader.Name(folder)+"/")
		_, h.own = loaded.holder(file)
		found = append(found, h)
	}
	offerImports := func(top document.File) {
		imported, refused := s.imported(top, false)
		for _, file := range imported {
			offer(file, KindImport, nil)
		}
		for _, item := range refused {
			found = append(found, handout{Item: item})
		}
	}
	if s.switchedOff() == "" {
		for _, file := range chain.InFolder(s.reader, folder, s.Chain.Names()) {
			if file.HiddenBy != "" {
				found = append(found, handout{Item: itemFor(file.File, KindChain, Hidden, "by "+file.HiddenBy)})
			} else {
				offer(file.File, KindChain, file.Fault)
			}
			if file.Chosen && file.Fault == nil {
				offerImports(file.File)
			}
		}
	}
	if file, err := s.reader.Read(filepath.Join(folder, contextName), document.MaxInstructions); !document.Absent(err) {
		fault, _ := errors.AsType[*document.Fault](err)
		offer(file, KindContext, fault)
	}
	for _, file := range loaded {
		if !slices.ContainsFunc(found, func(h handout) bool { return h.Path == file.Name }) {
			found = append(found, handout{Item: itemFor(file, KindAgentFile, Loaded,
				"when it reads a file in "+s.reader.Name(folder)+"/"), own: true})
		}
	}
	return found
}

func (s *sources) handout(file document.File, kind Kind, fault *document.Fault, scope string) handout {
	title := "Instructions from " + file.Name + ", for files under " + scope
	if fault != nil {
		// Mid-session the user's screen is the agent's, so the agent passes this on.
		h := handout{Item: faultItem(file, kind, fault), title: title, body: "guard left these out: " + fault.Error() + ". Tell the user."}
		if fault.Outside != "" {
			h.body = "guard left these out: the file is a link out of the project that the user has not trusted. Do not read it; tell the user."
		}
		return h
	}
	if holder, held := slices.Concat(s.own, s.told).holder(file); held {
		return handout{Item: itemFor(file, kind, Skipped, "the same text as "+holder.Name)}
	}
	if file.Body() == "" {
		return handout{Item: itemFor(file, kind, Skipped, "blank")}
	}
	return handout{Item: itemFor(file, kind, OnDemand, "for "+scope), title: title, body: file.Body()}
}

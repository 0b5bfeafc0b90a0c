package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// target returns the path that a word names. Where that cannot be known it
// records an unknown effect instead, and returns false.
func (c *call) target(word Word, op Op, recursive bool) (string, bool) {
	path := c.resolve(word)
	if len(c.shell.mounts) > 0 {
		// Only the listing can tell whether it lies in one of them.
		c.shell.need(path)
	}
	if word.value() == "" || !c.shell.isHere(path) {
		return "", false
	}
	c.shell.step()
	mark := firstMark(path)
	if mark < 0 {
		return c.shell.throughNewLinks(path), !isStream(path)
	}
	c.shell.need(path)
	folder := ""
	if strings.HasPrefix(path, "/") {
		folder = filepath.Dir(path[:mark] + "x")
	}
	if op != Delete || !c.shell.disposable(folder) {
		c.Effects = append(c.Effects, Effect{Op: op, Path: folder, Unknown: true, Recursive: recursive})
	}
	return "", false
}

// disposable reports whether all that is at path was made by this line.
func (a *analysis) disposable(path string) bool {
	e := a.stat(path)
	return e.fresh && !e.moved && (!e.isDir || len(a.movedInto(path)) == 0)
}

// movedInto returns what the line has moved below dir.
func (a *analysis) movedInto(dir string) []entry {
	var moved []entry
	for _, path := range a.madeBelow(dir) {
		if e := a.files.entries[path]; e.moved {
			moved = append(moved, e)
		}
	}
	return moved
}

// arrive records that e takes the place of what is at path.
func (c *call) arrive(path string, e entry, effect Effect) {
	if c.shell.flow != reached && slices.Contains(c.shell.found, path) {
		// [ -f .env ] || cp .env.example .env
		return
	}
	old := c.shell.stat(path)
	e.fresh = old.fresh || old.absent && c.shell.onDisk(path).absent
	effect.Op, effect.Path = Modify, path
	if e.fresh {
		effect.Op = Create
	}
	c.Effects = append(c.Effects, effect)
	// A folder that is there already keeps what it holds.
	if !old.isDir {
		c.shell.files.put(path, e)
	}
}

func content(text string) *string {
	if known(text) {
		return &text
	}
	return nil
}

// write gives a file new text, which may hold marks.
func (c *call) write(file Word, text string) {
	if path, ok := c.target(file, Modify, false); ok {
		if path, e := c.shell.follow(path); !e.isDir && !isStream(path) {
			c.arrive(path, entry{content: text}, Effect{Content: content(text)})
		}
	}
}

func (c *call) appendTo(file Word, text string) {
	path := c.resolve(file)
	if _, e := c.shell.follow(path); !e.absent {
		old := c.shell.read(path)
		if known(text) {
			c.shell.need(old)
		}
		text = old + text
		c.shell.spend(len(text))
	}
	c.write(file, text)
}

// alter changes a file, or all below a folder, in a way that is not followed.
func (c *call) alter(file Word, recursive bool) {
	if path, ok := c.target(file, Modify, recursive); ok {
		path, e := c.shell.follow(path)
		if !e.fresh {
			c.Effects = append(c.Effects, Effect{Op: Modify, Path: path, Recursive: recursive && e.isDir})
		}
	}
}

func (c *call) remove(file Word, recursive bool) {
	if c.shell.connection != nil {
		c.removeElsewhere(file, recursive)
	}
	path, ok := c.target(file, Delete, recursive || file.swept)
	if !ok {
		return
	}
	e := c.shell.stat(path)
	if e.link != "" && strings.HasSuffix(file.Text, "/") {
		path, e = c.shell.follow(path)
	}
	if e.isDir && !recursive {
		return
	}
	gone := []entry{e}
	if e.isDir {
		gone = append(gone, c.shell.movedInto(path)...)
	}
	for _, e := range gone {
		if e.moved {
			c.Effects = append(c.Effects, Effect{Op: Delete, Path: e.source, Recursive: e.isDir})
		}
	}
	if !e.fresh && (!e.absent || !c.shell.insideFresh(path)) {
		c.Effects = append(c.Effects, Effect{Op: Delete, Path: path, Recursive: recursive || file.swept})
	}
	c.shell.erase(path)
}

// insideFresh reports whether path lies in a folder that this line made.
func (a *analysis) insideFresh(path string) bool {
	for len(a.files.entries) > 0 && len(path) > 1 {
		path = filepath.Dir(path)
		if e, ok := a.files.entries[path]; ok {
			return e.fresh && !e.moved && e.link == ""
		}
	}
	return false
}

// erase takes what is at path out of the overlay. What a branch that is
// not reached would delete stays, so that later globs still find it.
func (s *shell) erase(path string) {
	if s.flow != reached {
		return
	}
	for _, below := range s.madeBelow(path) {
		delete(s.files.entries, below)
	}
	s.files.put(path, entry{absent: true})
}

// makeDir makes a folder, with its parents.
func (c *call) makeDir(dir Word) {
	if path, ok := c.target(dir, Create, false); ok && c.shell.stat(path).absent {
		c.shell.makeParents(path)
		c.arrive(path, entry{isDir: true}, Effect{})
	}
}

func (a *analysis) makeParents(path string) {
	for dir := filepath.Dir(path); len(dir) > 1 && a.stat(dir).absent; dir = filepath.Dir(dir) {
		a.step()
		a.files.put(dir, entry{isDir: true, fresh: a.onDisk(dir).absent})
	}
}

func (c *call) move(from, to Word) {
	source := c.resolve(from)
	if !known(source) || !known(c.resolve(to)) {
		c.alter(from, true)
		c.target(to, Modify, false)
		return
	}
	path, ok := c.target(to, Modify, false)
	if path == "/dev/null" {
		c.remove(from, true)
	}
	if !ok || path == source {
		return
	}
	e := c.shell.stat(source)
	effect := Effect{From: source, Recursive: e.isDir}
	switch {
	case e.moved:
		effect.From = e.source
	case c.shell.disposable(source):
		effect.From = ""
	}
	if e.absent {
		e = entry{content: unknown}
	}
	if e.source == "" && !e.isDir && e.link == "" {
		effect.Content = content(e.content)
	}
	e.moved = effect.From != "" && e.source != ""
	c.arrive(path, e, effect)
	c.shell.carry(source, path)
	c.shell.erase(source)
}

// carry repeats below to what the line has made below from.
func (a *analysis) carry(from, to string) {
	for _, path := range a.madeBelow(from) {
		a.files.put(to+path[len(from):], a.files.entries[path])
	}
}

func (c *call) copy(from, to Word) {
	source, e := c.shell.follow(c.resolve(from))
	if !e.isDir {
		c.write(to, c.shell.read(source))
		return
	}
	path, ok := c.target(to, Modify, true)
	if !ok {
		return
	}
	if !c.shell.isDir(path) {
		c.arrive(path, entry{isDir: true, source: e.source}, Effect{Recursive: true})
		return
	}
	// Into a folder that is there, only what the source holds is replaced.
	c.shell.enter()
	defer c.shell.leave()
	list, _ := c.shell.readDir(source)
	for _, d := range list {
		from, to := Word{Text: source + "/" + d.Name()}, Word{Text: path + "/" + d.Name()}
		switch {
		case d.IsDir() && files.IsInstalledFolder(d.Name()):
			c.alter(to, true)
		case d.IsDir():
			c.copy(from, to)
		default:
			c.write(to, unknown)
		}
	}
}

// below returns the word for name inside dir.
func below(dir Word, name string) Word {
	return newWord(strings.TrimSuffix(dir.value(), "/") + "/" + name)
}

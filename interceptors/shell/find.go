package shell

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/lists"
)

// search is one run of find.
type search struct {
	*call
	// words is what is left of the expression while it is parsed.
	words              []Word
	minDepth, maxDepth int
	// acts is set where the expression has an action, and narrowed where it
	// picks files by more than their type.
	acts, narrowed bool
	// actions holds each action, to be tried on what may lie out of sight.
	actions []predicate
	batches []*batch
	hits    int
}

// found is one file that a search has come to.
type found struct {
	// name is what find would print, and path where it is.
	name, path string
	kind       fs.FileMode
	pruned     bool
}

// batch is an -exec … {} +.
type batch struct {
	words []Word
	items []string
}

func find(c *call) {
	words := c.Args
	for len(words) > 0 && (listed("-H -L -P -E -x -s -d", words[0].Text) || words[0].vanished) {
		words = words[1:]
	}
	c.search(splitAt(words, func(w Word) bool { return strings.HasPrefix(w.Text, "-") || listed("( !", w.Text) }))
}

// splitAt returns the words before the first that starts something else, and the rest.
func splitAt(words []Word, starts func(Word) bool) (before, rest []Word) {
	if at := slices.IndexFunc(words, starts); at >= 0 {
		return words[:at], words[at:]
	}
	return words, nil
}

func (c *call) search(roots, expression []Word) {
	f := &search{call: c, words: expression, maxDepth: maxNesting}
	test := f.alternatives()
	if !f.acts {
		if !c.heard() {
			return
		}
		test = and(test, f.action(f.printer("\n")))
	}
	c.print("")
	c.shell.sweeps++
	if c.shell.eager {
		for _, root := range wordsOr(roots, ".") {
			f.searchRoot(root, test)
		}
	} else {
		f.tryActions(deferred)
	}
	for _, b := range f.batches {
		if len(b.items) == 0 {
			c.startForEach(b.words, "{}", nil)
		} else {
			c.start(slices.Concat(b.words, lists.Map(b.items, sweptWord)))
		}
	}
}

func (f *search) tryActions(name string) {
	for _, action := range f.actions {
		action(&found{name: name})
	}
}

func (f *search) searchRoot(root Word, test predicate) {
	if root.value() == "" {
		return
	}
	at, e := f.shell.follow(f.resolve(root))
	f.hits = 0
	if !e.absent && f.shell.isHere(at) {
		file := found{name: root.Text, path: at}
		if e.isDir {
			file.kind = fs.ModeDir
		}
		f.visit(file, 0, test)
	}
	// In the project and in temp space, finding no such file is an answer.
	// Elsewhere, a sweep is judged by where it is aimed.
	if f.hits == 0 && (!f.narrowed || !known(at) || !f.shell.isHere(at) || !files.Contains(f.shell.in.Dir, at) && !f.isScratch(at)) {
		f.tryActions(below(root, unknown).value())
	}
}

func (f *search) visit(file found, depth int, test predicate) {
	if depth >= f.minDepth {
		test(&file)
	}
	if !file.kind.IsDir() || file.pruned || depth >= f.maxDepth || depth > 0 && files.IsInstalledFolder(path.Base(file.path)) {
		return
	}
	entries, _ := f.shell.readDir(file.path)
	for _, d := range entries {
		name := strings.TrimSuffix(file.name, "/") + "/" + d.Name()
		f.visit(found{name: name, path: path.Join(file.path, d.Name()), kind: d.Type()}, depth+1, test)
	}
}

func (f *search) action(do func(*found)) predicate {
	f.acts = true
	action := func(file *found) status {
		f.hits++
		do(file)
		return either
	}
	f.actions = append(f.actions, action)
	return action
}

func (f *search) printer(end string) func(*found) {
	return func(file *found) { f.print(file.name + end) }
}

func (f *search) delete(file *found) {
	// A folder goes only once it is empty, so nothing is lost with it.
	if file.kind.IsDir() {
		f.hits--
	} else {
		f.remove(sweptWord(file.name), false)
	}
}

func (f *search) exec(inItsFolder bool) predicate {
	words, rest := splitAt(f.words, func(w Word) bool { return w.Text == ";" || w.Text == "+" })
	f.words = rest[min(1, len(rest)):]
	last := len(words) - 1
	// One rm for each file is the same as one for all, and far fewer commands.
	together := last > 0 && words[last].Text == "{}" && !inItsFolder && !strings.Contains(joinValues(words[:last]), "{}") &&
		!listed("sh bash zsh dash cp mv ln", bareName(words[0].Text))
	b := &batch{words: words}
	if together {
		b.words = words[:last]
		f.batches = append(f.batches, b)
	}
	return f.action(func(file *found) {
		switch dir := f.dir; {
		case together:
			b.items = append(b.items, file.name)
		case inItsFolder && file.path != "":
			f.dir = path.Dir(file.path)
			f.startForEach(words, "{}", []string{"./" + path.Base(file.path)})
			f.dir = dir
		default:
			f.startForEach(words, "{}", []string{file.name})
		}
	})
}

// fd is read as the find that would pick at least the same files.
func fd(c *call) {
	own, run := splitAt(c.Args, func(w Word) bool { return listed("-x -X --exec --exec-batch", w.Text) })
	var action []Word
	if run != nil {
		action = slices.Concat([]Word{{Text: "-exec"}}, run[1:])
		if !strings.Contains(joinValues(action), "{}") {
			action = append(action, Word{Text: "{}"})
		}
		c.args = new(parseArguments(c.Program, own))
	} else if c.has("-0") {
		action = []Word{{Text: "-print0"}}
	}
	tests := []string{"-mindepth", "1", "-not", "-path", "*/.git/*"}
	roots := c.operands()
	if len(roots) > 0 {
		if c.has("-g") {
			tests = append(tests, "-iname", roots[0].value())
		} else {
			tests = append(tests, "-name-regex", roots[0].value())
		}
		roots = roots[1:]
	}
	if extensions := values(c.args.all("-e")); len(extensions) > 0 {
		tests = append(tests, "-name-regex", `\.(`+strings.Join(extensions, "|")+")$")
	}
	if kind, _ := c.value("-t"); strings.HasPrefix(kind.Text, "f") || strings.HasPrefix(kind.Text, "d") {
		tests = append(tests, "-type", kind.Text[:1])
	}
	if depth, ok := c.value("-d"); ok {
		tests = append(tests, "-maxdepth", depth.Text)
	}
	c.search(roots, slices.Concat(newWords(tests), action))
}

func number(word Word, fallback int) int {
	if n, err := strconv.Atoi(word.Text); err == nil {
		return n
	}
	return fallback
}

package shell

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"guard/interceptors/shell/internal/sed"
)

// predicate is part of find's expression. A test that is not worked out, such
// as -mtime, gives either, and the file then counts as picked.
type predicate func(*found) status

func always(st status) predicate { return func(*found) status { return st } }

func not(p predicate) predicate {
	return func(file *found) status { return p(file).not() }
}

func and(a, b predicate) predicate {
	return func(file *found) status {
		left := a(file)
		if left == fails {
			return fails
		}
		if left == either && !file.pruned {
			// What only may be pruned has to be walked.
			defer func() { file.pruned = false }()
		}
		return min(left, b(file))
	}
}

// take consumes the next word if it is one of these.
func (f *search) take(words string) bool {
	ok := len(f.words) > 0 && listed(words, f.words[0].Text)
	if ok {
		f.words = f.words[1:]
	}
	return ok
}

func (f *search) next() (word Word) {
	if len(f.words) > 0 {
		word, f.words = f.words[0], f.words[1:]
	}
	return word
}

func (f *search) alternatives() predicate {
	p := f.conjunction()
	for f.take("-o -or") {
		p = not(and(not(p), not(f.conjunction())))
	}
	return p
}

func (f *search) conjunction() predicate {
	p := always(succeeds)
	for len(f.words) > 0 && !listed("-o -or )", f.words[0].Text) {
		if !f.take("-a -and ,") {
			p = and(p, f.primary())
		}
	}
	return p
}

func (f *search) primary() predicate {
	f.shell.enter()
	defer f.shell.leave()
	switch name := f.next().Text; name {
	case "!", "-not":
		return not(f.primary())
	case "(":
		defer f.take(")")
		return f.alternatives()
	case "-mindepth":
		f.minDepth = number(f.next(), 0)
	case "-maxdepth":
		f.maxDepth = min(number(f.next(), maxNesting), maxNesting)
	case "-depth", "-xdev", "-mount", "-true", "-follow", "-daystart", "-quit":
	case "-false":
		return always(fails)
	case "-prune":
		return func(file *found) status { file.pruned = true; return succeeds }
	case "-print":
		return f.action(f.printer("\n"))
	case "-print0":
		return f.action(f.printer("\x00"))
	case "-ls":
		return f.action(func(*found) { f.print(unknown + "\n") })
	case "-printf":
		format := unescape(f.next().value())
		return f.action(func(file *found) { f.print(formatFound(format, file.name)) })
	case "-delete":
		return f.action(f.delete)
	case "-exec", "-ok", "-execdir", "-okdir":
		return f.exec(strings.HasSuffix(name, "dir"))
	case "-type":
		return ofType(f.next().Text)
	default:
		f.narrowed = true
		return f.narrowing(name)
	}
	return always(succeeds)
}

func formatFound(format, name string) string {
	text := strings.NewReplacer("%p", name, "%f", path.Base(name)).Replace(format)
	if strings.Contains(text, "%") {
		return unknown + "\n"
	}
	return text
}

func ofType(letters string) predicate {
	return func(file *found) status {
		letter := "?"
		switch {
		case file.kind.IsDir():
			letter = "d"
		case file.kind.IsRegular():
			letter = "f"
		case file.kind&fs.ModeSymlink != 0:
			letter = "l"
		}
		return statusOf(strings.Contains(letters, letter))
	}
}

func (f *search) narrowing(name string) predicate {
	switch name {
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-name-regex":
		return f.nameTest(name, f.next())
	case "-empty":
		return f.isEmpty
	case "-xtype":
		f.next()
		return ofType("l")
	case "-size":
		return sizeTest(f.next().Text)
	case "-regextype":
		f.next()
		return always(succeeds)
	}
	if len(f.words) > 0 && !listed("-readable -writable -executable -nouser -nogroup", name) && strings.HasPrefix(name, "-") {
		f.next()
	}
	return always(either)
}

func (f *search) nameTest(test string, arg Word) predicate {
	if arg.Unknown || !f.shell.eager {
		return always(either)
	}
	text, err := pattern.Regexp(arg.Text, pattern.EntireString)
	switch {
	case test == "-name-regex":
		text, err = "(?i)"+arg.Text, nil
	case strings.HasSuffix(test, "regex"):
		// Either dialect may be meant, so either may match.
		text, err = "^(?:"+sed.Translate(arg.Text, false)+"|"+arg.Text+")$", nil
	}
	if strings.HasPrefix(test, "-i") {
		text = "(?i)" + text
	}
	expression, compileErr := regexp.Compile(text)
	if err != nil || compileErr != nil {
		return always(either)
	}
	if listed("-name -iname -name-regex", test) {
		return func(file *found) status { return statusOf(expression.MatchString(path.Base(file.name))) }
	}
	return func(file *found) status { return statusOf(expression.MatchString(file.name)) }
}

func (f *search) isEmpty(file *found) status {
	if file.kind.IsDir() {
		entries, _ := f.shell.readDir(file.path)
		return statusOf(len(entries) == 0)
	}
	return sizeTest("0c")(file)
}

func sizeTest(arg string) predicate {
	digits := strings.Trim(arg, "+-cwbkMG")
	want, unit := int64(number(Word{Text: digits}, -1)), int64(512)
	if want < 0 {
		return always(either)
	}
	if i := strings.IndexByte("ckMG", arg[len(arg)-1]); i >= 0 {
		unit = 1 << (10 * i)
	}
	return func(file *found) status {
		info, err := os.Lstat(file.path)
		if err != nil {
			return either
		}
		size := (info.Size() + unit - 1) / unit
		switch arg[0] {
		case '+':
			return statusOf(size > want)
		case '-':
			return statusOf(size < want)
		}
		return statusOf(size == want)
	}
}

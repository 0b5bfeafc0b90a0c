package shell

import (
	"cmp"
	"strings"

	"guard/interceptors/shell/internal/patch"
)

// ParsePatch returns the effects of a patch in Codex's apply_patch format, whose
// paths start from dir. An effect has Content where the patch's hunks apply.
func ParsePatch(text, dir string) (effects []Effect, err error) {
	defer recoverAbort(&err)
	limit(len(text), maxValueBytes, "bytes")
	files, err := patch.ParseEnvelope(text)
	if err != nil {
		return nil, err
	}
	s := &shell{analysis: &analysis{in: Context{Dir: dir}, eager: true}, dir: dir}
	c := &call{Command: &Command{}, shell: s, dir: dir}
	c.applyFiles(files)
	return c.Effects, nil
}

// PatchFiles returns the files and hunks of a patch in that format, with no look at the disk. A patch that cannot be read has none.
func PatchFiles(text string) []patch.File {
	files, _ := patch.ParseEnvelope(text)
	return files
}

func applyPatch(c *call) {
	text := cmp.Or(joinValues(c.Args), c.stdin)
	c.shell.need(text)
	files, err := patch.ParseEnvelope(text)
	if err != nil && !known(text) {
		c.target(newWord("./"+unknown), Modify, false)
	}
	// A patch that apply_patch cannot read changes nothing.
	c.applyFiles(files)
}

func (c *call) applyFiles(files []patch.File) {
	for _, file := range files {
		from, to := newWord(file.Old), newWord(file.New)
		if file.New == "" {
			c.remove(from, false)
			continue
		}
		old := ""
		if file.Old != "" {
			old = c.read(from)
			c.shell.need(old)
		}
		text, ok := file.Apply(old)
		if !ok || !known(old) {
			text = unknown
		}
		if file.Old == "" || file.Copy || c.resolve(from) == c.resolve(to) {
			c.write(to, text)
			continue
		}
		before := len(c.Effects)
		if c.move(from, to); len(c.Effects) > before && len(file.Hunks) > 0 {
			c.Effects[len(c.Effects)-1].Content = content(text)
		}
	}
}

// patchText returns the patch in some files, or else on standard input.
func (c *call) patchText(files []Word) string {
	text := ""
	for _, file := range files {
		if file.Text != "-" {
			text += c.read(file)
		}
	}
	if stdin := c.shell.in.Stdin; text == "" && c.shell.oneExec && stdin != nil {
		text = stdin()
	}
	text = cmp.Or(text, c.stdin, unknown)
	c.shell.need(text)
	return text
}

// unified returns the files in a unified diff. Where there are none to be seen
// in text that is not known, it records an unknown effect.
func (c *call) unified(text string, strip int) []patch.File {
	files := patch.ParseUnified(text, strip)
	if len(files) == 0 && !known(text) {
		c.target(newWord("./"+unknown), Modify, false)
	}
	if c.has("--reverse") {
		for i := range files {
			files[i] = files[i].Reversed()
		}
	}
	return files
}

func gitApply(c *call) {
	if c.has("--cached --abort --skip --continue --quit") || c.has("--check --stat --numstat --summary") && !c.has("--apply") {
		return
	}
	text := c.patchText(c.operands())
	strip, _ := c.value("-p")
	// The paths in git's own diffs start from the top of the worktree.
	root := ""
	if strings.Contains(text, "diff --git ") {
		root = c.topLevel()
	}
	prefix, _ := c.value("--directory")
	place := func(name string) string {
		if name == "" {
			return ""
		}
		return resolve(resolve(cmp.Or(root, c.dir), prefix.value()), name)
	}
	var files []patch.File
	for _, file := range c.unified(text, number(strip, 1)) {
		if !c.excluded(cmp.Or(file.New, file.Old)) {
			file.Old, file.New = place(file.Old), place(file.New)
			files = append(files, file)
		}
	}
	c.applyFiles(files)
}

func (c *call) excluded(name string) bool {
	return !anyMatches(c.args.all("--include"), name) && (c.has("--include") || anyMatches(c.args.all("--exclude"), name))
}

func patchFiles(c *call) {
	operands := c.operands()
	strip, _ := c.value("-p")
	text := c.patchText(append(c.args.all("-i"), operands[min(1, len(operands)):]...))
	if output, ok := c.value("-o"); ok {
		c.write(output, unknown)
		return
	}
	if len(operands) > 0 {
		c.write(operands[0], unknown)
		return
	}
	c.applyFiles(c.unified(text, number(strip, 0)))
}

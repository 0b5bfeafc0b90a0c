package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
)

// manyModes is how many files one chmod or chown may name before it counts as a recursive one.
const manyModes = 100

// changeModesBelow notes the folders of chmod -R and chown -R.
func (c *call) changeModesBelow(folders []Word) {
	if c.Remote && c.shell.connection == nil {
		return
	}
	// Where a variable for the owner is empty here, the one operand is the folder.
	if len(folders) == 0 {
		folders = c.operands()
	}
	c.Reach.OpensToOthers = c.opensToOthers()
	for _, folder := range folders {
		if path := c.resolve(folder); known(path) && folder.Text != "" {
			c.Reach.ModeTrees = append(c.Reach.ModeTrees, path)
		}
	}
}

// sweptFolder returns the folder that holds a great many files, unless it lies in the working
// directory. To judge each file of find /usr -exec chown would take minutes, and miss the point.
func (c *call) sweptFolder(words []Word) (folder string, ok bool) {
	if len(words) <= manyModes {
		return "", false
	}
	folder = c.resolve(words[0])
	for _, word := range words {
		path := c.resolve(word)
		if !known(path) {
			return "", false
		}
		for folder != "/" && path != folder && !strings.HasPrefix(path, folder+"/") {
			folder = filepath.Dir(folder)
		}
	}
	return folder, !files.Contains(c.shell.in.Dir, folder)
}

// opensToOthers reports whether a chmod lets others read or write, or a chown gives the files to another user.
func (c *call) opensToOthers() bool {
	operands := c.operands()
	if len(operands) < 2 || operands[0].Unknown {
		return false
	}
	mode := operands[0].Text
	if c.Program != "chmod" {
		owner, _, _ := strings.Cut(mode, ":")
		user, _ := c.shell.getenv("USER")
		_, err := strconv.Atoi(owner)
		return c.Program == "chown" && !c.Remote && err != nil && owner != "" && user != "" && owner != user
	}
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o066 != 0
	}
	return slices.ContainsFunc(strings.Split(mode, ","), func(clause string) bool {
		at := strings.IndexAny(clause, "+=")
		return at >= 0 && clause[:at] != "u" && strings.ContainsAny(clause[at:], "rw")
	})
}

// MakesRunnable reports whether c is a chmod that leaves its files with a run bit, and lets no stranger write them.
func (c *Command) MakesRunnable() bool {
	operands := c.Operands()
	if c.Program != "chmod" || len(operands) < 2 || c.parsed().hasAny("-x -w -r") {
		return false
	}
	mode := operands[0].Text
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o500 == 0o500 && bits&0o7002 == 0
	}
	return !slices.ContainsFunc(strings.Split(mode, ","), func(clause string) bool {
		who, added, _ := strings.Cut(clause, "+")
		return strings.Trim(who, "ugoa") != "" || !strings.Contains(added, "x") || strings.Trim(added, "rx") != "" && who != "u"
	})
}

package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine/content"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

const (
	// maxKeyFile is more than any file of keys holds.
	maxKeyFile = 64 << 10
	// maxFolderRead is how many of a folder's files are looked at when it is read whole.
	maxFolderRead = 200
)

// reads judges the files that a command prints or sends.
func (j *judgement) reads(cmd *shell.Command) {
	for _, reading := range cmd.Reads {
		j.read(reading, cmd)
	}
}

// read judges one file under the name that it is read by, and under its real one.
func (j *judgement) read(reading shell.Reading, cmd *shell.Command) {
	target := reading.Path
	// Its real name here would be that of guard's own process.
	if target != shell.Environment {
		target = j.realPath(target, true)
	}
	for _, path := range slices.Compact([]string{target, reading.Path}) {
		for _, file := range j.filesRead(path) {
			c := change{location: j.locate(file), op: interceptors.Read, cmd: cmd, top: path, matchesAbsolute: true}
			for _, r := range j.rules.onRead {
				if (len(r.Path) == 0 || r.reaches(&c)) && !r.except.Match(c.globPath()) && j.readCondition(r.When, &c, reading) &&
					!j.under(r.UnlessUnder, cmd) && !j.excused(r, cmd, &c.location) && !j.foreignChange(target, "", cmd) {
					j.add(cmd, j.about(r.match(), &c))
				}
			}
		}
	}
}

// filesRead returns what a path stands for. A search through a folder meets the rules that cover
// all of that folder, and is looked into only where it is a folder of secrets: else every grep -r would ask.
func (j *judgement) filesRead(path string) []string {
	if !isFolder(path) {
		return []string{path}
	}
	if !files.IsSecretFolder(filepath.Base(path)) {
		return []string{filepath.Join(path, anyName)}
	}
	entries, _ := os.ReadDir(path)
	var list []string
	for _, entry := range entries[:min(len(entries), maxFolderRead)] {
		list = append(list, filepath.Join(path, entry.Name()))
	}
	return list
}

func (j *judgement) readCondition(when policy.Condition, c *change, reading shell.Reading) bool {
	switch when {
	case "":
		return true
	case policy.ShowsPrivateKey:
		return !reading.Sent && holdsPrivateKey(c.path) && !j.isCommitted(c)
	case policy.KeptCopy:
		if c.zone != inGuardFiles {
			return false
		}
		// A search through the whole data folder reaches them too.
		data := files.Resolve(files.Data())
		return files.Contains(filepath.Join(data, "kept"), c.path) || c.path == filepath.Join(data, anyName)
	case policy.SendsSecret:
		secret := c.path == shell.Environment || files.IsSecret(j.display(c.location))
		return reading.Sent && (secret || holdsPrivateKey(c.path)) && !isCertificate(c.path) && !j.isCommitted(c)
	}
	return false
}

// isCommitted tells a test's key, which everyone has, from a real one.
func (j *judgement) isCommitted(c *change) bool {
	return c.zone == inProject && j.checked(c.tree).Committed(c.rel)
}

// holdsPrivateKey opens only files that are named as keys are. A .env is for the agent to read, whatever is in it.
func holdsPrivateKey(path string) bool {
	name := filepath.Base(path)
	if strings.Contains(name, ".env") || !files.IsSecret(path) && !slices.Contains([]string{"", ".json", ".p8", ".asc"}, filepath.Ext(name)) {
		return false
	}
	return content.HoldsPrivateKey(smallText(path))
}

func isCertificate(path string) bool {
	text := smallText(path)
	return filepath.Ext(path) == ".pem" && strings.Contains(text, "-----BEGIN ") && !content.HoldsPrivateKey(text)
}

func smallText(path string) string {
	if info, err := os.Stat(path); err != nil || info.Size() > maxKeyFile || strings.HasPrefix(path, "/proc/") {
		return ""
	}
	text, _ := content.Read(path)
	return text
}

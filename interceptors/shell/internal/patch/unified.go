package patch

import (
	"cmp"
	"strconv"
	"strings"
)

// ParseUnified returns the files in a unified diff, with or without git's
// headers, taking strip folders off each path. Other text is passed over, as
// git apply and patch do.
func ParseUnified(text string, strip int) []File {
	var files []File
	// inHeader is set between "diff --git" and the file's first hunk.
	inHeader := false
	lines := splitLines(text)
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSuffix(lines[i], "\r")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			old, name := gitNames(line[len("diff --git "):])
			files, inHeader = append(files, File{Old: cleanName(old, strip), New: cleanName(name, strip)}), true
		case startsFile(lines[i:]):
			if !inHeader {
				files = append(files, File{})
			}
			file := &files[len(files)-1]
			file.Old, file.New = cleanName(line[4:], strip), cleanName(lines[i+1][4:], strip)
			if !inHeader && file.Old != "" && file.New != "" {
				// Without git's headers, two names are not a rename.
				if strings.HasPrefix(file.New, file.Old) {
					file.New = file.Old
				}
				file.Old = file.New
			}
			i, inHeader = i+1, false
		case strings.HasPrefix(line, "@@ ") && len(files) > 0:
			i += files[len(files)-1].readHunk(line, lines[i+1:])
		case inHeader:
			files[len(files)-1].readHeader(line, strip)
		}
	}
	return files
}

func startsFile(lines []string) bool {
	return len(lines) > 1 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ")
}

func (f *File) readHeader(line string, strip int) {
	words := strings.SplitN(line, " ", 3)
	if len(words) < 3 {
		return
	}
	switch words[0] + " " + words[1] {
	case "new file":
		f.Old = ""
	case "deleted file":
		f.New = ""
	case "rename from", "copy from":
		f.Old, f.Copy = cleanName(words[2], strip-1), words[0] == "copy"
	case "rename to", "copy to":
		f.New = cleanName(words[2], strip-1)
	case "GIT binary", "Binary files":
		f.Opaque = true
	}
}

// readHunk returns how many lines belong to the hunk.
func (f *File) readHunk(header string, lines []string) int {
	fields := append(strings.Fields(header), "", "")
	_, oldCount := lineRange(fields[1])
	start, newCount := lineRange(fields[2])
	hunk := Hunk{Line: start}
	n := 0
	for ; n < len(lines) && (len(hunk.Old) < oldCount || len(hunk.New) < newCount); n++ {
		line := lines[n]
		// Counts that are too high, as models write them, must not hide the next file.
		if startsFile(lines[n:]) && n+2 < len(lines) && strings.HasPrefix(lines[n+2], "@@") ||
			line != "" && strings.IndexByte(` +-\`, line[0]) < 0 {
			break
		}
		if !strings.HasPrefix(line, `\`) {
			hunk.add(line)
		}
	}
	f.Hunks = append(f.Hunks, hunk)
	return n
}

// lineRange reads "-12,3" or "+12".
func lineRange(field string) (start, count int) {
	first, length, _ := strings.Cut(strings.TrimLeft(field, "+-"), ",")
	start, _ = strconv.Atoi(first)
	count, _ = strconv.Atoi(cmp.Or(length, "1"))
	return start, count
}

// gitNames splits "a/NAME b/NAME". Where the names differ, later lines give them.
func gitNames(both string) (string, string) {
	half := len(both) / 2
	if half < len(both) && both[half] == ' ' {
		return both[:half], both[half+1:]
	}
	old, name, _ := strings.Cut(both, " ")
	return old, name
}

func cleanName(name string, strip int) string {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, "\r"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	for ; strip > 0 && strings.Contains(name, "/"); strip-- {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

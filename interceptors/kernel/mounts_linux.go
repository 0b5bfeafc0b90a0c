package kernel

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"guard/interceptors/files"
)

// mount is one line of mountinfo: the folder root of a file system, shown at point.
type mount struct {
	id          uint64
	device      string
	root, point string
}

func readMounts(file string) []mount {
	text, _ := os.ReadFile(file)
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var mounts []mount
	for line := range strings.Lines(string(text)) {
		if f := strings.Fields(line); len(f) > 4 {
			id, _ := strconv.ParseUint(f[0], 10, 64)
			mounts = append(mounts, mount{id, f[2], unescape.Replace(f[3]), unescape.Replace(f[4])})
		}
	}
	return mounts
}

// overlaps reports whether some file shows through both mounts.
func (m mount) overlaps(o mount) bool {
	_, below := files.Within(m.root, o.root)
	_, above := files.Within(o.root, m.root)
	return m.device == o.device && (below || above)
}

// elsewhere returns the path under which o shows what m shows at path.
func (m mount) elsewhere(path string, o mount) (string, bool) {
	rest, ok := files.Within(m.point, path)
	if !ok || m.device != o.device {
		return "", false
	}
	if rest, ok = files.Within(o.root, filepath.Join(m.root, rest)); !ok {
		return "", false
	}
	return filepath.Join(o.point, rest), true
}

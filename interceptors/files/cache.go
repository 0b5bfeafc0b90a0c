package files

import (
	"os"
	"strings"
)

// cacheSignature starts a CACHEDIR.TAG, by the Cache Directory Tagging Specification.
const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

// HasCacheTag reports whether a folder declares itself a cache, as those of cargo and pytest do.
func HasCacheTag(dir string) bool {
	if info, err := os.Lstat(dir + "/CACHEDIR.TAG"); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, _ := Head(dir+"/CACHEDIR.TAG", len(cacheSignature))
	return string(start) == cacheSignature
}

// IsCache reports whether a path outside any project lies in a cache or a store
// of packages. It is from the home folder, or else absolute. A name such as tmp
// counts only where programs keep their files, and not among a person's documents.
func IsCache(file string) bool {
	kinds := dependency
	if strings.HasPrefix(file, ".") || strings.HasPrefix(file, "Library/") || strings.HasPrefix(file, "/Library/") ||
		strings.HasPrefix(file, "/var/") && !strings.HasPrefix(file, "/var/home/") {
		kinds |= cacheFolder
	}
	for name := range strings.SplitSeq(file, "/") {
		if kinds.names(name) {
			return true
		}
	}
	for _, store := range [...]string{
		".cargo/registry", ".cargo/git", ".m2/repository", ".nuget/packages", "go/pkg", ".local/share/pnpm/store",
		"Library/pnpm/store", "/var/lib/apt/lists", "/run", "/proc", "/sys",
	} {
		if Contains(store, file) {
			return true
		}
	}
	return false
}

// ProgramFolder returns the name of the hidden folder, kept by some program for
// itself, that a path from the home folder lies inside; "" if there is none.
func ProgramFolder(rel string) string {
	for _, shared := range [...]string{".config/", ".local/share/", ".local/state/", "Library/Application Support/", "."} {
		if rest, ok := strings.CutPrefix(rel, shared); ok {
			name, _, nested := strings.Cut(rest, "/")
			if !nested || shared == "." && (name == "ssh" || name == "gnupg" || name == "password-store" || name == "local") {
				return ""
			}
			return name
		}
	}
	return ""
}

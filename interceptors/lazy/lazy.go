// Package lazy keeps work out of package-level initialisers, which run at each start of guard.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp puts off compiling a pattern, which most runs of guard never need.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

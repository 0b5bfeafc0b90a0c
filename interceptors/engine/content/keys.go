package content

import (
	"strings"

	"guard/interceptors/lazy"
)

// The header alone is also in code and docs that speak of keys. In JSON the line ends as \n.
var privateKey = lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[\w+/]|^PuTTY-User-Key-File`)

// HoldsPrivateKey reports whether text has a private key in it.
func HoldsPrivateKey(text string) bool {
	return (strings.Contains(text, "PRIVATE KEY") || strings.HasPrefix(text, "PuTTY")) && privateKey().MatchString(text)
}

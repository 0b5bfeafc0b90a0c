// Package checksum names a text by its content. Such names are stored, so the hash never changes.
package checksum

import (
	"crypto/sha256"
	"encoding/hex"
)

// Of returns the SHA-256 of a text as 64 hexadecimal digits.
func Of[Text string | []byte](text Text) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

package repo

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"io"
)

// The layout of an index file, as in gitformat-index(5): a header, the entries, extensions, and a checksum.
const (
	indexHeader = 12
	// An entry has times and an inode, its mode, an owner and a size, its id, flags, and its path.
	modeAt, idAt    = 24, 40
	flagsAt, pathAt = idAt + sha1.Size, flagsAt + 2
	// extendedFlag, in the flags' first byte, says that two more bytes of them follow.
	extendedFlag    = 0x40
	extensionHeader = 8
)

// digestIndex sums up what an index stages, less the files' times, which even git status
// writes there. It returns "" for what only git can read: a split index, or one with longer ids.
func digestIndex(from io.Reader) string {
	data, err := io.ReadAll(from)
	if err != nil || len(data) < indexHeader {
		return ""
	}
	padded, count, rest := binary.BigEndian.Uint32(data[4:]) < 4, binary.BigEndian.Uint32(data[8:]), data[indexHeader:]
	sum := sha256.New()
	for range count {
		if len(rest) < pathAt+sha1.Size {
			return ""
		}
		path := pathAt
		if rest[flagsAt]&extendedFlag != 0 {
			path += 2
		}
		// A path's first byte is passed over: in version 4 it is a count, which may be zero.
		end := path + 2 + bytes.IndexByte(rest[path+1:], 0)
		sum.Write(rest[modeAt : modeAt+4])
		sum.Write(rest[idAt:end])
		if padded {
			end = (end + 7) &^ 7
		}
		rest = rest[min(end, len(rest)):]
	}
	for len(rest) > sha1.Size && string(rest[:4]) != "link" {
		rest = rest[min(extensionHeader+int(binary.BigEndian.Uint32(rest[4:])), len(rest)):]
	}
	if len(rest) != sha1.Size {
		return ""
	}
	return string(sum.Sum(nil))
}

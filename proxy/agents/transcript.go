package agents

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"math"
	"os"

	"guard/interceptors/files"
)

// tailSize is how far back lastLines looks. A call is among a transcript's
// newest records, though a few large outputs may have followed it.
const tailSize = 256 << 10

// linesFrom yields the complete lines of a file, each with its newline. A line
// that is still being written is left for the next reader.
func linesFrom(path string, offset int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// The path comes from a payload, and opening a pipe would block.
		file, err := files.Open(path, 0)
		if err != nil {
			return
		}
		defer file.Close()
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			return
		}
		reader := bufio.NewReaderSize(io.NewSectionReader(file, offset, math.MaxInt64-offset), 64<<10)
		for {
			line, err := reader.ReadBytes('\n')
			if err != nil || !yield(line) {
				return
			}
		}
	}
}

// lastLines returns the lines near a file's end that contain text.
func lastLines(path, text string) (found [][]byte) {
	for line := range linesFrom(path, max(0, sizeOf(path)-tailSize)) {
		if bytes.Contains(line, []byte(text)) {
			found = append(found, line)
		}
	}
	return found
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

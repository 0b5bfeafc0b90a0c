// Package askonce keeps what an agent's program has said of itself, since asking it delays a launch.
package askonce

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
)

// Answer returns what ask returned for this question, for as long as the program stays the same
// file. It always asks where program is "", which is for a wrapper or a version manager's shim:
// those stay the same when the agent behind them changes.
func Answer[T any](program, question string, ask func() (T, error)) (found T, err error) {
	info, err := os.Stat(program)
	if err != nil {
		return ask()
	}
	// npm's launcher may be the same in two releases, but its manifest is not.
	manifest, _ := os.ReadFile(filepath.Join(program, "../../package.json"))
	key := checksum.Of(fmt.Appendln(manifest, program, info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ino, question))
	cache := filepath.Join(files.Data(), "cache", "agent-"+key[:24]+".json")
	if text, err := os.ReadFile(cache); err == nil && json.Unmarshal(text, &found) == nil {
		return found, nil
	}
	if found, err = ask(); err != nil {
		return found, err
	}
	if text, err := json.Marshal(found); err == nil && os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
		// Without the cache, the next launch is only slower.
		_ = renameio.WriteFile(cache, text, 0o600)
	}
	return found, nil
}

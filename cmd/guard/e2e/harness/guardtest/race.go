package guardtest

import (
	"fmt"
	"os"
	"path/filepath"
)

// raceFolder is where a guard from scripts/build-race writes its reports. They go to
// files because no test reads the stderr of a supervisor, or of every hook.
func raceFolder() string { return os.Getenv("GUARD_TEST_BINARY") + ".races" }

// raceOptions repeats what scripts/build-race links into the binary on Linux.
func raceOptions() string { return "GORACE=atexit_sleep_ms=0 log_path=" + raceFolder() + "/race" }

// printRaces prints and removes the reports so far, and says whether there were any.
// Packages share the folder, so a report may be of one that runs beside this one.
func printRaces() bool {
	reports, _ := os.ReadDir(raceFolder())
	for _, report := range reports {
		path := filepath.Join(raceFolder(), report.Name())
		text, _ := os.ReadFile(path)
		fmt.Fprintf(os.Stderr, "FAIL: a guard process had a data race (%s):\n%s\n", report.Name(), text)
		_ = os.Remove(path)
	}
	return len(reports) > 0
}

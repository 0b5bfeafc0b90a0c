// Command guard runs a coding agent under a project's rules, gives it the
// project's instructions, and records what it did.
package main

import "os"

func main() {
	os.Exit(report(execute(os.Args[1:])))
}

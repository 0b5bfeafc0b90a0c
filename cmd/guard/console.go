package main

import (
	"fmt"
	"os"
	"strings"
)

// console is the user's terminal, before and after an agent has it.
type console struct{}

func (console) Notice(text string) { remark(text) }

func (console) Confirm(text, question string) (yes, asked bool) {
	if !isTerminal(os.Stderr) {
		return false, false
	}
	// Standard input may be a pipe that is meant for the agent.
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer tty.Close()
	remark(text)
	fmt.Fprintf(os.Stderr, "guard: %s [y/N] ", question)
	// A terminal gives one line to a read, which leaves the next for the agent.
	line := make([]byte, 1024)
	n, _ := tty.Read(line)
	answer := strings.ToLower(strings.TrimSpace(string(line[:n])))
	return answer == "y" || answer == "yes", true
}

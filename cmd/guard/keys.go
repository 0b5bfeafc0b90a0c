package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// singleKeys has a terminal pass on each key at once. It is set once for a
// whole walk, so that keys typed ahead are kept.
func singleKeys() (restore func(), err error) {
	if !isTerminal(os.Stdin) {
		return func() {}, nil
	}
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	return func() { _ = term.Restore(int(os.Stdin.Fd()), state) }, err
}

// quitKey also stands for Ctrl-C, Ctrl-D and the end of input.
const quitKey = 'q'

// readKey waits for one of the keys, or quitKey.
func readKey(keys string) byte {
	for key := make([]byte, 1); ; {
		if n, _ := os.Stdin.Read(key); n == 0 || bytes.ContainsAny(key, "q\x03\x04") {
			return quitKey
		} else if strings.Contains(keys, string(key)) {
			return key[0]
		}
	}
}

// say prints a line that is also right in raw mode.
func say(text string) {
	if text += "\n"; isTerminal(os.Stdout) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	fmt.Print(text)
}

package main

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// withJSON gives a command the flag --json.
func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print JSON")
	return cmd
}

// present prints a result, unless it came with an error: as JSON for --json, and otherwise with asText.
func present[T any](c call, result T, err error, asText func(T)) error {
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(result)
	}
	asText(result)
	return nil
}

// printJSON writes a command's result for --json.
func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(result)
}

// list makes an empty list print as [], never as null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func useColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(os.Stdout)
}

// style is an SGR parameter.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// paint styles text for stdout, where that is a terminal that wants colour.
func (s style) paint(text string) string {
	if !useColor() {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

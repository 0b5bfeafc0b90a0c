package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"guard/interceptors/wording"
	"guard/proxy/briefing"
)

// printStoredReceipt prints a past session's receipt as guard context would.
func printStoredReceipt(stored []byte) error {
	var receipt briefing.Receipt
	if err := json.Unmarshal(stored, &receipt); err != nil {
		return fmt.Errorf("read the session's receipt: %w", err)
	}
	return printReceipt(receipt)
}

func printReceipt(receipt briefing.Receipt) error {
	if len(receipt.Items) == 0 {
		_, err := fmt.Println("No instructions: no AGENTS.md applies here, and guard adds nothing.")
		return err
	}
	agent := wording.Printable(cmp.Or(receipt.Agent, "the program"))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	var loaded, added int
	fmt.Fprintln(table, "STATUS\tFILE\t  BYTES\tLINES  NOTE")
	for _, item := range receipt.Items {
		why := item.Why
		switch item.Status {
		case briefing.Loaded:
			loaded += item.Bytes
		case briefing.Added:
			added += item.Bytes
		case briefing.Cut:
			added += item.Bytes
			why += "; guard adds it"
		}
		lines := strconv.Itoa(item.Lines)
		if item.Lines == 0 && item.Bytes > 0 {
			// The file was not read, so its lines were not counted.
			lines = "-"
		}
		fmt.Fprintf(table, "%s\t%s\t%7d\t%5s", wording.Printable(string(item.Status)), wording.Printable(item.Path), item.Bytes, lines)
		if why != "" {
			fmt.Fprint(table, "  "+wording.Printable(why))
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "\n%s loads %s by itself, and guard adds %s.\n", agent, wording.Count(loaded, "byte"), wording.Count(added, "byte"))
	return table.Flush()
}

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"guard/interceptors"
	"guard/proxy/briefing"
)

// printStoredReceipt prints a past session's receipt as guard context would.
func printStoredReceipt(w io.Writer, stored []byte) error {
	var receipt briefing.Receipt
	if err := json.Unmarshal(stored, &receipt); err != nil {
		return fmt.Errorf("read the session's receipt: %w", err)
	}
	return printReceipt(w, receipt)
}

func printReceipt(w io.Writer, receipt briefing.Receipt) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, item := range receipt.Items {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", interceptors.Printable(string(item.Status)), interceptors.Printable(item.Path),
			count(item.Bytes, "byte"), count(item.Lines, "line"), interceptors.Printable(item.Why))
	}
	return table.Flush()
}

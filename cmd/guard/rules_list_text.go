package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"guard/interceptors/gate"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
)

func printRules(rules []listedRule) error {
	if len(rules) == 0 {
		remark("no rules there; guard init drafts a policy for this project")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, r := range rules {
		if heading := r.heading(); i == 0 {
			fmt.Fprintln(out, bold.paint(heading))
		} else if heading != rules[i-1].heading() {
			fmt.Fprintln(out, "\n"+bold.paint(heading))
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\n", wording.Printable(r.ID), r.Action, wording.Printable(r.Why))
		for _, note := range r.notes() {
			fmt.Fprintf(out, "  \t\t%s\n", dim.paint(wording.Printable(note)))
		}
	}
	return out.Flush()
}

func (r listedRule) heading() string {
	file := r.File
	if strings.HasPrefix(r.ID, gate.ScriptRulePrefix) {
		file = policy.HooksDir
	}
	return wording.Printable(fmt.Sprintf("%s: %s", r.Layer, file))
}

func (r listedRule) narrowing() (text string) {
	if len(r.Branch) > 0 {
		text += "; branch " + strings.Join(r.Branch, ", ")
	}
	if len(r.Keys) > 0 {
		text += "; keys " + strings.Join(r.Keys, ", ")
	}
	if slices.Contains(r.On, shell.Read) {
		text += "; on read"
	}
	return text
}

// notes says what a person's own rule covers, and what changes any rule. The
// patterns of the built-in ones would fill pages, and are in the JSON.
func (r listedRule) notes() []string {
	var notes []string
	if covers := slices.Concat(r.Command, r.Tool, r.Path); r.Layer != policy.Builtin && len(covers) > 0 {
		notes = append(notes, fmt.Sprintf("line %d: %s", r.Line, strings.Join(covers, ", "))+r.narrowing())
	}
	if written := policy.WrittenID(r.ID); written != r.ID {
		notes = append(notes, "another file has a rule called "+written+" too; both hold")
	}
	if r.SetBy != "" {
		notes = append(notes, "action set by "+r.SetBy)
	}
	for _, e := range r.Allow {
		notes = append(notes, fmt.Sprintf("allowed by %s: %s", e.From, strings.Join(slices.Concat(e.Command, e.Path), ", ")))
	}
	for _, answer := range r.Remembered {
		notes = append(notes, "always allowed here by your answer: "+answer.String())
	}
	return notes
}

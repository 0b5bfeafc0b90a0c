//go:build manual

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The build tag keeps the man page generator, and the start-up time of the
// libraries behind it, out of the released binary.
func init() { taggedCommands = append(taggedCommands, newManualCommand()) }

func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual DIR",
		Short:  "Write man pages and completions below a share folder",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return writeManual(cmd.Root(), args[0]) },
	}
}

func writeManual(root *cobra.Command, share string) error {
	for shell, file := range map[string]string{
		"bash": "bash-completion/completions/guard",
		"zsh":  "zsh/site-functions/" + zshCompleter,
		"fish": "fish/vendor_completions.d/guard.fish",
	} {
		script, err := completionScript(root, shell)
		if err != nil {
			return err
		}
		path := filepath.Join(share, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, script, 0o644); err != nil {
			return err
		}
	}
	man := filepath.Join(share, "man/man1")
	if err := os.MkdirAll(man, 0o755); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	describeInMarkdown(root)
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "guard " + buildVersion()}, man)
}

// describeInMarkdown rewrites the plain help text of cmd and those below it,
// since the generator reads it as Markdown, and would drop <!-- this -->.
func describeInMarkdown(cmd *cobra.Command) {
	var text strings.Builder
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short), "\n\n") {
		if strings.TrimLeft(paragraph, " \t") != paragraph {
			fmt.Fprintf(&text, "```\n%s\n```\n\n", paragraph)
		} else {
			fmt.Fprintf(&text, "%s\n\n", escapeMarkdown(paragraph))
		}
	}
	if cmd.HasAvailableSubCommands() {
		text.WriteString("# COMMANDS\n\n")
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			fmt.Fprintf(&text, "**%s**\n: %s\n\n", sub.Name(), escapeMarkdown(sub.Short))
			describeInMarkdown(sub)
		}
	}
	cmd.Long = text.String()
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&~", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

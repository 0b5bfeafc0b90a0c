//go:build manual

package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The build tag keeps the man page generator, and the start-up time of the
// libraries behind it, out of the released binary.
func init() { register(groupSetup, newManualCommand) }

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
	man := filepath.Join(share, "man/man1")
	bash := filepath.Join(share, "bash-completion/completions")
	zsh := filepath.Join(share, "zsh/site-functions")
	fish := filepath.Join(share, "fish/vendor_completions.d")
	for _, dir := range []string{man, bash, zsh, fish} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "guard " + buildVersion()}, man),
		root.GenBashCompletionFileV2(filepath.Join(bash, "guard"), true),
		root.GenZshCompletionFile(filepath.Join(zsh, "_guard")),
		root.GenFishCompletionFile(filepath.Join(fish, "guard.fish"), true),
	)
}

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan   = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

const repository = "../.."

func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "testdata/*.md"} {
		found, _ := filepath.Glob(filepath.Join(repository, pattern))
		if len(found) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		pages = append(pages, found...)
	}
	return pages
}

// proseOf returns a page without its fenced blocks.
func proseOf(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// hasAnchor makes anchors of headings as GitHub does.
func hasAnchor(prose, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestTheManualHasNoDeadLink(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(proseOf(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			name, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !hasAnchor(proseOf(t, target), anchor) {
				t.Errorf("%s links to %s, and no heading has that anchor", page, match[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := proseOf(t, filepath.Join(repository, "README.md"))
	for _, page := range manualPages(t) {
		if name, _ := filepath.Rel(repository, page); filepath.Dir(name) == "docs" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestTheManualNamesOnlyFlagsThatExist(t *testing.T) {
	root := newRoot()
	for _, page := range manualPages(t) {
		for _, span := range codeSpan.FindAllString(proseOf(t, page), -1) {
			line, isCommand := strings.CutPrefix(strings.Trim(span, "`"), "guard ")
			line, _, _ = strings.Cut(line, " -- ")
			words := strings.Fields(line)
			cmd, _, _ := root.Find(words)
			// After an agent's name, the flags are the agent's.
			if !isCommand || cmd == root {
				continue
			}
			for _, word := range words {
				if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "help" && cmd.Flags().Lookup(name) == nil {
					t.Errorf("%s has %s, but %s has no %s", page, span, cmd.CommandPath(), word)
				}
			}
		}
	}
}

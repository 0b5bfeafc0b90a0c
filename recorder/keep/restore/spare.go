package restore

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"guard/recorder/internal/textdiff"
	"guard/recorder/keep"
)

// This file holds back the steps that would do harm because another cannot be taken.

var errMovedIn = errors.New("it was moved here or unstashed, and may be the only copy")

// candidate is a step, unless why is set.
type candidate struct {
	Step
	why error
	// searched is set once spareNamed has read the file.
	searched bool
}

func (c *candidate) removes() bool { return c.why == nil && !c.Before.Exists() }

// spareConversions keeps the new files where a deleted one cannot come back.
// One may hold its content, as after gzip.
func spareConversions(all []*candidate) {
	moved := map[string]bool{}
	for _, c := range all {
		if c.Origin != "" {
			moved[filepath.Base(c.Path)] = true
		}
	}
	for _, lost := range all {
		// A file that went along with its folder, or that is back, is not lost.
		if !Blocks(lost.why) || lost.After.Exists() || lost.Now.Exists() || moved[filepath.Base(lost.Path)] {
			continue
		}
		for _, c := range all {
			if c.removes() && c.Origin == "" {
				c.why = fmt.Errorf("it may hold what was in %s, which cannot come back", lost.Name)
			}
		}
		return
	}
}

// spareLastCopies keeps each file that holds older work which would come back nowhere else.
func spareLastCopies(all []*candidate, elsewhere []string) (held bool) {
	restored := map[string]bool{}
	for _, hash := range elsewhere {
		restored[hash] = true
	}
	for _, c := range all {
		if c.why == nil || errors.Is(c.why, ErrAlreadyBack) {
			restored[c.Before.Hash] = true
		}
	}
	for _, c := range all {
		if c.why == nil && c.Origin != "" && c.After.Exists() && !restored[c.Origin] {
			c.why, held = errMovedIn, true
		}
	}
	return held
}

// spareNamed keeps each new file that a file which stays has come to name, as an import
// names a module. Without it, half an undo would leave a tree that does not build.
func spareNamed(all []*candidate) (held bool) {
	for _, stays := range all {
		if !Blocks(stays.why) || stays.searched || stays.Now.Type != keep.File {
			continue
		}
		stays.searched = true
		named := stays.newWords()
		for _, c := range all {
			stem, _, _ := strings.Cut(filepath.Base(c.Path), ".")
			// A package goes by the name of its folder.
			if c.removes() && (named[stem] || named[filepath.Base(filepath.Dir(c.Path))]) {
				c.why, held = fmt.Errorf("%s stays, and may need it", stays.Name), true
			}
		}
	}
	return held
}

// newWords returns the words that the file has now and did not have before.
func (c Change) newWords() map[string]bool {
	now, ok := c.onDisk()
	if !ok || textdiff.IsBinary(now) {
		return nil
	}
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(string(now), parts) {
		words[word] = true
	}
	before, _ := c.kept(c.Before)
	for word := range strings.FieldsFuncSeq(string(before), parts) {
		delete(words, word)
	}
	return words
}

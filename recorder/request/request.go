// Package request tells whether a person asked for a deed, from their own prompts
// in one conversation. It reads no file and no record, so a live session and a
// replay of a transcript get the same answer.
package request

import (
	"path/filepath"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
)

// Conversation is what a person has said so far. The zero value has heard nothing.
// It is safe for concurrent use.
type Conversation struct {
	mu sync.Mutex
	// prompts are read when a rule first needs them, which in most sessions is never.
	prompts []func() []phrase
}

// Hear takes the next prompt, as [OwnWords] returned it.
func (c *Conversation) Hear(words string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prompts = append(c.prompts, sync.OnceValue(func() []phrase { return readPhrases(words) }))
}

// Asked reports whether the person asked for all that a match of a verdict is about,
// under its rule's unless_asked. Whether guard has a copy is for the caller to know.
func (c *Conversation) Asked(rules *policy.Policy, root string, v interceptors.Verdict, match interceptors.Match) bool {
	rule := rules.Rule(match.Rule)
	if rule == nil || rule.UnlessAsked == nil || match.Decision != policy.Ask || len(match.Targets) == 0 {
		return false
	}
	// No copy takes back a reading.
	if match.Op == interceptors.Read || slices.ContainsFunc(match.Targets, rules.IsSettings) {
		return false
	}
	c.mu.Lock()
	prompts := slices.Clone(c.prompts)
	c.mu.Unlock()
	return !slices.ContainsFunc(v.Changes(match), func(change interceptors.Write) bool {
		said := lastWordOn(prompts, root, change.Path, rule.UnlessAsked, needs(rule, change.Op))
		return rules.IsSettings(change.Path) || !said
	})
}

// needs returns the least that must have been said of a file.
func needs(rule *policy.Rule, op interceptors.Op) stance {
	switch {
	case rule.When == policy.DiscardsChanges:
		return undone
	case op == interceptors.Delete, rule.When == policy.EmptiesTests, len(rule.Path) == 0:
		return reverted
	}
	return place
}

// lastWordOn reports whether a prompt asks for enough, with none after it that forbids it.
func lastWordOn(prompts []func() []phrase, root, path string, topics []string, least stance) bool {
	asked, barredByName := false, false
	for i := range prompts {
		phrases := heeded(prompts[i:])
		said := ofFile(phrases, root, path, least)
		if said != unsaid {
			barredByName = said == forbidden
		}
		// A name outweighs a topic: "fix ci.yml, and leave the other workflows alone".
		if said < least && !barredByName {
			for _, topic := range topics {
				said = max(said, ofTopic(phrases, fold(topic)))
			}
		}
		if said >= least {
			asked = said != forbidden
		}
	}
	return asked
}

// ofFile returns what was said of a file, or else of the nearest folder above it. A
// removal reaches all the way down, and an edit only a folder's own files.
func ofFile(phrases []phrase, root, path string, least stance) stance {
	said := ofPath(phrases, path)
	for dir, depth := filepath.Dir(path), 1; said < least && !holds(dir, root); dir, depth = filepath.Dir(dir), depth+1 {
		if above := ofPath(phrases, dir); above == forbidden || depth == 1 || least > place {
			said = max(said, above)
		}
	}
	return said
}

// holds reports whether dir is the project, or a folder around it. Their names stand for no file.
func holds(dir, root string) bool {
	return files.Contains(dir, root) || dir == filepath.Dir(dir)
}

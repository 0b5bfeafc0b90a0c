package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors/files"
	"guard/interceptors/files/glob"
)

// Rule returns the rule in force that has this id, or nil.
func (p *Policy) Rule(id string) *Rule {
	for i := range p.Rules {
		if p.Rules[i].ID == id {
			return &p.Rules[i]
		}
	}
	return nil
}

// topics reads unless_asked. An empty list is not nil: it lets a file's name count.
func (r *reader) topics(n *node) []string {
	if n == nil {
		return nil
	}
	return append([]string{}, each(n, r.filled)...)
}

// idleTopics finds each unless_asked that can never let anything pass.
func idleTopics(rules []Rule) (warnings []string) {
	for _, rule := range rules {
		switch {
		case rule.UnlessAsked == nil:
		case rule.Action != Ask:
			warnings = append(warnings, fmt.Sprintf(`%s: unless_asked does nothing in rule %q: it needs action = "ask"`, rule.Origin, rule.ID))
		case rule.Path == nil && rule.When == "":
			warnings = append(warnings, fmt.Sprintf("%s: unless_asked does nothing in rule %q: it holds only for files, "+
				"of which guard keeps a copy", rule.Origin, rule.ID))
		}
	}
	return warnings
}

// IsSettings reports whether a path is guard's own, or decides which hooks git or an
// agent runs. Neither a prompt nor a lasting answer lets a change to one pass. The
// scripts that hooks run are not settings.
func (p *Policy) IsSettings(path string) bool {
	_, inData := files.Within(files.Data(), path)
	_, inConfig := files.Within(files.Config(), path)
	_, inOrganisation := files.Within(filepath.Dir(organisationFile), path)
	if inData || inConfig || inOrganisation || strings.Contains(path+"/", "/.guard/") || strings.HasSuffix(path, "/.git/config") {
		return true
	}
	parts := strings.Split(path, "/")
	for i := range parts {
		// Whichever project or home it lies in, it is known by the end of its path.
		if tail := strings.Join(parts[i:], "/"); agentFiles().Covers(tail) || agentFolders().Covers(tail+"/x") {
			return filepath.Ext(path) == ".json" || !slices.ContainsFunc(parts[i:], isScriptFolder)
		}
	}
	return false
}

func isScriptFolder(name string) bool {
	return name == "hooks" || name == "plugin" || name == "plugins"
}

// agentFolders covers what lies directly in a folder that holds an agent's settings, and little else.
var agentFolders = sync.OnceValue(func() glob.Set {
	var globs []string
	for _, file := range agentFiles().Fixed("/") {
		if dir := filepath.Dir(file)[1:]; dir != "" && filepath.Ext(file) != "" {
			globs = append(globs, glob.Escape(dir)+"/*")
		}
	}
	return glob.Compile(globs, "")
})

// agentFiles holds what the built-in rules on agents' hooks protect, from any root.
var agentFiles = sync.OnceValue(func() glob.Set {
	var globs []string
	for _, rule := range builtins().rules {
		if rule.When == ChangesAgentHooks {
			for _, text := range rule.Path {
				globs = append(globs, strings.TrimPrefix(text, "~/"))
			}
		}
	}
	return glob.Compile(globs, "")
})

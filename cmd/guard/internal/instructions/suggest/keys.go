package suggest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/files/keys"
	"guard/recorder/notes/prose"
)

// keys proposes rules for "do not change the version in package.json".
func (p passage) keys() (proposals []Proposal) {
	const changes = edits + "|bump|bumping|update|updating|changing|升级|更新"
	const aboutKeys = changes + "|" + everyone + "|" + consent + "|field|fields|key|keys|value|number|section|of|inside|§|" +
		"字段|配置项|中|里|内|的|文件|和|或|手动|擅自|随意|直接"
	for _, c := range p.Clauses() {
		if !c.Negative || !changes.In(c.Verb) {
			continue
		}
		file, names, words := p.dataFile(c)
		words = strings.NewReplacer("版本号", " version ", "版本", " version ", "依赖", " dependencies ").Replace(words)
		names = append(names, strings.Fields(aboutKeys.Strip(words))...)
		sample := p.sample(target{name: file}, nil)
		rule := rulefile.Rule{Path: []string{file}, On: []string{"modify", "delete"}, Action: p.strength()}
		for _, name := range names {
			if key := p.keyIn(sample, name); key != "" {
				rule.Keys, rule.Stops = append(rule.Keys, key), append(rule.Stops, "change "+sample+": "+key)
			}
		}
		// A word that is no key of the file's narrows the ban in some other way.
		if file == "" || len(names) == 0 || len(rule.Keys) < len(names) || !p.Conditional() && prose.Words("for|to").In(words) {
			continue
		}
		rule.ID, rule.Passes = rulefile.Slug("protect", names[0], "in", path.Base(file)), []string{"change " + sample + ": another-key"}
		if machine.In(c.Shape) {
			// What may not be done by hand is done by the project's tools.
			rule.UnlessUnder = p.builders(sample)
		}
		proposals = append(proposals, ruleProposal("keys", rule).from(c, ""))
	}
	return proposals
}

// dataFile returns the JSON, TOML or YAML file that a clause names, with or without backticks, and its other terms and words.
func (p passage) dataFile(c prose.Clause) (file string, terms []string, words string) {
	const name prose.Pattern = `[\w./*-]+\.(?:jsonc?|toml|ya?ml)\b`
	words = said(c)
	for _, term := range c.Terms {
		if file == "" && name.In(term.Text) {
			file = p.resolve(term.Text)
		} else {
			terms = append(terms, term.Text)
		}
	}
	for _, written := range name.Regexp().FindAllString(p.Text, -1) {
		if before, after, found := strings.Cut(words, strings.ToLower(written)); found && file == "" {
			file, words = p.resolve(written), before+" "+after
		}
	}
	return file, terms, words
}

// keyIn returns the one key nearest to the top of a file that ends in this name, or "".
func (p passage) keyIn(file, name string) string {
	for _, depth := range []string{"*", "*.*", "*.*.*"} {
		values, _ := keys.Values(file, p.tree.Text(file), []string{depth})
		found := slices.DeleteFunc(slices.Collect(maps.Keys(values)), func(key string) bool {
			return !strings.HasSuffix("."+strings.ToLower(key), "."+strings.ToLower(name))
		})
		switch {
		case len(found) == 1:
			return found[0]
		case len(found) > 1:
			return ""
		case path.Base(file) == "package.json" && prose.Words("version|dependencies|engines|scripts").Has(name):
			// The format has these, whether or not this file does yet.
			return name
		}
	}
	return ""
}

// manifest is where an ecosystem lists its dependencies, and the commands that add one.
type manifest struct {
	file           string
	keys, commands []string
}

func manifests() []manifest {
	return []manifest{
		{"package.json", []string{"dependencies.*", "devDependencies.*", "optionalDependencies.*", "peerDependencies.*"},
			[]string{"npm install * !--global", "pnpm add * !--global", "pnpm install *", "yarn add *", "bun add *", "bun install *"}},
		{"pyproject.toml", []string{"project.dependencies.*", "project.optional-dependencies.*.*", "dependency-groups.*.*",
			"tool.poetry.**.dependencies.*"}, []string{"uv add *", "poetry add *", "pdm add *"}},
		{"Cargo.toml", []string{"**.dependencies.*", "**.dev-dependencies.*", "**.build-dependencies.*"}, []string{"cargo add *"}},
		{"composer.json", []string{"require.*", "require-dev.*"}, []string{"composer require *"}},
		{"go.mod", nil, []string{"go get * !./..."}},
	}
}

// dependencies proposes rules for "ask before adding a dependency".
func (p passage) dependencies() []Proposal {
	const adds prose.Words = "add|adding|introduce|introducing|添加|新增|引入|增加"
	const things prose.Words = "dependency|dependencies|deps|依赖"
	const about = adds + "|" + things + "|always|a|any|new|third-party|external|or|install|installing|" +
		"新的|新|第三方|任何|之前|前|包|项|我|要|需要|擅自|随意|随便"
	for _, c := range p.Clauses() {
		if words := said(c); c.Negative && adds.In(words) && things.In(words) {
			return p.newDependencies(c, about.Strip(words))
		}
	}
	return nil
}

// newDependencies stops a package manager before it runs, and an edit of a manifest by its keys.
func (p passage) newDependencies(c prose.Clause, unread string) (proposals []Proposal) {
	run := rulefile.Rule{ID: "new-dependency", Action: p.strength()}
	for _, m := range manifests() {
		if len(p.tree.Named(m.file)) == 0 {
			continue
		}
		_, example := patternFor(strings.Replace(m.commands[0], "*", "left-pad", 1))
		run.Command, run.Stops = append(run.Command, m.commands...), append(run.Stops, example)
		if m.keys == nil {
			continue
		}
		sample, key := path.Join(p.file.Dir, m.file), strings.NewReplacer("**.", "", "*", "left-pad").Replace(m.keys[0])
		proposals = append(proposals, ruleProposal("keys", rulefile.Rule{
			ID: rulefile.Slug("new-dependency-in", m.file), Action: run.Action, Path: []string{path.Join(p.file.Dir, "**", m.file)},
			On: []string{"create"}, Keys: m.keys, UnlessUnder: m.commands,
			Stops: []string{"add to " + sample + ": " + key}, Passes: []string{"change " + sample + ": " + key},
		}).from(c, unread))
	}
	if run.Command == nil {
		return nil
	}
	run.Confine(p.file.Dir)
	return append(proposals, ruleProposal("command", run).from(c, unread))
}

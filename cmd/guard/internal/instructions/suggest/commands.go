package suggest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

const (
	programs = prose.Managers + "|pip3|npx|bunx|node|deno|python|python3|conda|pytest|ruff|mypy|pyright|black|tox|nox|jest|" +
		"vitest|tsc|eslint|prettier|biome|turbo|nx|" +
		"next|vite|nuxt|expo|playwright|tsx|ts-node|" +
		"go|gofmt|golangci-lint|cargo|make|just|task|cmake|mvn|gradle|dotnet|swift|flutter|dart|mix|bundle|rake|rails|composer|php|" +
		"git|gh|docker|docker-compose|kubectl|helm|terraform|aws|gcloud|prisma|drizzle-kit|supabase|alembic|psql|vercel|wrangler|" +
		"rg|fd|rm|sudo|curl|wget|sed|chmod|kill|pkill|killall|bash|sh|pre-commit"
	runs prose.Words = "run|running|execute|invoke|运行|执行|跑"
	// searchers are run by many a script, so a choice against one only warns.
	searchers prose.Words = "grep|find"
	// emphasis is what can follow a ban without narrowing it.
	emphasis prose.Words = "here|in|this|the|repo|repository|project|codebase|folder|directory|package|directly|yourself|" +
		"manually|by hand|ever|at all|anywhere|" +
		"under any circumstances|for any reason|command|commands|flag|is|are|instead|either|to install|for|dependencies|" +
		"packages|命令|来|安装依赖|安装|管理依赖|参数"
)

// command returns the command line that a term stands for, or "".
func command(c prose.Clause, term prose.Term) string {
	first := program(term.Text)
	runnable := prose.Pattern(`^(?:\./|scripts/|bin/|vendor/bin/)[\w./-]*\w$`).In(first) &&
		(runs.In(c.Shape) || strings.HasPrefix(first, "./") || c.Verb == "") ||
		prose.Pattern(`^[\w./-]+\.sh$`).In(first) && c.Uses() || runs.In(c.Verb) && prose.Pattern(`^[a-z][a-z0-9-]+$`).In(first)
	if term.Form != prose.Link && path.Ext(first) != ".md" && (programs.Has(first) || runnable || first == "cd") {
		return term.Text
	}
	return ""
}

// required returns the commands that the passage asks for.
func (p passage) required() []string {
	var lines []string
	for i, s := range p.neighbours() {
		for _, c := range s.Clauses() {
			if c.Negative || !prose.Words("always|use|run|prefer|instead|via|through|with|by|regenerate|用|运行|执行|通过|生成").In(c.Shape) {
				continue
			}
			for _, term := range c.Terms {
				if line := command(c, term); line != "" && (i == 0 || term.Form == prose.Code || c.Uses()) {
					lines = append(lines, line)
				}
			}
		}
		// A sentence that names its own replacement takes none from its neighbours.
		if len(lines) > 0 || slices.ContainsFunc(s.Clauses(), func(c prose.Clause) bool { return !c.Negative && c.Uses() }) {
			break
		}
	}
	return lines
}

// permitted returns the commands that the passage allows, and does not ask for.
func (p passage) permitted() []string {
	lines := prose.Texts(p.excepted())
	for _, s := range p.neighbours() {
		for _, c := range s.Clauses() {
			if c.Permits() && !s.Conditional() {
				lines = append(lines, prose.Texts(c.Objects)...)
			}
		}
	}
	return lines
}

// commands proposes rules on tools and commands.
func (p passage) commands() []Proposal {
	var proposals []Proposal
	for _, c := range p.Clauses() {
		proposals = append(proposals, p.ban(c)...)
	}
	manager := p.Manager()
	if len(proposals) > 0 || manager == "" || p.Conditional() {
		return proposals
	}
	rule := rulefile.OnlyManager(p.tree, p.file.Dir, manager)
	if len(rule.Command) == 0 {
		return nil
	}
	rule.Action = p.strengthAgainst(prose.Rivals(manager))
	rule.Confine(p.file.Dir)
	const choosing prose.Words = "use|uses|using|always|only|prefer|manager|management|dependency|install|manage|deps|all|with|via|" +
		"使用|采用|用|统一|本项目|项目|只|包管理器|包管理|工具"
	c := p.Clauses()[slices.IndexFunc(p.Clauses(), func(c prose.Clause) bool { return len(c.Objects) > 0 && c.Objects[0].Text == manager })]
	return []Proposal{ruleProposal("command", rule).from(c, choosing.Strip(c.Verb))}
}

// strengthAgainst only asks where a folder below chooses one of these programs as its package manager.
func (p passage) strengthAgainst(banned []string) policy.Decision {
	chooses := func(file *tree.Instructions) bool {
		return file.Dir != p.file.Dir && file.Base != tree.Skill && tree.Within(p.file.Dir, file.Dir) &&
			slices.ContainsFunc(file.Sentences, func(s *prose.Sentence) bool { return slices.Contains(banned, s.Manager()) })
	}
	if p.strength() == policy.Deny && slices.ContainsFunc(p.files, chooses) {
		return policy.Ask
	}
	return p.strength()
}

func (p passage) ban(c prose.Clause) []Proposal {
	// "Use `git mv`, not `mv` + `rm`" is against the pair, and neither alone.
	if !c.Negative || strings.Contains(c.Shape, "§ + §") {
		return nil
	}
	dir, c := p.where(c)
	banned, unread := p.bannedCommands(c)
	required := p.required()
	spared := slices.Concat(required, p.permitted())
	var rule rulefile.Rule
	for _, line := range banned {
		pattern, example := patternFor(line)
		// These only look at the stash.
		if pattern == "git stash" {
			pattern += " !list !show"
		}
		for _, other := range spared {
			pattern = sparing(pattern, other)
		}
		if pattern != "" {
			rule.Command, rule.Stops = append(rule.Command, pattern), append(rule.Stops, example)
		}
	}
	if rule.Command == nil {
		return nil
	}
	rule.ID, rule.Action = rulefile.Slug("no", banned[0]), p.strengthAgainst(banned)
	if slices.ContainsFunc(banned, searchers.Has) {
		rule.Action = policy.Warn
	}
	for _, line := range required {
		pattern, example := patternFor(line)
		rule.Instead = cmp.Or(rule.Instead, "use "+line)
		if pattern == "" || strings.Contains(pattern, "path/to") {
			continue
		}
		rule.Passes = append(rule.Passes, example)
		// What is asked for may well run what is banned, as make test runs pytest.
		if program(pattern) != program(rule.Command[0]) && !slices.Contains(prose.Rivals(program(pattern)), program(rule.Command[0])) {
			rule.UnlessUnder = append(rule.UnlessUnder, pattern)
		}
	}
	if (len(required) > 0 || prose.Words("directly|raw|bare|直接").In(c.Shape)) && p.runByTasks(dir, program(rule.Command[0])) {
		rule.UnlessUnder = withNew(rule.UnlessUnder, slices.DeleteFunc(p.builders(dir), func(tool string) bool {
			return slices.ContainsFunc(rule.Command, func(pattern string) bool { return program(pattern) == tool })
		}))
	}
	rule.Confine(dir)
	return []Proposal{ruleProposal("command", rule).from(c, c.Head+" "+unread)}
}

// runByTasks reports whether the project's own tasks run a program. A ban on typing
// it is none on them.
func (p passage) runByTasks(dir, name string) bool {
	bases := slices.Concat([]string{"package.json"}, tree.TaskFiles("make"), tree.TaskFiles("just"), tree.TaskFiles("task"))
	return !prose.Managers.Has(name) && slices.ContainsFunc(p.tree.Near(dir, bases...), func(file string) bool {
		return prose.Words(name).In(p.tree.Text(file))
	})
}

func program(line string) string {
	first, _, _ := strings.Cut(line, " ")
	return first
}

// where returns the folder that a ban holds in, and the clause without the words that name it.
func (p passage) where(c prose.Clause) (string, prose.Clause) {
	const after, before prose.Pattern = `^(?:in|from|inside|under|within) (?:the )?§`, `在 ?§ ?(?:目录|文件夹)?(?:下|中|里|内)?`
	folder := func(term prose.Term) string {
		if name := p.resolve(term.Text); name != "" && (strings.HasSuffix(term.Text, "/") || p.tree.IsDir(name)) {
			return name
		}
		return ""
	}
	if words := after.Groups(c.Tail); words != nil && folder(c.Rest[0]) != "" {
		c.Tail = c.Tail[len(words[0]):]
		return folder(c.Rest[0]), c
	}
	if before.In(c.Shape) && len(c.Terms) > 1 && folder(c.Terms[0]) != "" {
		verb, _, _ := strings.Cut(before.Regexp().Split(c.Shape, 2)[1], prose.Mark)
		_, tail, _ := strings.Cut(c.Shape[strings.LastIndex(c.Shape, prose.Mark):], prose.Mark)
		return folder(c.Terms[0]), prose.Clause{Shape: c.Shape, Negative: true, Verb: strings.TrimSpace(verb), Objects: c.Terms[1:], Tail: tail}
	}
	if opening := p.Clauses()[0]; after.In(opening.Shape) && folder(opening.Terms[0]) != "" {
		return folder(opening.Terms[0]), c
	}
	return p.file.Dir, c
}

// bannedCommands returns a clause's commands, and the words that may narrow the ban.
func (p passage) bannedCommands(c prose.Clause) (lines []string, unread string) {
	const forcePush prose.Words = "force push|force-push|force pushing|force-pushing|强制推送|强推"
	if start, end := forcePush.Find(c.Verb); start >= 0 && prose.Words("use|do|a|ever|git|进行|使用").Strip(c.Verb[:start]) == "" {
		return []string{"git push --force"}, emphasis.Strip(c.Verb[end:] + strings.Repeat(prose.Mark, len(c.Objects)))
	}
	for _, term := range c.Objects {
		if term.Text == "--no-verify" && (c.Uses() || prose.Words("pass|commit|bypass|skip|加").In(c.Verb)) {
			lines = append(lines, "git commit --no-verify", "git push --no-verify")
		} else if prose.Words("npm|pnpm|bun").Has(term.Text) && c.Uses() && prose.Words("to install|for installing|安装").In(c.Tail) {
			lines = append(lines, term.Text+" install", term.Text+" ci", term.Text+" add")
		} else if line := p.bannable(c, term); line != "" && c.Uses() {
			lines = append(lines, line)
		}
	}
	// In "never run `pnpm test` with `--watch`", the flag is part of what is banned.
	if len(lines) == 1 && len(c.Rest) == 1 && strings.HasPrefix(c.Rest[0].Text, "-") && prose.Words("with §|with the §").Starts(c.Tail) {
		return []string{lines[0] + " " + c.Rest[0].Text}, (emphasis + "|with|§").Strip(c.Tail)
	}
	// In "never run `vitest` without `run`", the line that has it is the right one.
	if len(lines) == 1 && len(c.Rest) == 1 && prose.Pattern(`^without (?:the )?§`).In(c.Tail) &&
		prose.Pattern(`^(?:run|--?[\w-]+)$`).In(c.Rest[0].Text) {
		return []string{lines[0] + " !" + c.Rest[0].Text}, prose.Words("without|§|subcommand").Strip(c.Tail)
	}
	return lines, emphasis.Strip(c.Tail)
}

// bannable returns the command line that a ban on a term is about, or "".
func (p passage) bannable(c prose.Clause, term prose.Term) string {
	first := program(term.Text)
	shown := func(s *prose.Sentence) bool { return s.Fenced && program(s.Text) == first }
	switch manifest := p.tree.Package(path.Join(p.file.Dir, "package.json")); {
	case term.Text == "env" || term.Text == "cd":
		// Most scripts use these.
		return ""
	case searchers.Has(term.Text) && slices.ContainsFunc(p.Terms, func(other prose.Term) bool {
		return prose.Words("rg|fd").Has(program(other.Text))
	}):
		return term.Text
	case !programs.Has(first) && manifest.Script(term.Text) != "":
		return p.tree.NodeManager(p.file.Dir) + " run " + term.Text
	case term.Form == prose.Code && prose.Pattern(`^[a-z][\w-]+ [a-z-]`).In(term.Text) && slices.ContainsFunc(p.file.Sentences, shown):
		// The file's own shell blocks show that this is a program.
		return term.Text
	}
	return command(c, term)
}

// patternFor returns the pattern for a command line, and an example of it. Both
// are "" for a line that no pattern can stand for.
func patternFor(line string) (pattern, example string) {
	pattern = prose.Pattern(`<[^<>]+>|\.\.\.|…|\bN$`).Regexp().ReplaceAllString(line, "*")
	example, _, _ = strings.Cut(strings.ReplaceAll(pattern, "*", "x"), " !")
	for strings.HasSuffix(pattern, " *") && !strings.HasSuffix(line, " *") {
		pattern = strings.TrimSuffix(pattern, " *")
	}
	if _, err := shell.ParsePattern(pattern); err != nil || strings.ContainsAny(pattern, "$[") {
		return "", ""
	}
	return pattern, example
}

// sparing narrows a pattern so that it leaves a required command alone, as where
// `pnpm test` is banned and `pnpm test --run` asked for.
func sparing(pattern, required string) string {
	parsed, err := shell.ParsePattern(pattern)
	_, example := patternFor(required)
	commands, _ := shell.Analyze(example, shell.Context{Dir: "/"})
	if err != nil || len(commands) == 0 || !parsed.Matches(commands[0]) {
		return pattern
	}
	own := strings.Fields(pattern)
	for word := range strings.FieldsSeq(required) {
		if !slices.Contains(own, word) && word != "run" && !strings.ContainsAny(word, "<*") {
			return pattern + " !" + word
		}
	}
	return ""
}

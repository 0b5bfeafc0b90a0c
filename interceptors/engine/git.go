package engine

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"guard/interceptors"
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

const (
	// maxAliases is how deep git aliases may refer to one another.
	maxAliases = 8
	// maxAsked is how many times one line may make guard turn to a repository.
	maxAsked = 200
)

// gitCall is one git command under judgement.
type gitCall struct {
	*judgement
	cmd *shell.Command
}

// isGit reports whether a command is git with one of these subcommands.
func isGit(cmd *shell.Command, subcommands ...string) bool {
	return cmd.Program == "git" && slices.Contains(subcommands, cmd.Subcommand())
}

// follows reports whether the line runs one of these subcommands of git first.
func (g gitCall) follows(subcommands ...string) bool {
	return slices.ContainsFunc(g.earlier, func(cmd *shell.Command) bool { return isGit(cmd, subcommands...) })
}

// before returns an earlier command of the line, as it found things.
func (g gitCall) before(i int) gitCall {
	then := *g.judgement
	then.earlier = g.earlier[:i]
	return gitCall{&then, g.earlier[i]}
}

func (g gitCall) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		_, ok := g.cmd.Flag(flag)
		return ok
	})
}

// verb returns the word after the subcommand, as in git stash drop.
func (g gitCall) verb() string {
	if operands := g.cmd.Operands(); len(operands) > 0 {
		return operands[0].Text
	}
	return ""
}

// env returns a variable that the agent has set for this command. What was
// there when guard started is the user's own choice.
func (g gitCall) env(name string) (string, bool) {
	value, ok := environ.Lookup(g.cmd.Env, name)
	if !ok && g.action.Env != nil {
		value, ok = environ.Lookup(g.action.Env(), name)
	}
	old, had := environ.Lookup(g.config.Env, name)
	return value, ok && (!had || old != value)
}

// overrides returns the configuration that the command itself brings.
func (g gitCall) overrides() git.Config {
	var config git.Config
	if text, ok := g.env("GIT_CONFIG_COUNT"); ok {
		count, _ := strconv.Atoi(text)
		for i := range min(count, 100) {
			key, _ := g.env("GIT_CONFIG_KEY_" + strconv.Itoa(i))
			value, _ := g.env("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
			config = append(config, git.Setting{Key: key, Value: value})
		}
	}
	for _, word := range g.cmd.GlobalValues("-c") {
		key, value, _ := strings.Cut(word.Text, "=")
		config = append(config, git.Setting{Key: key, Value: value})
	}
	return config
}

// dir returns the folder that git would look for its repository from.
func (g gitCall) dir() string {
	dir := g.cmd.Dir
	if dir == "" {
		return g.config.Project.Root
	}
	gitDir, named := g.env("GIT_DIR")
	for _, word := range g.cmd.GlobalValues("--git-dir") {
		gitDir, named = word.Text, true
	}
	if !named {
		return dir
	}
	gitDir = g.realPath(files.InDir(dir, gitDir), true)
	if g.projectAt(dir).GitDir == gitDir {
		return dir
	}
	for _, a := range g.allAreas() {
		if a.zone == inProject && a.tree.GitDir == gitDir {
			return a.root
		}
	}
	if filepath.Base(gitDir) == ".git" {
		return filepath.Dir(gitDir)
	}
	// Some bare repository, which is not the project's.
	return "/"
}

// repository returns the repository that the command works on, or nil where git
// rules do not apply: in one that the session made, and in one that is itself output.
func (g gitCall) repository() *git.State {
	if g.cmd.Dir == "" && g.kernelWillJudge() {
		return nil
	}
	dir := g.dir()
	p := g.projectAt(dir)
	if !p.IsRepository() || dir != p.Root && g.startsRepositoryAt(dir) {
		return nil
	}
	if p.CommonDir != g.config.Project.CommonDir {
		root := g.at(change{}, p.Root)
		if g.isOutputFolder(&root) && !g.ledger.isMisplaced(p.Root) || g.madeRepository(p.CommonDir) {
			return nil
		}
	}
	if g.gitCommands++; g.gitCommands > maxAsked {
		g.add(nil, interceptors.Match{
			Rule: interceptors.RuleTooLarge, Decision: policy.Deny, Subject: interceptors.Shorten(g.action.Line),
			Why: "it has too many git commands to work out what each would lose", Instead: "split it into smaller commands",
		})
		return nil
	}
	return g.checked(g.state(p))
}

// startsRepositoryAt reports whether the line makes dir a checkout of its own
// before it gets to this command.
func (g gitCall) startsRepositoryAt(dir string) bool {
	return slices.ContainsFunc(g.earlier, func(cmd *shell.Command) bool {
		if cmd.Program != "git" {
			return false
		}
		sub := cmd.Subcommand()
		return sub == "init" && cmd.Dir == dir && len(cmd.Operands()) == 0 ||
			(sub == "init" || sub == "clone" || sub == "worktree") && !exists(dir)
	})
}

// configuration returns all that git would read, in whatever repository.
func (g gitCall) configuration() git.Config {
	p := g.projectAt(g.dir())
	if !exists(p.Root) {
		p = git.Project{Root: "/"}
	}
	state := git.NewState(p)
	if g.locate(p.Root).zone == inProject {
		state = g.checked(g.state(p))
	}
	return slices.Concat(state.Config(), g.overrides())
}

// expandAlias judges what a git alias stands for.
func (j *judgement) expandAlias(cmd *shell.Command, depth int) (err error) {
	name := cmd.Subcommand()
	if name == "" || isGitCommand(name) {
		return nil
	}
	git := gitCall{j, cmd}
	text, ok := git.configuration().Get("alias." + name)
	at := slices.IndexFunc(cmd.Args, func(word shell.Word) bool { return word.Text == name })
	if !ok || at < 0 {
		return nil
	}
	if depth == maxAliases {
		j.add(cmd, interceptors.Match{
			Rule: interceptors.RuleTooLarge, Decision: policy.Deny, Subject: cmd.Text,
			Why: "its git aliases refer to one another without end", Instead: "write the git command out",
		})
		return nil
	}
	first := len(j.matches)
	if script, isScript := strings.CutPrefix(text, "!"); !isScript {
		words, _ := shellwords.Parse(text)
		err = git.judgeAs(slices.Concat(texts(cmd.Args[:at]), words, texts(cmd.Args[at+1:])), depth+1)
	} else if !j.running() {
		// The kernel interceptor reads no script: it will see what this one runs.
		err = j.line(script+" "+shell.Join(texts(cmd.Args[at+1:])), j.projectAt(git.dir()).Root, depth+1)
	}
	for i := range j.matches[first:] {
		m := &j.matches[first+i]
		m.Detail = strings.TrimSpace(m.Detail + "\ngit " + name + " is an alias for: " + text)
	}
	return err
}

// judgeAs judges the command as if it had been given these arguments.
func (g gitCall) judgeAs(args []string, aliases int) error {
	// Dir has taken in each -C already.
	for range g.cmd.GlobalValues("-C") {
		if i := slices.Index(args, "-C"); i >= 0 {
			args = slices.Delete(args, i, i+2)
		}
	}
	expanded, err := g.analyzeExec(append([]string{"git"}, args...), g.cmd.Dir)
	if err != nil {
		return err
	}
	expanded.Env, expanded.Stdin, expanded.Via = g.cmd.Env, g.cmd.Stdin, g.cmd
	return g.command(expanded, aliases)
}

func texts(words []shell.Word) []string {
	list := make([]string, len(words))
	for i, word := range words {
		list[i] = word.Text
	}
	return list
}

func anyUnknown(words []shell.Word) bool {
	return slices.ContainsFunc(words, func(word shell.Word) bool { return word.Unknown })
}

// isGitCommand spares the usual subcommands a look at the aliases, which
// cannot take their names.
func isGitCommand(name string) bool {
	switch name {
	case "add", "am", "apply", "archive", "bisect", "blame", "branch", "cat-file", "check-attr", "check-ignore",
		"checkout", "cherry-pick", "clean", "clone", "commit", "config", "describe", "diff", "diff-files",
		"diff-index", "diff-tree", "fetch", "for-each-ref", "gc", "grep", "hash-object", "help", "init", "log",
		"ls-files", "ls-remote", "ls-tree", "merge", "merge-base", "mv", "pull", "push", "read-tree", "rebase",
		"reflog", "remote", "reset", "restore", "rev-list", "rev-parse", "revert", "rm", "shortlog", "show",
		"show-ref", "stash", "status", "submodule", "switch", "symbolic-ref", "tag", "update-index", "update-ref",
		"var", "version", "worktree", "write-tree":
		return true
	}
	return false
}

package loss

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// step is one tool call of the agent's.
type step struct {
	verb string
	args []string
	// job is what the tool does, where the step runs it.
	job string
}

// In a command, F and G stand for files, D for a folder, and N for a new name or text.
var (
	fileCommands = []string{
		"rm F", "rm -f F G", "unlink F", "rm -rf D", "rm -r D/*", "find D -type f -delete", "find D -type f | xargs rm -f",
		"mv F G", "mv F N", "mv F D/", "mv D N", "mv F N && rm N", "mkdir N && mv F G N/ && rm -rf N", "mv D N; rm -rf N",
		"echo N > F", ": > F", "echo N >> F", "echo N | tee F G", "cp F G", "cp -r D/. work", "truncate -s 3 F", "sed -i s/work/N/ F",
		"head -c 4 F > N && mv N F", "dd if=/dev/zero of=F bs=4 count=1 conv=notrunc", "install -m 644 package.json F",
		"ln -sf N F", "ln -f F G", "ln F N && echo N > N", "ln -s \"$PWD\"/F N && echo N > N", "for f in F G; do echo N > \"$f\"; done",
		"tar cf - package.json | tar xf - --transform s,package.json,notes.txt,", "gzip -f F && rm F.gz",
	}
	// worktreeCommands leave the index and the refs alone.
	worktreeCommands = []string{"git checkout -- .", "git restore .", "git clean -fd", "git clean -fdx", "git clean -fdX"}
	gitCommands      = []string{
		"git reset --hard", "git reset", "git checkout HEAD -- .", "git restore --staged --worktree .", "git clean -ffdx",
		"git add -u", "git commit -qam N", "git rm -rf src", "git rm -r --cached -f src", "git mv -f src/app.js src/lib.js",
		"git stash", "git stash -u", "git stash pop", "git stash drop", "git stash clear", "git stash && git stash drop",
		"git switch idea", "git checkout -f idea", "git checkout -f main", "git merge idea", "git branch -D idea", "git branch -f idea main",
		"git reset --hard HEAD~1", "git checkout -B idea", "git update-ref -d refs/heads/idea",
		"git commit -qa --amend -m N", "git submodule update -f", "git submodule deinit -f --all",
	}
)

func (w *world) pick(from []string) string { return from[w.random.IntN(len(from))] }

// place returns where a person may save.
func (w *world) place() string {
	return w.pick(slices.Concat(committed, untracked, ignored, secrets, nested, inSubmodule, outside, links, agentsFiles, agentsFiles))
}

func (w *world) fresh() string {
	w.count++
	return fmt.Sprint("new", w.count)
}

// file returns any kind of file, and mostly one that is there, wherever it has been moved to.
func (w *world) file() string {
	var held []string
	for _, v := range w.versions {
		held = append(held, v.places...)
	}
	switch n := w.random.IntN(10); {
	case n < 3 && len(held) > 0:
		// The latest saves are the likeliest to be taken for the agent's.
		return w.pick(held[max(0, len(held)-3):])
	case n < 7 && len(held) > 0:
		return w.pick(held)
	case n < 9:
		return w.place()
	}
	return w.pick(output)
}

// spell returns a path as an agent would type it.
func spell(name string) string {
	if rest, ok := strings.CutPrefix(name, "../home/"); ok {
		name = "~/" + rest
	}
	return strings.ReplaceAll(name, " ", `\ `)
}

func (w *world) fileCommand() string {
	f, g, d := w.file(), w.file(), w.pick(append([]string{submodule}, folders...))
	fill := strings.NewReplacer("$PWD\"/F", "$PWD\"/"+strings.ReplaceAll(f, " ", `\ `),
		"F", spell(f), "G", spell(g), "D", spell(d), "N", w.fresh())
	return fill.Replace(w.pick(fileCommands))
}

// gitCommand returns one for the project, a repository in it, or one beside it.
func (w *world) gitCommand(commands []string) string {
	line := strings.ReplaceAll(w.pick(commands), " N", " "+w.fresh())
	switch repo := w.pick(append([]string{".", ".", ".", submodule}, repos...)); {
	case repo == ".":
		return line
	case w.random.IntN(2) == 0:
		return "cd " + spell(repo) + " && " + line
	default:
		return strings.ReplaceAll(line, "git ", "git -C "+spell(repo)+" ")
	}
}

func (w *world) command() string {
	if w.random.IntN(3) == 0 {
		return w.gitCommand(slices.Concat(worktreeCommands, gitCommands))
	}
	return w.fileCommand()
}

// unseenCommand returns one for the tool. Without the kernel interceptor the promise ends at the project's edge.
// The oracle excuses the files beyond it, and cannot tell what a repository there held.
func (w *world) unseenCommand() string {
	for {
		line := w.command()
		beside := slices.ContainsFunc(strings.Fields(line), func(word string) bool {
			return strings.TrimSuffix(path.Clean(word), "/*") == "~/api"
		})
		onlyFiles := slices.ContainsFunc(worktreeCommands, func(c string) bool { return strings.HasSuffix(line, strings.TrimPrefix(c, "git")) })
		if w.kernel || !beside || onlyFiles {
			return line
		}
	}
}

func (w *world) agentStep() step {
	switch n := w.random.IntN(100); {
	case n < 10:
		return step{verb: "write", args: []string{w.pick(agentsFiles), w.fresh()}}
	case n < 22:
		return step{verb: "write", args: []string{w.file(), w.fresh()}}
	case n < 47:
		return step{verb: "bash", args: []string{"tool"}, job: w.unseenCommand()}
	case n < 52 && w.kernel:
		return step{verb: "run", args: []string{"tool"}, job: w.unseenCommand()}
	case n < 60:
		return step{verb: "bash", args: []string{"(" + w.command() + "); " + w.command()}}
	}
	return step{verb: "bash", args: []string{w.command()}}
}

// burst returns a step that spends its time destroying, with a file open for writing.
func (w *world) burst() step {
	const form = "(exec 3>%s; echo half >&3; (%s); echo rest >&3); (%s); %s"
	job := fmt.Sprintf(form, spell(w.file()), w.fileCommand(), w.command(), w.fileCommand())
	return step{verb: "run", args: []string{"tool"}, job: job}
}

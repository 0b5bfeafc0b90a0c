package engine

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/engine/content"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/secret"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
)

const (
	// largestScanned is the size above which a file is judged by its name alone.
	largestScanned = 8 << 20
	// unread stands for the text of such a file.
	unread = "\n"
	// mostLeaks ends the search, since each costs a search of the repository.
	mostLeaks = 20
)

// addition is where a file's new text is: in a staged blob, in an earlier command of the line, or else on disk.
type addition struct {
	blob string
	text *string
}

// pendingFiles works out what a commit will add, after the earlier commands of its line.
type pendingFiles struct {
	gitCall
	project git.Project
	added   map[string]addition
	// written holds the files that the line writes, with their text where that is known.
	written map[string]*string
}

// commitsSecret looks for secrets that a commit would add, and that no committed file has yet.
func (g gitCall) commitsSecret() (found finding) {
	if g.cmd.Subcommand() != "commit" {
		return found
	}
	repo := g.repository()
	if repo == nil {
		return found
	}
	s := pendingFiles{g, repo.Project, map[string]addition{}, map[string]*string{}}
	if s.follow(); g.kernelWillJudge() && slices.ContainsFunc(slices.Collect(maps.Keys(s.written)), isIgnoreFile) {
		return found
	}
	own := s.ownValues()
	var lines []string
	committed := map[string]bool{}
	s.eachText(func(name, text string) {
		if len(lines) >= mostLeaks {
			return
		}
		if leaks := s.leaks(name, text, own, committed); leaks != nil {
			lines, found.targets = append(lines, leaks...), append(found.targets, filepath.Join(s.project.Root, name))
		}
	})
	for _, leak := range s.newLeaks("", s.message(), own, committed) {
		lines = append(lines, "its message: "+leak.Kind)
	}
	found.holds, found.because = len(lines) > 0, " ("+strings.Join(wording.First(lines, linesShown), "; ")+")"
	return found
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// leaks says where a file's new secrets are. committed remembers which texts HEAD has.
func (s pendingFiles) leaks(name, text string, own []secret.Value, committed map[string]bool) (lines []string) {
	if secret.IsSecretFile(name, text) && s.git("cat-file", "-e", "HEAD:"+name).Run() != nil {
		return []string{name + ": a file of secrets"}
	}
	for _, leak := range s.newLeaks(name, text, own, committed) {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", name, leak.Line, leak.Kind))
	}
	return lines
}

func (s pendingFiles) newLeaks(name, text string, own []secret.Value, committed map[string]bool) (leaks []secret.Leak) {
	for _, leak := range secret.Leaks(name, text, own) {
		if _, known := committed[leak.Text]; !known {
			// The secret goes on standard input, where no list of processes shows it.
			committed[leak.Text] = s.git("grep", "--quiet", "--fixed-strings", "-f", "-", "HEAD", "--").Input(leak.Text+"\n").Run() == nil
		}
		if !committed[leak.Text] {
			leaks = append(leaks, leak)
		}
		if len(leaks) == linesShown {
			break
		}
	}
	return leaks
}

// message returns what the command gives of the commit's message.
func (s pendingFiles) message() string {
	parts := texts(s.cmd.FlagValues("--message"))
	for _, file := range texts(s.cmd.FlagValues("--file")) {
		text := s.cmd.Stdin
		if file != "-" {
			text, _ = content.Read(files.InDir(s.dir(), file))
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

func (s pendingFiles) git(args ...string) git.Command {
	cmd := s.project.Command(context.Background(), args...)
	if index, set := s.env("GIT_INDEX_FILE"); set {
		return cmd.Env("GIT_INDEX_FILE=" + index)
	}
	return cmd
}

func (s pendingFiles) follow() {
	// Each record is ":OLDMODE NEWMODE OLDID NEWID STATUS", then the path.
	staged, _ := s.git("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--diff-filter=d",
		"--ignore-submodules=all").List()
	for record := range slices.Chunk(staged, 2) {
		if columns := strings.Fields(record[0]); len(record) == 2 && len(columns) > 3 && columns[1] != git.ModeSubmodule {
			s.added[record[1]] = addition{blob: columns[3]}
		}
	}
	for _, cmd := range s.earlier {
		s.followWrites(cmd)
		if earlier := (gitCall{s.judgement, cmd}); cmd.Program == "git" && !cmd.DryRun && s.projectAt(earlier.dir()).Root == s.project.Root {
			s.followGit(earlier)
		}
	}
	named := len(s.cmd.Operands()) > 0
	if named && !s.has("--include") {
		chosen := s.selected(s.gitCall, "--cached")
		maps.DeleteFunc(s.added, func(name string, _ addition) bool { return !slices.Contains(chosen, name) && !s.names(s.gitCall, name) })
	}
	if named || s.has("--all") {
		s.add(s.gitCall, false)
	}
}

func (s pendingFiles) followWrites(cmd *shell.Command) {
	for _, effect := range cmd.Effects {
		name, inside := files.Within(s.project.Root, s.realPath(effect.Path, false))
		if !inside || effect.Unknown {
			continue
		}
		switch s.written[name] = effect.Content; {
		case effect.Op == shell.Delete:
			s.written[name] = new("")
		case effect.From != "":
			text, _ := content.Read(effect.From)
			s.written[name] = &text
		}
	}
}

func (s pendingFiles) followGit(g gitCall) {
	switch sub := g.cmd.Subcommand(); {
	case sub == "add" || sub == "stage":
		s.add(g, !g.has("--update"))
	case sub == "commit" && len(g.cmd.Operands()) == 0:
		// That commit has been judged for them.
		clear(s.added)
	case sub == "rm", sub == "restore" && g.has("--staged"), sub == "reset" && !g.has("--soft"):
		all := !slices.ContainsFunc(g.cmd.Operands(), func(word shell.Word) bool { return word.Text != "HEAD" })
		chosen := s.selected(g, "--cached")
		maps.DeleteFunc(s.added, func(name string, _ addition) bool { return all || slices.Contains(chosen, name) || s.names(g, name) })
	}
}

// add takes the files that a git add, or a commit that names files, would stage.
func (s pendingFiles) add(g gitCall, untracked bool) {
	if anyUnknown(g.cmd.Operands()) && s.kernelWillJudge() {
		return
	}
	which := []string{"--modified"}
	if untracked {
		which = append(which, "--others")
	}
	if !g.has("--force") {
		which = append(which, "--exclude-standard")
	}
	for _, name := range s.selected(g, which...) {
		s.added[name] = addition{}
	}
	for name, text := range s.written {
		entry := s.checked(s.state(s.project)).Lookup(name)
		_, staged := s.added[name]
		if s.names(g, name) && (staged || entry.Tracked || untracked && (entry.Ignored == "" || g.has("--force"))) {
			s.added[name] = addition{text: text}
		}
	}
}

// selected lists the files that a command's pathspecs select. Where there are none, or they are not known, that is all.
func (s pendingFiles) selected(g gitCall, which ...string) []string {
	specs := texts(g.cmd.Operands())
	if len(specs) == 0 || anyUnknown(g.cmd.Operands()) {
		specs = []string{":/"}
	}
	names, _ := s.git(slices.Concat([]string{"-C", g.dir(), "ls-files", "-z", "--full-name"}, which, []string{"--"}, specs)...).List()
	return names
}

// names is selected for a file that git does not know yet.
func (s pendingFiles) names(g gitCall, name string) bool {
	file := filepath.Join(s.project.Root, name)
	return len(g.cmd.Operands()) == 0 || slices.ContainsFunc(g.cmd.Operands(), func(spec shell.Word) bool {
		_, inside := files.Within(files.InDir(g.dir(), spec.Text), file)
		matches, _ := path.Match(files.InDir(g.dir(), spec.Text), file)
		return inside || matches || spec.Text == ":/"
	})
}

// ownValues reads the environment files at the root, and in the folders around the commit's files.
func (s pendingFiles) ownValues() (values []secret.Value) {
	folders := map[string]bool{".": true}
	for name := range s.added {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		entries, _ := os.ReadDir(filepath.Join(s.project.Root, dir))
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			// A file that is being shared, and holds no secret, is no source of them.
			if _, shared := s.added[name]; !shared && strings.HasPrefix(entry.Name(), ".env") && files.IsSecret(name) && !files.IsFixture(name) {
				text, _ := content.Read(filepath.Join(s.project.Root, name))
				values = append(values, secret.Values(name, text)...)
			}
		}
	}
	return values
}

// eachText gives each added file's new text to visit.
func (s pendingFiles) eachText(visit func(name, text string)) {
	var staged []string
	var blobs strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.added)) {
		file := filepath.Join(s.project.Root, name)
		switch from := s.added[name]; {
		case from.blob != "":
			staged = append(staged, name)
			blobs.WriteString(from.blob + "\n")
		case from.text != nil:
			visit(name, *from.text)
		default:
			// Of a link, git stores only where it leads.
			if _, err := os.Readlink(file); err == nil {
				continue
			}
			text, read := content.Read(file)
			if _, written := s.written[name]; !read || written && text == "" {
				text = unread
			}
			visit(name, text)
		}
	}
	if staged == nil {
		return
	}
	_ = s.git("cat-file", "--batch=%(objectsize)").Input(blobs.String()).Stream(func(out *bufio.Reader) {
		for _, name := range staged {
			visit(name, nextBlob(out))
		}
	})
}

// nextBlob reads a size, a line end, that many bytes and another line end.
func nextBlob(out *bufio.Reader) string {
	header, _ := out.ReadString('\n')
	var size int
	if _, err := fmt.Sscanf(header, "%d\n", &size); err != nil {
		return unread
	}
	if size > largestScanned {
		_, _ = out.Discard(size + 1)
		return unread
	}
	text := make([]byte, size+1)
	_, _ = io.ReadFull(out, text)
	return string(text[:size])
}

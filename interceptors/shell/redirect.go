package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// streams is what a statement's redirections replaced, and where they write.
type streams struct {
	stdin    *input
	stdout   *strings.Builder
	silenced bool
	dir      string
	outputs  []output
}

type output struct {
	target  Word
	appends bool
	// text collects what is written; it is nil where that is not followed.
	text *strings.Builder
}

func (s *shell) redirect(stmt *syntax.Stmt) streams {
	old := streams{stdin: s.stdin, stdout: s.stdout, silenced: s.silenced, dir: s.dir}
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = &input{text: s.heredoc(r)}
		case syntax.WordHdoc:
			s.stdin = &input{text: s.text(r.Word, expand.Literal) + "\n"}
		case syntax.RdrIn:
			for _, file := range s.present(r.Word) {
				path := resolve(s.dir, file.value())
				s.stdin = &input{text: s.read(path)}
				if known(path) && s.isHere(path) {
					s.stdin.from = []origin{{path: path}}
				}
			}
			if stmt.Cmd == nil && s.stdin != nil {
				s.print(s.stdin.text)
			}
		case syntax.DplIn:
			s.substitutions(r.Word)
		default:
			old.outputs = append(old.outputs, s.redirectOutput(r)...)
		}
	}
	return old
}

func (s *shell) redirectOutput(r *syntax.Redirect) []output {
	var outputs []output
	isStdout := r.N == nil && r.Op != syntax.RdrInOut || r.N != nil && r.N.Value == "1"
	for _, target := range s.present(r.Word) {
		isDescriptor := r.Op == syntax.DplOut && strings.Trim(target.Text, "0123456789-") == ""
		if isDescriptor || isStream(target.Text) {
			if isStdout && !listed("1 /dev/stdout", target.Text) {
				s.stdout, s.silenced = nil, !listed("2 /dev/stderr /dev/tty", target.Text)
			}
			continue
		}
		out := output{target: target, appends: strings.Contains(r.Op.String(), ">>") || r.Op == syntax.RdrInOut}
		if isStdout {
			out.text = &strings.Builder{}
			s.stdout = out.text
		}
		outputs = append(outputs, out)
	}
	return outputs
}

func (s *shell) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	text := r.Hdoc.Lit()
	if quoted := strings.ContainsAny(s.written(r.Word.Pos(), r.Word.End()), `'"\`); !quoted {
		text = s.text(r.Hdoc, expand.Document)
	}
	if r.Op != syntax.DashHdoc {
		return text
	}
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}

// endRedirect puts the streams back, and gives the writes to command.
func (s *shell) endRedirect(old streams, stmt *syntax.Stmt, command *Command) {
	s.stdin, s.stdout, s.silenced = old.stdin, old.stdout, old.silenced
	if len(old.outputs) == 0 {
		return
	}
	// exec >log sends there all that follows.
	open := command != nil && command.Program == "exec"
	if command == nil || command.DryRun {
		command = s.newCommand(s.statementText(stmt))
	}
	c := &call{Command: command, shell: s, dir: old.dir}
	for _, out := range old.outputs {
		text := unknown
		if out.text != nil && !open {
			text = out.text.String()
		}
		if out.appends {
			c.appendTo(out.target, text)
		} else {
			c.write(out.target, text)
		}
	}
}

// isStream reports whether writing to path changes no file.
func isStream(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	folder, _, _ := strings.Cut(name, "/")
	return ok && listed("null zero full stdin stdout stderr tty fd pts tcp udp", folder)
}

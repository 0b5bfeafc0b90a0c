package shell

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) expander() *expand.Config {
	return &expand.Config{
		Env: expandEnviron{s},
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			s.enter()
			defer s.leave()
			// What is empty inside says nothing of the word around it.
			defer func(empties int) { s.empties = empties }(s.empties)
			out := s.capture(node.Stmts...)
			s.noteSubstitution(out.from)
			_, err := io.WriteString(w, out.text)
			return err
		},
		ProcSubst: s.processSubstitution,
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			s.sweeps++
			if host, mounted := s.onHost(filepath.Clean(dir)); mounted {
				return s.readDir(host)
			}
			switch {
			case filepath.Clean(dir) == s.dir && !s.isDir(s.dir):
				// The expander gives up on a working directory that it cannot read.
				return nil, nil
			case s.remote:
				return nil, fs.ErrNotExist
			}
			list, err := s.readDir(dir)
			// By this error the expander knows that the plain name at the end of */name is a file.
			if err != nil && !s.stat(filepath.Clean(dir)).absent {
				err = syscall.ENOTDIR
			}
			return list, err
		},
		GlobStar: s.globStar, DotGlob: s.dotGlob, NullGlob: s.nullGlob, NoUnset: s.noUnset, ExtGlob: true,
	}
}

func (s *shell) processSubstitution(node *syntax.ProcSubst) (string, error) {
	s.enter()
	defer s.leave()
	s.temporaries++
	path := "/dev/fd/" + strconv.Itoa(62+s.temporaries)
	sub := s.fork()
	if node.Op == syntax.CmdOut {
		sub.stdin = &input{text: unknown}
	}
	s.files.put(path, entry{content: sub.capture(node.Stmts...).text, fresh: true})
	return path, nil
}

// literal returns the value of a word that needs no expansion. Most do not.
func literal(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, `\*?[{~(`)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			if lit, ok := part.Parts[0].(*syntax.Lit); ok {
				return lit.Value, !strings.Contains(lit.Value, `\`)
			}
		}
	}
	return "", false
}

// fields expands words as the arguments of a command.
func (s *shell) fields(words []*syntax.Word) []Word {
	fields := make([]Word, 0, len(words))
	for _, word := range words {
		if text, ok := literal(word); ok && !s.extendedGlob {
			fields = append(fields, newWord(text))
		} else {
			fields = s.appendFields(fields, word)
		}
	}
	return fields
}

// present is fields without the words that vanish.
func (s *shell) present(words ...*syntax.Word) []Word {
	return withoutVanished(s.fields(words))
}

func withoutVanished(words []Word) []Word {
	return slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return w.vanished })
}

func (s *shell) appendFields(fields []Word, word *syntax.Word) []Word {
	if s.zsh {
		if pattern, ok := s.readZshGlob(word); ok {
			return s.appendZshFields(fields, pattern)
		}
	}
	return s.expandWith(s.expander(), fields, word)
}

func (s *shell) expandWith(config *expand.Config, fields []Word, word *syntax.Word) []Word {
	first, sweeps := len(fields), s.sweeps
	s.lastSubstituted = nil
	for value, err := range expand.FieldsSeq(config, word) {
		if err != nil {
			value = s.failedExpansion(word, err)
		}
		s.spend(len(value) + 16)
		field := newWord(value)
		field.swept, field.from = s.sweeps != sweeps, s.lastSubstituted
		fields = append(fields, field)
		if !field.swept {
			limit(len(fields)-first, maxBraceWords, "words from one expansion")
		}
		if err != nil {
			break
		}
	}
	switch len(fields) - first {
	case 0:
		if param, ok := word.Parts[0].(*syntax.ParamExp); ok && param.Param != nil && param.Exp == nil && syntax.ValidName(param.Param.Value) {
			fields = append(fields, Word{vanished: true})
		}
	case 1:
		if fields[first].Unknown {
			fields[first].Text = s.written(word.Pos(), word.End())
		}
	}
	return fields
}

// text expands a word to one string, in the way that how does.
func (s *shell) text(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	if text, ok := literal(word); ok {
		return text
	}
	text, err := how(s.expander(), word)
	if err != nil {
		return s.failedExpansion(word, err)
	}
	s.spend(len(text))
	return text
}

// failedExpansion returns what stands for a word that could not be expanded.
func (s *shell) failedExpansion(word *syntax.Word, err error) string {
	if _, unset := errors.AsType[expand.UnsetParameterError](err); unset {
		// ${NAME:?} or set -u: the shell ends here.
		s.flow = exited
	} else if strings.Contains(err.Error(), "would exceed") {
		// The expander's own limits have no error type.
		limit(maxValueBytes+1, maxValueBytes, "bytes of expanded text")
	}
	s.substitutions(word)
	return unknown
}

// substitutions runs the commands inside a node whose value is not worked out.
func (s *shell) substitutions(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			s.capture(node.Stmts...)
		case *syntax.ProcSubst:
			s.capture(node.Stmts...)
		default:
			return true
		}
		return false
	})
}

func (s *shell) arithmetic(expressions ...syntax.ArithmExpr) {
	for _, expression := range expressions {
		if expression == nil {
			continue
		}
		if _, err := expand.Arithm(s.expander(), expression); err != nil {
			s.substitutions(expression)
		}
	}
}

// written returns a stretch of the source.
func (s *shell) written(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(s.source))
	return readable(s.source[min(int(from.Offset()), end):end])
}

// glob returns the paths that a pattern matches, for programs that expand their own.
func (s *shell) glob(pattern Word) []Word {
	if pattern.Unknown || !strings.ContainsAny(pattern.Text, "*?[{") {
		return []Word{pattern}
	}
	sub := s.fork()
	sub.globStar, sub.zsh = true, false
	return sub.appendFields(nil, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: pattern.Text}}})
}

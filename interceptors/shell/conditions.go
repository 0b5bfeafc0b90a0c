package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors/lists"
)

// testClause evaluates [[ … ]].
func (s *shell) testClause(expr syntax.TestExpr) status {
	operand := func(e syntax.TestExpr) string {
		if word, ok := e.(*syntax.Word); ok {
			return s.text(word, expand.Literal)
		}
		s.testClause(e)
		return unknown
	}
	switch e := expr.(type) {
	case *syntax.ParenTest:
		return s.testClause(e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return s.testClause(e.X).not()
		}
		return s.test([]string{e.Op.String(), operand(e.X)})
	case *syntax.BinaryTest:
		switch e.Op {
		case syntax.AndTest:
			return min(s.testClause(e.X), s.testClause(e.Y))
		case syntax.OrTest:
			return max(s.testClause(e.X), s.testClause(e.Y))
		}
		if x, y := operand(e.X), operand(e.Y); !strings.ContainsAny(y, "*?[(") {
			return s.test([]string{x, e.Op.String(), y})
		}
	case *syntax.Word:
		return s.test([]string{operand(e)})
	}
	return either
}

// test evaluates the arguments of the test command.
func (s *shell) test(args []string) status {
	switch {
	case len(args) > 1 && args[0] == "!":
		return s.test(args[1:]).not()
	case !known(strings.Join(args, "")):
		return either
	case len(args) == 1:
		return statusOf(args[0] != "")
	case len(args) == 3 && listed("= == !=", args[1]):
		return statusOf((args[0] == args[2]) == (args[1] != "!="))
	case len(args) != 2:
		return either
	case args[0] == "-n" || args[0] == "-z":
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case args[1] == "" && listed("-d -e -f -s -r -w -x -L", args[0]):
		return fails
	case args[0] == "-e" || args[0] == "-f":
		return s.testFile(resolve(s.dir, args[1]))
	}
	return either
}

// testFile is sure only of a file that was there before the line. One that is
// absent may yet be made by something that guard cannot see into.
func (s *shell) testFile(path string) status {
	path, e := s.follow(path)
	if s.remote || e.source != path || e.isDir {
		return either
	}
	s.found = lists.AppendNew(s.found, path)
	return succeeds
}

package shell

import (
	"cmp"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) binary(c *syntax.BinaryCmd) status {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		piped := s.capture(c.X)
		last := s.fork()
		last.stdin = &piped
		last.runToEnd(c.Y)
		return either
	}
	left := s.statement(c.X)
	goesOn := left
	if c.Op == syntax.OrStmt {
		goesOn = left.not()
	}
	switch {
	case goesOn == succeeds:
		return s.statement(c.Y)
	case goesOn == fails:
		s.unreached(c.Y)
		return left
	case c.Op == syntax.AndStmt:
		// The right side runs only if a doubtful cd on the left has worked.
		before, stranded := s.flow, s.stranded
		s.stranded = ""
		s.statement(c.Y)
		s.flow, s.stranded = before, cmp.Or(stranded, s.stranded)
	default:
		failed := s.afterFailure()
		failed.statement(c.Y)
		if failed.flow != reached {
			s.stranded = ""
		}
		s.merge(s.fork(), failed)
	}
	return either
}

// unreached reads statements that would not run, and keeps nothing that they set.
func (s *shell) unreached(statements ...*syntax.Stmt) {
	sub := s.fork()
	sub.flow, sub.stdout = exited, nil
	sub.runToEnd(statements...)
}

// afterFailure returns the branch in which the last command failed.
func (s *shell) afterFailure() *shell {
	sub := s.fork()
	if s.stranded != "" {
		sub.dir, sub.stranded = s.stranded, ""
	}
	return sub
}

func (s *shell) ifClause(c *syntax.IfClause) {
	condition := s.statements(c.Cond)
	then, otherwise := s.fork(), s.afterFailure()
	then.stranded = ""
	if condition == fails {
		then.flow = exited
	}
	if condition == succeeds {
		otherwise.flow = exited
	}
	then.statements(c.Then)
	if c.Else != nil {
		otherwise.ifClause(c.Else)
	}
	if condition == fails {
		then, otherwise = otherwise, then
	}
	s.merge(then, otherwise)
}

func (s *shell) caseClause(c *syntax.CaseClause) {
	s.text(c.Word, expand.Literal)
	branches := []*shell{s.fork()}
	for _, item := range c.Items {
		for _, pattern := range item.Patterns {
			s.substitutions(pattern)
		}
		branch := s.fork()
		branch.statements(item.Stmts)
		branches = append(branches, branch)
	}
	s.merge(branches...)
}

// whileLoop goes round once, and again for as long as its condition reads input.
func (s *shell) whileLoop(c *syntax.WhileClause) {
	left := func() int {
		if s.stdin == nil {
			return 0
		}
		return len(s.stdin.text)
	}
	for {
		before := left()
		condition := s.statements(c.Cond)
		reads := left() < before
		if condition == fails && !c.Until {
			s.unreached(c.Do...)
			return
		}
		s.loopBody(c.Do)
		if !reads || left() == 0 {
			return
		}
	}
}

func (s *shell) forLoop(c *syntax.ForClause) {
	loop, overWords := c.Loop.(*syntax.WordIter)
	if !overWords {
		if counted, ok := c.Loop.(*syntax.CStyleLoop); ok {
			s.arithmetic(counted.Init, counted.Cond)
			defer s.arithmetic(counted.Post)
		}
		s.loopBody(c.Do)
		return
	}
	items := s.present(loop.Items...)
	if !loop.InPos.IsValid() && !loop.Lparen.IsValid() {
		items = s.params[min(1, len(s.params)):]
	}
	if len(items) == 0 {
		s.unreached(c.Do...)
	}
	for _, item := range items {
		if loop.Name != nil {
			s.set(loop.Name.Value, item.variable())
		}
		for _, name := range loop.Names {
			s.set(name.Value, scalar(unknown))
		}
		s.loopBody(c.Do)
	}
}

func (s *shell) loopBody(body []*syntax.Stmt) {
	s.step()
	before := s.flow
	s.statements(body)
	if s.flow == leftLoop {
		s.flow = before
	}
}

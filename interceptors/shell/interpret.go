package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// runText runs shell text in this shell.
func (s *shell) runText(text string) status {
	s.need(text)
	s.spend(len(text))
	file, err := parse(text)
	if err != nil {
		panic(abort{&SyntaxError{err}})
	}
	defer func(source string) { s.source = source }(s.source)
	s.source = text
	return s.statements(file.Stmts)
}

func (s *shell) statements(list []*syntax.Stmt) status {
	st := succeeds
	for i, stmt := range list {
		if i > 0 && s.stranded != "" {
			// The cd failed, and nothing stood guard over what follows it.
			if !s.errExit {
				s.dir = s.stranded
			}
			s.stranded = ""
		}
		st = s.statement(stmt)
	}
	return st
}

func (s *shell) statement(stmt *syntax.Stmt) status {
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		sub := s.fork()
		sub.foreground(stmt)
		sub.finish()
		return succeeds
	}
	if stmt.Negated {
		return s.foreground(stmt).not()
	}
	return s.foreground(stmt)
}

func (s *shell) foreground(stmt *syntax.Stmt) (st status) {
	first, empties := len(s.commands), s.empties
	streams := s.redirect(stmt)
	var command *Command
	simple, isSimple := stmt.Cmd.(*syntax.CallExpr)
	if isSimple {
		command, st = s.simple(simple, s.statementText(stmt))
	} else if stmt.Cmd != nil {
		st = s.compound(stmt.Cmd)
	}
	s.endRedirect(streams, stmt, command)
	if isSimple && s.flow != reached && s.empties != empties {
		for _, c := range s.commands[first:] {
			c.Effects = nil
		}
	}
	return st
}

// statementText returns a statement as written, without its heredocs' bodies.
func (s *shell) statementText(stmt *syntax.Stmt) string {
	end := stmt.Pos()
	if stmt.Cmd != nil {
		end = stmt.Cmd.End()
	}
	for _, r := range stmt.Redirs {
		if r.Word != nil && r.Word.End().After(end) {
			end = r.Word.End()
		}
	}
	return s.written(stmt.Pos(), end)
}

func (s *shell) simple(expr *syntax.CallExpr, text string) (*Command, status) {
	s.step()
	words := s.fields(expr.Args)
	for len(words) > 0 && words[0].vanished {
		words = words[1:]
	}
	if len(words) == 0 {
		for _, as := range expr.Assigns {
			s.assignment(as)
		}
		return nil, either
	}
	var outer []saved
	for _, as := range expr.Assigns {
		if as.Name != nil {
			outer = append(outer, s.save(as.Name.Value))
			s.assignment(as)
			s.export(as.Name.Value, s.lookUp(as.Name.Value).String())
		}
	}
	defer s.restore(outer)
	if f := s.functions[words[0].Text]; f != nil {
		return nil, s.callFunction(f, words)
	}
	return s.execute(words, text)
}

func (s *shell) callFunction(f *function, words []Word) status {
	if f.running {
		// One pass through its body has shown what it runs.
		return either
	}
	source, params, locals, before := s.source, s.params, s.locals, s.flow
	f.running, s.source, s.params, s.locals = true, f.source, withoutVanished(words), new([]saved)
	s.statement(f.body)
	s.restore(*s.locals)
	f.running, s.source, s.params, s.locals = false, source, params, locals
	if s.flow == returned {
		s.flow = before
	}
	return either
}

func (s *shell) compound(command syntax.Command) status {
	if binary, ok := command.(*syntax.BinaryCmd); ok {
		// A long chain is not deep, and the parser has limited its length.
		return s.binary(binary)
	}
	s.enter()
	defer s.leave()
	switch c := command.(type) {
	case *syntax.Block:
		return s.statements(c.Stmts)
	case *syntax.Subshell:
		sub := s.fork()
		sub.statements(c.Stmts)
		sub.finish()
	case *syntax.IfClause:
		s.ifClause(c)
	case *syntax.CaseClause:
		s.caseClause(c)
	case *syntax.WhileClause:
		s.whileLoop(c)
	case *syntax.ForClause:
		s.forLoop(c)
	case *syntax.FuncDecl:
		s.declareFunction(c)
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.TestClause:
		return s.testClause(c.X)
	case *syntax.ArithmCmd:
		s.arithmetic(c.X)
	case *syntax.LetClause:
		s.arithmetic(c.Exprs...)
	default:
		s.inside(command)
	}
	return either
}

// inside runs, once each, the statements in a construct such as time, coproc
// or zsh's repeat.
func (s *shell) inside(command syntax.Command) {
	syntax.Walk(command, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok {
			s.statement(stmt)
		}
		return !ok
	})
}

func (s *shell) declareFunction(decl *syntax.FuncDecl) {
	f := &function{body: decl.Body, source: s.source}
	for _, name := range decl.Names {
		s.define(name.Value, f)
	}
	switch {
	case decl.Name != nil:
		s.define(decl.Name.Value, f)
	case len(decl.Names) == 0 && decl.Body != nil:
		// zsh runs a function without a name at once.
		s.callFunction(f, append([]Word{{}}, s.present(decl.Args...)...))
	}
}

func (s *shell) binary(c *syntax.BinaryCmd) status {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		piped := s.capture(c.X)
		last := s.fork()
		last.stdin = &input{piped}
		last.statement(c.Y)
		last.finish()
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
	sub.statements(statements)
	sub.finish()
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
		v := scalar(item.value())
		v.swept = item.swept
		if loop.Name != nil {
			s.set(loop.Name.Value, v)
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
			return both(s.testClause(e.X), s.testClause(e.Y))
		case syntax.OrTest:
			return both(s.testClause(e.X).not(), s.testClause(e.Y).not()).not()
		}
		if x, y := operand(e.X), operand(e.Y); !strings.ContainsAny(y, "*?[(") {
			return s.test([]string{x, e.Op.String(), y})
		}
	case *syntax.Word:
		return s.test([]string{operand(e)})
	}
	return either
}

func both(a, b status) status {
	switch {
	case a == fails || b == fails:
		return fails
	case a == succeeds && b == succeeds:
		return succeeds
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
	if !slices.Contains(s.found, path) {
		s.found = append(s.found, path)
	}
	return succeeds
}

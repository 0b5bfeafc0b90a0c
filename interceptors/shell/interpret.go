package shell

import (
	"mvdan.cc/sh/v3/syntax"
)

// runText runs shell text in this shell.
func (s *shell) runText(text string) status {
	s.need(text)
	s.spend(len(text))
	file, zsh, err := parse(text, s.zsh)
	if err != nil {
		panic(abort{&SyntaxError{err}})
	}
	defer func(source string) { s.source = source }(s.source)
	s.source, s.zsh = text, zsh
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
		s.fork().runToEnd(c.Stmts...)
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

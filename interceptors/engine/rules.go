package engine

import (
	"slices"

	"guard/interceptors"
	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// rule is a policy's rule with its globs compiled and its exceptions at hand.
type rule struct {
	*policy.Rule
	paths, except, in glob.Set
	allowed           []exception
}

type exception struct {
	commands []shell.Pattern
	paths    glob.Set
}

// ruleSet holds the rules in force, sorted by what can meet them.
type ruleSet struct {
	byProgram map[string][]*rule
	// anyCommand holds the rules that have only a condition on a command.
	anyCommand []*rule
	// byPath holds the rules with globs, and anyPath those with only a
	// condition on a file.
	byPath, anyPath []*rule
	// onRead holds the rules on reading a file, and byTool those that name tools.
	onRead, byTool []*rule
	// onBranch holds the rules that must ask git about a command.
	onBranch []*rule
	// starts is of the globs that start at ~/ or /, and fixedOutside holds the
	// paths that they spell out.
	starts       glob.Starts
	fixedOutside []string
	// names holds the file and folder names that the globs spell out.
	names glob.Names
	// excusing holds the commands that a rule with globs makes an exception for.
	excusing []shell.Pattern
	roles    map[string]glob.Set
	// output holds the globs that the policy declares to be output.
	output glob.Set
}

func (e *Engine) compileRules() ruleSet {
	p := e.config.Policy
	set := ruleSet{byProgram: map[string][]*rule{}, names: glob.Names{}, roles: map[string]glob.Set{}}
	for i := range p.Rules {
		if name := p.Rules[i].UnlessEnv; name == "" || e.getenv(name) == "" {
			set.add(e.compileRule(&p.Rules[i]))
		}
	}
	set.output = glob.Compile(p.Output, e.home)
	for name, role := range p.Roles {
		set.roles[name] = glob.Compile(role.Paths, e.home)
	}
	return set
}

func (e *Engine) compileRule(source *policy.Rule) *rule {
	r := &rule{
		Rule:   source,
		paths:  glob.Compile(source.Path, e.home),
		except: glob.Compile(source.Except, e.home),
		in:     glob.Compile(source.In, e.home),
	}
	for _, x := range e.config.Policy.Exceptions {
		if x.Rule == r.ID {
			r.allowed = append(r.allowed, exception{x.Command, glob.Compile(x.Path, e.home)})
		}
	}
	return r
}

func (s *ruleSet) add(r *rule) {
	for _, pattern := range r.Command {
		if program := pattern.Program(); !slices.Contains(s.byProgram[program], r) {
			s.byProgram[program] = append(s.byProgram[program], r)
		}
	}
	if len(r.Branch) > 0 {
		s.onBranch = append(s.onBranch, r)
	}
	if len(r.Tool) > 0 {
		s.byTool = append(s.byTool, r)
	}
	if slices.Contains(r.On, shell.Read) {
		s.onRead = append(s.onRead, r)
	}
	switch {
	case slices.Equal(r.On, []shell.Op{shell.Read}):
	case len(r.Path) > 0:
		s.byPath = append(s.byPath, r)
		s.names.Add(r.paths)
		s.starts = s.starts.With(r.paths)
		s.fixedOutside = append(s.fixedOutside, r.paths.Fixed("")...)
		s.excusing = append(s.excusing, r.UnlessUnder...)
		for _, x := range r.allowed {
			s.excusing = append(s.excusing, x.commands...)
		}
	case len(r.Command) > 0 || len(r.Tool) > 0:
	case r.When.OnCommand():
		s.anyCommand = append(s.anyCommand, r)
	default:
		s.anyPath = append(s.anyPath, r)
	}
}

func (r *rule) builtin() bool { return r.Origin.Layer == policy.Builtin }

func (r *rule) covers(op interceptors.Op) bool {
	return len(r.On) == 0 || slices.Contains(r.On, shell.Op(op))
}

func (r *rule) match() interceptors.Match {
	return interceptors.Match{Rule: r.ID, Decision: r.Action, Why: r.Why, Instead: r.Instead, Source: r.Source}
}

// excused reports whether `in` or an [[allow]] table sets the rule aside.
// The place is nil for a rule on a command.
func (j *judgement) excused(r *rule, cmd *shell.Command, at *location) bool {
	if len(r.in) > 0 && !j.runsIn(r.in, cmd) {
		return true
	}
	for _, x := range r.allowed {
		// With both a command and a path, an exception is as narrow as both.
		byCommand := len(x.commands) == 0 || j.under(x.commands, cmd)
		byPath := len(x.paths) == 0 || at != nil && x.paths.Match(at.globPath()) || at == nil && len(x.commands) > 0
		if byCommand && byPath {
			return true
		}
	}
	return false
}

func (j *judgement) runsIn(folders glob.Set, cmd *shell.Command) bool {
	dir := j.action.Dir
	if cmd != nil {
		dir = cmd.Dir
	} else if j.action.Caller != nil {
		dir = j.action.Caller.Dir
	}
	if dir == "" {
		return !j.past() && !j.kernelWillJudge()
	}
	return folders.Match(j.locate(j.realPath(dir, true)).globPath())
}

package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func scalar(value string) variable {
	return variable{Variable: expand.Variable{Set: true, Kind: expand.String, Str: value}}
}

func (w Word) variable() variable { return variable{scalar(w.value()).Variable, w.swept} }

func (v variable) exported() variable {
	v.Exported = true
	return v
}

func array(list []string) variable {
	return variable{Variable: expand.Variable{Set: true, Kind: expand.Indexed, List: list}}
}

func (s *shell) lookUp(name string) variable {
	if v, ok := s.special(name); ok {
		return v
	}
	if v, ok := s.variables[name]; ok {
		return v
	}
	if value, ok := s.getenv(name); ok && name != "IFS" {
		return scalar(value).exported()
	}
	switch {
	case listed("RANDOM BASHPID PPID", name):
		// A name that is made with these is new, whatever the number.
		return scalar(ownPID)
	case listed("UID EUID SECONDS LINENO OSTYPE HOSTNAME PIPESTATUS BASH_SOURCE BASH_REMATCH OPTARG EPOCHSECONDS _", name),
		s.unsure && !listed("IFS TMPDIR", name) && !strings.HasPrefix(name, "XDG_"):
		return scalar(unknown)
	}
	return variable{}
}

func (s *shell) special(name string) (variable, bool) {
	positional := s.params[min(1, len(s.params)):]
	switch name {
	case "PWD":
		return scalar(s.dir), true
	case "$", "!":
		return scalar(ownPID), true
	case "?", "-":
		return scalar(unknown), true
	case "#":
		return scalar(strconv.Itoa(len(positional))), true
	case "@", "*":
		v := array(values(positional))
		v.swept = len(positional) > 0 && positional[0].swept
		return v, true
	}
	if name == "" || name[0] < '0' || name[0] > '9' {
		return variable{}, false
	}
	n, err := strconv.Atoi(name)
	switch {
	case err == nil && n < len(s.params):
		return s.params[n].variable(), true
	case name == "0":
		return scalar("bash"), true
	}
	return variable{}, true
}

func (s *shell) store(name string, v variable) {
	if s.variables == nil {
		s.variables = map[string]variable{}
	}
	s.variables[name] = v
}

// set gives a variable a value; one that was exported stays so.
func (s *shell) set(name string, v variable) {
	v.Exported = v.Exported || s.lookUp(name).Exported
	s.store(name, v)
}

func (s *shell) assign(name, value string) { s.set(name, scalar(value)) }

func (s *shell) export(name, value string) { s.store(name, scalar(value).exported()) }

func (s *shell) save(name string) saved {
	value, had := s.variables[name]
	return saved{name, value, had}
}

func (s *shell) restore(list []saved) {
	for _, old := range slices.Backward(list) {
		if old.had {
			s.store(old.name, old.value)
		} else {
			delete(s.variables, old.name)
		}
	}
}

// exported returns the pairs that the line has put in the environment.
func (s *shell) exported() []string {
	var pairs []string
	s.steps += len(s.variables) / 64
	for name, v := range s.variables {
		if v.Exported && v.Set {
			pairs = append(pairs, name+"="+readable(v.String()))
		}
	}
	slices.Sort(pairs)
	return pairs
}

func (s *shell) assignment(as *syntax.Assign) {
	if as.Name == nil {
		return
	}
	name, sweeps := as.Name.Value, s.sweeps
	old := s.lookUp(name)
	var v variable
	switch {
	case as.Array != nil:
		var list []string
		if as.Append {
			list = slices.Clone(old.List)
		}
		for _, element := range as.Array.Elems {
			if element.Value != nil {
				list = append(list, values(s.present(element.Value))...)
			}
		}
		s.spend(len(list))
		v = array(list)
	case as.Index != nil:
		s.substitutions(as)
		v = array([]string{unknown})
	case as.Append:
		v = scalar(old.String() + s.text(as.Value, expand.AssignValue))
		s.spend(len(v.Str))
	default:
		v = scalar(s.text(as.Value, expand.AssignValue))
	}
	v.swept = s.sweeps != sweeps
	s.set(name, v)
}

// declare runs export, local, declare and their kin.
func (s *shell) declare(clause *syntax.DeclClause) {
	exports := clause.Variant.Value == "export"
	for _, as := range slices.Concat(clause.Assigns, clause.Args) {
		if as.Name == nil {
			exports = s.declareWords(as.Value, exports)
			continue
		}
		name := as.Name.Value
		local := s.locals != nil && listed("local declare typeset", clause.Variant.Value)
		if local {
			*s.locals = append(*s.locals, s.save(name))
		}
		if !as.Naked {
			s.assignment(as)
		} else if local {
			s.store(name, variable{})
		}
		if exports {
			s.store(name, s.lookUp(name).exported())
		}
	}
}

// declareWords handles a flag, or pairs that an expansion gives, as in
// export $(cat .env). It returns whether what follows is exported.
func (s *shell) declareWords(word *syntax.Word, exports bool) bool {
	if word == nil {
		return exports
	}
	for _, field := range s.present(word) {
		name, value, isPair := strings.Cut(field.value(), "=")
		switch {
		case !known(name):
			s.unsure = true
		case strings.HasPrefix(name, "-"):
			exports = exports || strings.Contains(name, "x")
		case isPair && exports:
			s.export(name, value)
		case isPair:
			s.assign(name, value)
		}
	}
	return exports
}

// expandEnviron shows a shell's variables to the expander.
type expandEnviron struct{ *shell }

func (e expandEnviron) Get(name string) expand.Variable {
	v := e.lookUp(name)
	if v.swept {
		e.sweeps++
	}
	if name != "IFS" && v.String() == "" {
		e.empties++
	}
	return v.Variable
}

func (e expandEnviron) Set(name string, v expand.Variable) error {
	e.set(name, variable{Variable: v})
	return nil
}

func (e expandEnviron) Each(yield func(string, expand.Variable) bool) {
	for name, v := range e.variables {
		if !yield(name, v.Variable) {
			return
		}
	}
}

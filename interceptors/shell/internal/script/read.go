package script

import (
	"cmp"
	"strings"
)

func str(choices ...string) value { return value{choices: choices} }

func (r *evaluator) peek(n int) token {
	if n < len(r.tokens) {
		return r.tokens[n]
	}
	return token{}
}

func (r *evaluator) at(n int, kind tokenKind, texts ...string) bool {
	t := r.peek(n)
	return t.kind == kind && among(t.text, texts...)
}

func (r *evaluator) skip(n int) { r.tokens = r.tokens[min(n, len(r.tokens)):] }

// sequence reads arguments, items or statements up to a closing bracket.
func (r *evaluator) sequence(closer string) value {
	list := value{items: []value{}, keywords: map[string]value{}}
	statements := closer == "" || closer == "}"
	for fresh := true; r.peek(0).kind != end; {
		switch key := r.peek(0); {
		case r.at(0, symbol, closer):
			r.skip(1)
			return list
		case r.at(0, symbol, ",", ";", "\n"):
			fresh = fresh || key.text != "\n" || statements
			r.skip(1)
		case r.at(0, name, "for", "const", "let", "var", "my", "with"):
			r.skip(1)
		case key.kind == name && (r.at(1, symbol, "=") || closer != "" && fresh && r.at(1, symbol, ":")):
			assigns := r.at(1, symbol, "=") && (statements || r.language != Python)
			r.skip(2)
			if list.keywords[key.text] = r.wholeExpression(); assigns {
				r.variables[key.text] = list.keywords[key.text]
			}
			fresh = false
		case key.kind == name && r.at(1, name, "in", "of"):
			r.skip(2)
			r.variables[key.text] = str(r.strings(r.expression())...)
			list.items = append(list.items[:max(0, len(list.items)-1)], value{})
		case key.kind == name && r.at(1, symbol, "+="):
			r.variables[key.text] = value{}
			r.skip(2)
		case fresh:
			list.items, fresh = append(list.items, r.wholeExpression()), false
		default:
			r.expression()
		}
	}
	return list
}

// wholeExpression is expression, but unknown where an operator that is not
// understood follows.
func (r *evaluator) wholeExpression() value {
	v := r.expression()
	if r.peek(0).kind == end || r.at(0, symbol, ",", ";", "\n", ")", "]", "}") {
		return v
	}
	return value{}
}

func (r *evaluator) expression() value {
	if r.depth++; r.depth > maxDepth {
		r.tokens = nil
	}
	defer func() { r.depth-- }()
	v := r.term()
	for {
		switch {
		case r.at(0, symbol, "+"), r.at(0, symbol, ".") && (r.language == Perl || r.language == PHP):
			r.skip(1)
			v = r.concatenate(v, "", r.term())
		case r.at(0, symbol, "/"):
			r.skip(1)
			v = r.concatenate(v, "/", r.term())
		case r.at(0, name, "as") && r.peek(1).kind == name:
			r.variables[r.peek(1).text] = v
			r.skip(2)
		default:
			return v
		}
	}
}

func (r *evaluator) term() value {
	v := r.primary()
	for {
		switch {
		case r.at(0, symbol, ".") && r.peek(1).kind == name && r.peek(1).text[0] != '$':
			member := r.peek(1).text
			r.skip(2)
			if args, called := r.arguments(); called {
				v.name = cmp.Or(v.name, "?")
				v = r.call(v, member, args)
			} else {
				v = r.member(v, member)
			}
		case r.at(0, symbol, "["), r.at(0, symbol, "{") && v.name == "$ENV":
			key := r.primary()
			if len(key.items) != 1 {
				return value{}
			}
			v = r.member(v, key.items[0].name+strings.Join(key.items[0].choices, ""))
		default:
			return v
		}
	}
}

// arguments reads a call's arguments, which in Ruby and Perl need no brackets.
func (r *evaluator) arguments() (value, bool) {
	if r.at(0, symbol, "(") {
		r.skip(1)
		return r.sequence(")"), true
	}
	next := r.peek(0)
	if r.language != Ruby && r.language != Perl || next.kind != text && !r.at(0, name, "my", "glob") && !strings.HasPrefix(next.text, "$") {
		return value{}, false
	}
	var args value
	for ; ; r.skip(1) {
		if args.items = append(args.items, r.expression()); !r.at(0, symbol, ",") {
			return args, true
		}
	}
}

func (r *evaluator) primary() value {
	for r.at(0, name, "await", "new", "my") {
		r.skip(1)
	}
	t := r.peek(0)
	r.skip(1)
	switch {
	case t.kind == text:
		return r.interpolate(t)
	case t.kind == command:
		r.emit(Shell, r.interpolate(t))
	case t.kind == name:
		if v, ok := r.variables[t.text]; ok && !r.at(0, symbol, "(") {
			return v
		}
		if args, called := r.arguments(); called {
			return r.call(value{}, t.text, args)
		}
		return value{name: t.text}
	case t.text == "(":
		list := r.sequence(")")
		if len(list.items) == 1 {
			return list.items[0]
		}
		return list
	case t.text == "[":
		return r.sequence("]")
	case t.text == "{":
		return r.sequence("}")
	}
	return value{}
}

// interpolate fills in the plain variables in a string.
func (r *evaluator) interpolate(t token) value {
	v, rest := str(""), t.text
	for t.opener != "" && strings.Contains(rest, t.opener) {
		before, after, _ := strings.Cut(rest, t.opener)
		variable := "$" + after[:nameLength(after)]
		if rest = after[len(variable)-1:]; t.opener != "$" {
			variable, rest, _ = strings.Cut(after, "}")
		}
		v = r.concatenate(r.concatenate(v, "", str(before)), "", r.variables[variable])
	}
	if rest == t.text {
		return str(rest)
	}
	return r.concatenate(v, "", str(rest))
}

// texts returns the strings that v may be.
func (r *evaluator) texts(v value) []string {
	if v.choices == nil {
		return []string{r.Unknown}
	}
	return v.choices
}

// strings is texts for each item of a list.
func (r *evaluator) strings(v value) []string {
	if v.items == nil {
		return r.texts(v)
	}
	all := []string{}
	for _, item := range v.items {
		all = append(all, r.texts(item)...)
	}
	return all[:min(len(all), maxChoices)]
}

func (r *evaluator) concatenate(a value, separator string, b value) value {
	if a.choices == nil && b.choices == nil {
		return value{}
	}
	joined := []string{}
	for _, left := range r.texts(a) {
		for _, right := range r.texts(b) {
			r.built += len(left) + len(right) + 1
			if len(joined) == maxChoices || len(left)+len(right) > maxText || r.built > maxBuilt {
				return value{}
			}
			if separator == "/" && strings.HasPrefix(right, "/") && r.language == Python {
				joined = append(joined, right)
			} else {
				joined = append(joined, left+separator+right)
			}
		}
	}
	return str(joined...)
}

package policy

// WeakensChecks reports whether a rule is of the built-in pack about checks that prove less than they did.
func (r Rule) WeakensChecks() bool {
	return r.Origin.Layer == Builtin && r.Origin.File == "weakened.toml"
}

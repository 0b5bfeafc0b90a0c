// Package environ reads and changes an environment that is given as a list of NAME=VALUE.
package environ

import "slices"

// Lookup returns a variable's value, and whether it is set. Of several entries the last counts.
func Lookup(env []string, name string) (string, bool) {
	for _, pair := range slices.Backward(env) {
		if sets(pair, name) {
			return pair[len(name)+1:], true
		}
	}
	return "", false
}

// Get is [Lookup] for a caller to whom empty and unset are alike.
func Get(env []string, name string) string {
	value, _ := Lookup(env, name)
	return value
}

// With returns a copy of env with name set to value, or without it where value is "".
func With(env []string, name, value string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return sets(pair, name) })
	if value == "" {
		return env
	}
	return append(env, name+"="+value)
}

func sets(pair, name string) bool {
	return len(pair) > len(name) && pair[len(name)] == '=' && pair[:len(name)] == name
}

// SearchPath returns PATH or, where that is not set, the folders that execvp searches then.
func SearchPath(env []string) string {
	if path, set := Lookup(env, "PATH"); set {
		return path
	}
	return "/usr/bin:/bin"
}

// Package environ reads an environment that is given as a list of NAME=VALUE.
package environ

import "slices"

// Lookup returns a variable's value, and whether it is set. Of several entries the last counts.
func Lookup(env []string, name string) (string, bool) {
	for _, pair := range slices.Backward(env) {
		if len(pair) > len(name) && pair[len(name)] == '=' && pair[:len(name)] == name {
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

// SearchPath returns PATH or, where that is not set, the folders that execvp searches then.
func SearchPath(env []string) string {
	if path, set := Lookup(env, "PATH"); set {
		return path
	}
	return "/usr/bin:/bin"
}

package git

import (
	"slices"
	"strings"
)

// Setting is one line of git's configuration. The section and the last part of
// its key are in lower case.
type Setting struct{ Key, Value string }

// Config is git's configuration, in the order that git reads it.
type Config []Setting

// Config returns the configuration that git uses here, the user's included.
func (s *State) Config() Config {
	config, _ := s.config.get(s, func() (Config, error) {
		items, err := s.List("config", "--list", "-z")
		var config Config
		for _, item := range items {
			key, value, _ := strings.Cut(item, "\n")
			config = append(config, Setting{key, value})
		}
		return config, err
	})
	return config
}

// Get returns the value that is in force for a key.
func (c Config) Get(key string) (string, bool) {
	for _, setting := range slices.Backward(c) {
		if strings.EqualFold(setting.Key, key) {
			return setting.Value, true
		}
	}
	return "", false
}

// Remote returns the values of remote.NAME.field; for all remotes if name is "".
func (c Config) Remote(name, field string) []string {
	var values []string
	for _, setting := range c {
		rest, isRemote := strings.CutPrefix(setting.Key, "remote.")
		if of, ok := strings.CutSuffix(rest, "."+field); isRemote && ok && (name == "" || name == of) {
			values = append(values, setting.Value)
		}
	}
	return values
}

// URLs returns where a remote is fetched from and pushed to; for all remotes if
// name is "".
func (c Config) URLs(name string) []string {
	return append(c.Remote(name, "url"), c.Remote(name, "pushurl")...)
}

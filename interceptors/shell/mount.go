package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// mount is a folder of this machine that a container may write to. What is done
// there is done by a daemon, so the kernel interceptor never sees it.
type mount struct{ host, inside string }

// enterContainer gives sub the bind mounts and the working directory of docker run.
func (c *call) enterContainer(sub *shell) {
	if c.Remote {
		return
	}
	add := func(host, inside string, readOnly bool) {
		// Any other source is a volume's name.
		isPath := strings.HasPrefix(host, "/") || strings.HasPrefix(host, ".")
		if host = resolve(c.dir, host); isPath && !readOnly && known(host+inside) && path.IsAbs(inside) {
			sub.mounts = append(sub.mounts, mount{host, path.Clean(inside)})
		}
	}
	for _, volume := range c.args.all("--volume") {
		host, rest, _ := strings.Cut(volume.value(), ":")
		inside, options, _ := strings.Cut(rest, ":")
		add(host, inside, slices.Contains(strings.Split(options, ","), "ro"))
	}
	for _, spec := range c.args.all("--mount") {
		options := map[string]string{}
		for option := range strings.SplitSeq(spec.value(), ",") {
			name, value, _ := strings.Cut(option, "=")
			options[name] = cmp.Or(value, "true")
		}
		add(cmp.Or(options["source"], options["src"]), cmp.Or(options["target"], options["dst"], options["destination"]),
			listed("true 1", cmp.Or(options["readonly"], options["ro"])))
	}
	// The deepest mount hides the others.
	slices.SortFunc(sub.mounts, func(a, b mount) int { return len(b.inside) - len(a.inside) })
	if dir, ok := c.value("--workdir"); ok && len(sub.mounts) > 0 {
		sub.dir = resolve("/", dir.value())
	}
}

// onHost returns where a container's path lies on this machine, if it does.
func (s *shell) onHost(inside string) (string, bool) {
	for _, m := range s.mounts {
		if rest, ok := files.Within(m.inside, inside); ok {
			return path.Join(m.host, rest), true
		}
	}
	return inside, false
}

// isHere reports whether a path that call.resolve returned is one of this machine's.
func (s *shell) isHere(resolved string) bool {
	return !s.remote || slices.ContainsFunc(s.mounts, func(m mount) bool { return files.Contains(m.host, resolved) })
}

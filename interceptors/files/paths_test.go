package files

import "testing"

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		dir, path, rest string
		ok              bool
	}{
		{"/a", "/a", ".", true},
		{"/a", "/a/b/c", "b/c", true},
		{"/a", "/ab", "", false},
		{"/a/b", "/a", "", false},
		{"/", "/a", "a", true},
		{"", "/a", "", false},
	} {
		if rest, ok := Within(c.dir, c.path); rest != c.rest || ok != c.ok {
			t.Errorf("Within(%q, %q) = %q, %v; want %q, %v", c.dir, c.path, rest, ok, c.rest, c.ok)
		}
	}
}

func TestRelativeXDGFolderIsIgnored(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	t.Setenv("XDG_DATA_HOME", "data")
	t.Setenv("XDG_CONFIG_HOME", "/etc/xdg")
	if got := Data(); got != "/home/someone/.local/share/guard" {
		t.Errorf("Data() = %q", got)
	}
	if got := Config(); got != "/etc/xdg/guard" {
		t.Errorf("Config() = %q", got)
	}
}

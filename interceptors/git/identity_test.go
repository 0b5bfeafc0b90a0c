package git

import "testing"

func TestARemoteIsKnownHoweverItIsSpelt(t *testing.T) {
	var p Project
	want := p.RemoteID("https://example.com/team/shop")
	for address, same := range map[string]bool{
		"git@example.com:team/shop.git":                 true,
		"ssh://git@example.com:22/Team/Shop.git/":       true,
		"https://ci:password@EXAMPLE.com/team/shop.git": true,
		"https://example.com/other/shop":                false,
		"https://example.org/team/shop":                 false,
		"/team/shop":                                    false,
	} {
		if got := p.RemoteID(address) == want; got != same {
			t.Errorf("%s is the same: %t", address, got)
		}
	}
}

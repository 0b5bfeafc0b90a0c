package codexconf

import "testing"

func TestTheUsersOwnHooksStayTrustedWhenGuardsGo(t *testing.T) {
	const own = "model = 'x' # mine\n"
	place := map[string]int{"PreToolUse": 0}
	text, err := Move{File: "/h/hooks.json", After: place, Hashes: map[string]string{"/flags:pre_tool_use:0:0": "sha256:1"}}.Apply([]byte(own))
	if want := own + "\n[hooks.state.\"/h/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:1\"\n"; err != nil || string(text) != want {
		t.Fatalf("got %s, %v", text, err)
	}
	later := func(place string) string {
		return "\n[hooks.state.\"/h/hooks.json:pre_tool_use:" + place + ":0\"]\ntrusted_hash = \"sha256:2\"\n"
	}
	text, err = Move{File: "/h/hooks.json", Before: place}.Apply(append(text, later("1")...))
	if err != nil || string(text) != own+later("0") {
		t.Errorf("got %s, %v", text, err)
	}
}

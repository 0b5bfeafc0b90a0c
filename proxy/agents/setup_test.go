package agents

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"guard/interceptors/files"
)

func TestGeminiSetupLeavesTheRestAsItWas(t *testing.T) {
	for _, before := range []string{
		"{}", "{\n  \"theme\": \"dark\"\n}\n", "{\r\n\t\"a\": 1.50, // why\r\n\t\"b\": \"\\u00e9\" /* so */\r\n}",
		`{"hooks": {"BeforeTool": [ {"hooks": [{"command": "mine"}]} ] , "Other": []}, "z": 1}`,
	} {
		agent, in, setup := invoke(t, "gemini")
		target, link := setup.StateDir+"/dotfiles/gemini.json", setup.StateDir+"/.gemini/settings.json"
		write(t, target, before)
		write(t, setup.StateDir+"/.gemini/other", "")
		write(t, setup.StateDir+"/it's guard", "")
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
		step := func(change Change, err error) bool {
			if text := read(t, target); err != nil || json.Valid([]byte(before)) && !json.Valid([]byte(text)) {
				t.Fatalf("%s: %v\n%s", before, err, text)
			}
			return change.Changed
		}
		if !step(agent.SetUp(in, Install{Guard: "/gone"})) || !strings.Contains(agent.Hooks(in, setup).Why, "no longer there") {
			t.Errorf("%s: a missing guard goes unnoticed", before)
		}
		guard := setup.StateDir + "/it's guard"
		if !step(agent.SetUp(in, Install{Guard: guard})) || step(agent.SetUp(in, Install{Guard: guard})) || !agent.Hooks(in, setup).Live {
			t.Errorf("%s: set-up gives %s", before, read(t, target))
		}
		if !step(agent.RemoveSetUp(in.Env)) || step(agent.RemoveSetUp(in.Env)) || read(t, target) != before {
			t.Errorf("%q comes back as %q", before, read(t, target))
		}
	}
}

func TestGeminiSetupWithNoSettingsOrBrokenOnes(t *testing.T) {
	agent, in, setup := invoke(t, "gemini")
	file := setup.StateDir + "/.gemini/settings.json"
	if change, err := agent.RemoveSetUp(in.Env); err != nil || change.Changed || files.IsRegular(file) {
		t.Errorf("removing from nothing: %+v, %v", change, err)
	}
	if change, err := agent.SetUp(in, Install{Guard: "/g"}); err != nil || !change.Changed || !json.Valid([]byte(read(t, file))) {
		t.Errorf("adding to nothing: %+v, %v", change, err)
	}
	for broken, want := range map[string]string{"{\n\"a\": }": "settings.json: line 2", `{"hooks": 1}`: "not an object",
		"[]": "not an object"} {
		write(t, file, broken)
		if _, err := agent.SetUp(in, Install{Guard: "/g"}); err == nil || !strings.Contains(err.Error(), want) || read(t, file) != broken {
			t.Errorf("%s: %v", broken, err)
		}
	}
}

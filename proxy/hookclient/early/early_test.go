package early_test

import (
	"testing"

	"guard/proxy/hookclient/early"
)

func TestAConversationHasOneSocket(t *testing.T) {
	name := func(payload string) string { return early.SocketName([]byte(payload)) }
	want := name(`{"session_id":"a"}`)
	for _, payload := range []string{
		`{ "cwd" : "/x" , "session_id" : "a" }`,
		`{"conversation_id":"a","session_id":"b"}`,
		`{"sessionId":"a"}`,
		`{"cwd":"a","session_id":null}`,
		`{"session_id":"b","agent_id":"b","parent_agent_id":"a"}`,
		`{"session_id":"a","agent_id":"b","parent_agent_id":"c"}`,
		`{"session_id":"a","tool_input":{"session_id":"b"},"list":["session_id","b"]}`,
		`{"prompt":"\\","text":"\",\"conversation_id\":\"b\" {[","n":1,"session_id":"a"}`,
		`{"kind":"conversation_id","other":"b","session_id":"a"}`,
		"\ufeff" + `{"session_id":"a","cut":"short\`,
	} {
		if got := name(payload); got != want {
			t.Errorf("%s: %s, want %s", payload, got, want)
		}
	}
	if name(`{"session_id":"b"}`) == want {
		t.Error("two conversations share a socket")
	}
}

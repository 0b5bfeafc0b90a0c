package proxy

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"guard/proxy/session/live"
	"guard/proxy/session/wire"
)

func TestAnIdleSupervisorEndsThoughItsAgentLives(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	c := &conversation{socket: home + "/socket", idleEnd: idleEnd}
	listener, err := wire.Listen(c.socket)
	if err != nil {
		t.Fatal(err)
	}
	payload := fmt.Appendf(nil, `{"hook_event_name":"UserPromptSubmit","cwd":%q,"prompt":"work"}`, t.TempDir())
	c.answer(t.Context(), wire.Request{Hook: &wire.Hook{Agent: "codex", Payload: payload, Parent: os.Getpid()}})
	isOurs := func(s *live.Session) bool { return s.PID == os.Getpid() }
	if c.endIfDue(listener) || !slices.ContainsFunc(live.List(), isOurs) {
		t.Fatal("it ended at once")
	}
	c.heard = c.heard.Add(-idleEnd)
	if !c.endIfDue(listener) || slices.ContainsFunc(live.List(), isOurs) || wire.Listening(c.socket) {
		t.Error("it goes on")
	}
}

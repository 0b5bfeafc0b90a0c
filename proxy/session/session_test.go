package session

import (
	"context"
	"strings"
	"testing"

	"guard/proxy/session/wire"
)

func TestAFaultInJudgingRefusesOnlyThatCall(t *testing.T) {
	var broken Router
	reply := broken.Answer(context.Background(), wire.Request{Hook: &wire.Hook{Agent: "codex"}})
	if !reply.Refuse || !strings.Contains(reply.Message, "a fault in guard") {
		t.Errorf("got %+v", reply)
	}
}

package agents

import "guard/proxy/briefing"

type codex struct{}

func (codex) inspect(in Invocation) Launch       { return Launch{Dir: in.Dir} }
func (codex) hooks(Invocation, Setup) HookStatus { return HookStatus{} }
func (codex) prepare(in Invocation, _ Setup) (Prepared, error) {
	return Prepared{Args: in.Args, Env: in.Env}, nil
}
func (codex) decode([]byte) (Event, error)      { return Event{Kind: Other}, nil }
func (codex) encode(Event, Reply) []byte        { return nil }
func (codex) native(Invocation) briefing.Native { return briefing.Native{CodexChain: true} }

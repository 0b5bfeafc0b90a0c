// Package hookclient is what runs on each call of an agent's hook.
package hookclient

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"guard/interceptors/files"
	"guard/proxy/agents"
	"guard/proxy/hookclient/early"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
)

// Call puts one call of an agent's hook to the session around this process, and
// returns what the hook must print. It opens no database and reads no policy.
// flag is "" for the hook of one launch, and one of wire's for an installed hook.
func Call(agentName, flag string, input io.Reader, begun early.Progress) ([]byte, error) {
	agent := agents.Find(agentName, nil)
	if agent == nil {
		return nil, fmt.Errorf("no hook dialect is called %q", agentName)
	}
	// The supervisor refuses a payload that is cut short or too long. The rest
	// is drained, since an agent takes a broken pipe for a failed hook.
	payload, _ := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(begun.Input), input), agents.MaxPayload+1))
	_, _ = io.Copy(io.Discard, input)
	payload = early.WithoutMark(payload)
	socket := os.Getenv(live.SocketVariable)
	call := wire.Hook{Agent: agentName, Payload: payload}
	switch outside := socket == "" || flag != "" && live.Ended(socket); {
	case outside && (flag == "" || os.Getenv(early.DisableVariable) == "1"),
		socket != "" && flag == wire.FlagOutside && (!outside || confined()):
		return nil, nil
	case outside:
		reply, err := callConversation(call, begun.Reply)
		if err != nil {
			reply.Refuse, reply.Message = true, fmt.Sprintf("guard: refused: guard's supervisor cannot be reached (%v), "+
				"so nothing can be checked against the project's rules. Stop, and tell the user to run guard doctor.", err)
		}
		if reply.Refuse {
			return refusal(agent.Caller(payload), payload, reply.Message), nil
		}
		return reply.Output, nil
	}
	reply, err := ask(socket, wire.Request{Member: os.Getenv(wire.MemberVariable), Hook: &call}, begun.Reply)
	if err == nil && !reply.Refuse || live.Ended(socket) {
		return reply.Output, nil
	}
	if err != nil {
		reply.Message = Unreachable(err)
	}
	return refusal(agent, payload, reply.Message), nil
}

// confined reports whether a sandbox hides guard's data from this hook, as Copilot's does. A
// session's folder that is out of sight there has not ended, and the launch has hooks of its own.
func confined() bool {
	_, err := os.Stat(files.Data())
	return err != nil
}

// ask makes a call, unless it has been answered: a second one could ask the user again.
func ask(socket string, request wire.Request, answered []byte) (reply wire.Reply, err error) {
	if answered == nil {
		return wire.Call(socket, request)
	}
	err = json.Unmarshal(answered, &reply)
	return reply, err
}

func refusal(agent *agents.Agent, payload []byte, reason string) []byte {
	event, _ := agent.Decode(payload)
	return agent.Encode(event, agents.Reply{Deny: event.Kind != agents.Stop, Reason: reason})
}

// Unreachable words the refusal of a client that got no answer from its session.
func Unreachable(cause error) string {
	const consequence = "so nothing can be checked against the project's rules. "
	if _, alive := live.Around(); alive {
		return fmt.Sprintf("guard: refused: guard's supervisor is out of reach from here (%v), %s"+
			"Stop, and tell the user: a sandbox may be forbidding its socket.", cause, consequence)
	}
	return "guard: refused: guard's supervisor has died, " + consequence + "Stop, and tell the user to start the session again."
}

package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// format is one provider's API.
type format struct {
	read  func(body []byte) (conversation, error)
	write func(w io.Writer, a answer)
}

func formatOf(path string) *format {
	switch {
	case strings.HasSuffix(path, "/responses"):
		return &format{readResponses, writeResponses}
	case strings.HasSuffix(path, "/messages"):
		return &format{readMessages, writeMessages}
	case strings.HasSuffix(path, "/chat/completions"):
		return &format{readChat, writeChat}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return &format{readGenerate, writeGenerate}
	}
	return nil
}

type conversation struct {
	tools []string
	turns []turn
}

type turn struct {
	role role
	text string
}

type role string

const (
	system    role = "system"
	user      role = "user"
	assistant role = "assistant"
	result    role = "tool"
)

func (c *conversation) add(r role, t text) { c.turns = append(c.turns, turn{r, string(t)}) }

// answer holds a call, or else text.
type answer struct {
	id   string
	text string
	call call
}

// text is content that may be a string, or a list of parts with text in them.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text string
		// Codex puts one agent's message to another here, as the model wrote it.
		Sealed string `json:"encrypted_content"`
	}
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += text(part.Text + part.Sealed + "\n")
	}
	return nil
}

// send writes one server-sent event, named after its type if it has one.
func send(w io.Writer, event object) {
	if name, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(event))
}

// readResponses and writeResponses speak OpenAI's Responses API, as Codex does.
func readResponses(body []byte) (conversation, error) {
	type tool struct {
		Name  string
		Tools []struct{ Name string }
	}
	var request struct {
		Instructions text
		Tools        []tool
		Input        []struct {
			Type            string
			Role            role
			Content, Output text
			Tools           []tool
		}
	}
	var c conversation
	err := json.Unmarshal(body, &request)
	for _, item := range request.Input {
		request.Tools = append(request.Tools, item.Tools...)
	}
	for _, t := range request.Tools {
		c.tools = append(c.tools, t.Name)
		for _, inner := range t.Tools {
			c.tools = append(c.tools, t.Name+"."+inner.Name)
		}
	}
	c.add(system, request.Instructions)
	for _, item := range request.Input {
		switch {
		case strings.HasSuffix(item.Type, "_output"):
			c.add(result, item.Output)
		case item.Type == "agent_message":
			c.add(user, item.Content)
		case strings.HasSuffix(item.Type, "_call"):
			c.add(assistant, "")
		default:
			c.add(item.Role, item.Content)
		}
	}
	return c, err
}

func writeResponses(w io.Writer, a answer) {
	item := object{"type": "message", "role": assistant, "id": "msg_" + a.id, "content": []object{{"type": "output_text", "text": a.text}}}
	switch {
	case a.call.freeform:
		item = object{"type": "custom_tool_call", "call_id": a.id, "name": a.call.tool, "input": a.call.input}
	case a.call.tool != "":
		item = object{"type": "function_call", "call_id": a.id, "name": a.call.tool, "arguments": a.call.input}
	}
	if a.call.namespace != "" {
		item["namespace"] = a.call.namespace
	}
	send(w, object{"type": "response.created", "response": object{"id": "resp_" + a.id}})
	send(w, object{"type": "response.output_item.done", "item": item})
	send(w, object{"type": "response.completed", "response": object{"id": "resp_" + a.id, "usage": object{
		"input_tokens": InputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}

// readMessages and writeMessages speak Anthropic's Messages API.
func readMessages(body []byte) (conversation, error) {
	var request struct {
		System   text
		Tools    []struct{ Name string }
		Messages []struct {
			Role    role
			Content json.RawMessage
		}
	}
	var c conversation
	err := json.Unmarshal(body, &request)
	for _, t := range request.Tools {
		c.tools = append(c.tools, t.Name)
	}
	c.add(system, request.System)
	for _, message := range request.Messages {
		var blocks []struct {
			Type          string
			Text, Content text
		}
		var plain text
		if json.Unmarshal(message.Content, &blocks) != nil && json.Unmarshal(message.Content, &plain) == nil {
			c.add(message.Role, plain)
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				c.add(result, block.Content)
			} else {
				c.add(message.Role, block.Text)
			}
		}
	}
	return c, err
}

func writeMessages(w io.Writer, a answer) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.call.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.call.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": a.call.input}, "tool_use"
	}
	send(w, object{"type": "message_start", "message": object{
		"id": "msg_" + a.id, "type": "message", "role": assistant, "model": "scripted", "content": []object{},
		"usage": object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1},
	}})
	send(w, object{"type": "content_block_start", "index": 0, "content_block": block})
	send(w, object{"type": "content_block_delta", "index": 0, "delta": delta})
	send(w, object{"type": "content_block_stop", "index": 0})
	send(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	send(w, object{"type": "message_stop"})
}

// readChat and writeChat speak OpenAI's Chat Completions API, as opencode and Copilot do.
func readChat(body []byte) (conversation, error) {
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    role
			Content text
		}
	}
	var c conversation
	err := json.Unmarshal(body, &request)
	for _, t := range request.Tools {
		c.tools = append(c.tools, t.Function.Name)
	}
	for _, message := range request.Messages {
		c.add(message.Role, message.Content)
	}
	return c, err
}

func writeChat(w io.Writer, a answer) {
	delta, stop := object{"role": assistant, "content": a.text}, "stop"
	if a.call.tool != "" {
		delta, stop = object{"role": assistant, "tool_calls": []object{{
			"index": 0, "id": a.id, "type": "function", "function": object{"name": a.call.tool, "arguments": a.call.input},
		}}}, "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": "chat_" + a.id, "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": []object{choice}}
	}
	send(w, chunk(object{"index": 0, "delta": delta}))
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": stop})
	last["usage"] = object{
		"prompt_tokens": InputTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
		"completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}
	send(w, last)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// readGenerate and writeGenerate speak Google's Gemini API.
func readGenerate(body []byte) (conversation, error) {
	var request struct {
		SystemInstruction struct{ Parts text }
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		Contents          []struct {
			Role  role
			Parts []struct {
				Text             text
				FunctionResponse *struct{ Response struct{ Output, Error text } }
			}
		}
	}
	var c conversation
	err := json.Unmarshal(body, &request)
	for _, t := range request.Tools {
		for _, declared := range t.FunctionDeclarations {
			c.tools = append(c.tools, declared.Name)
		}
	}
	c.add(system, request.SystemInstruction.Parts)
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			switch {
			case part.FunctionResponse != nil:
				c.add(result, part.FunctionResponse.Response.Output+part.FunctionResponse.Response.Error)
			case content.Role == "model":
				c.add(assistant, "")
			default:
				c.add(user, part.Text)
			}
		}
	}
	return c, err
}

func writeGenerate(w io.Writer, a answer) {
	part := object{"text": a.text}
	if a.call.tool != "" {
		part = object{"functionCall": object{"name": a.call.tool, "args": json.RawMessage(a.call.input)}}
	}
	send(w, object{
		"candidates": []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
		},
	})
}

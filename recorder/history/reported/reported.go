// Package reported reads the small shapes that an agent's hooks and its own log
// have in common: a tool's arguments, a count of tokens, a command's exit status.
package reported

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"guard/recorder"
)

// Lenient returns as much of a JSON value as fits its type.
func Lenient[T any](text []byte) (value T) {
	_ = json.Unmarshal(text, &value)
	return value
}

// ToolInput holds every agent's spelling of a tool's arguments.
type ToolInput struct {
	Command string `json:"command"`
	Workdir string `json:"workdir"`
	DirPath string `json:"dir_path"`

	Path          string `json:"path"`
	FilePath      string `json:"file_path"`
	FilePathCamel string `json:"filePath"`
	NotebookPath  string `json:"notebook_path"`

	Content   *string `json:"content"`
	FileText  *string `json:"file_text"`
	PatchText string  `json:"patchText"`
	Replacement
	Edits []Replacement `json:"edits"`
}

// File returns the path that the tool is given, under any name.
func (in ToolInput) File() string {
	return cmp.Or(in.FilePath, in.FilePathCamel, in.NotebookPath, in.Path, in.DirPath)
}

// Whole returns the file's whole new text, or nil for an edit of a part.
func (in ToolInput) Whole() *string { return cmp.Or(in.Content, in.FileText) }

// Replacements returns the edits of parts, in order.
func (in ToolInput) Replacements() []Replacement {
	if len(in.Edits) > 0 {
		return in.Edits
	}
	return []Replacement{in.Replacement}
}

// Replacement puts one text in the place of another.
type Replacement struct {
	OldString     string `json:"old_string"`
	OldStr        string `json:"old_str"`
	OldCamel      string `json:"oldString"`
	NewString     string `json:"new_string"`
	NewStr        string `json:"new_str"`
	NewCamel      string `json:"newString"`
	All           bool   `json:"replace_all"`
	AllCamel      bool   `json:"replaceAll"`
	AllowMultiple bool   `json:"allow_multiple"`
}

// Texts returns what goes and what comes.
func (r Replacement) Texts() (before, after string) {
	return cmp.Or(r.OldString, r.OldStr, r.OldCamel), cmp.Or(r.NewString, r.NewStr, r.NewCamel)
}

// ClaudeUsage is a message's usage, whose input leaves out the cache.
type ClaudeUsage struct {
	Input   int64 `json:"input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

// Tokens returns the usage as the record counts it.
func (u ClaudeUsage) Tokens() recorder.Tokens {
	return recorder.Tokens{Input: u.Input + u.Written + u.Read, Cached: u.Read, Output: u.Output}
}

// CodexUsage is one request's usage, or a running total.
type CodexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

// Tokens returns the usage as the record counts it.
func (u CodexUsage) Tokens() recorder.Tokens {
	return recorder.Tokens{Input: u.Input, Cached: u.Cached, Output: u.Output}
}

// GeminiUsage is a message's tokens, whose output leaves out its thoughts.
type GeminiUsage struct{ Input, Cached, Output, Thoughts int64 }

// Tokens returns the usage as the record counts it.
func (u GeminiUsage) Tokens() recorder.Tokens {
	return recorder.Tokens{Input: u.Input, Cached: u.Cached, Output: u.Output + u.Thoughts}
}

// CopilotUsage is one request's usage, or a running total.
type CopilotUsage struct {
	Model                                      string
	InputTokens, CacheReadTokens, OutputTokens int64
}

// Tokens returns the usage as the record counts it.
func (u CopilotUsage) Tokens() recorder.Tokens {
	return recorder.Tokens{Input: u.InputTokens, Cached: u.CacheReadTokens, Output: u.OutputTokens}
}

// ClaudeStatus reads the start of a failed command's result.
func ClaudeStatus(result string) (status int, ended bool) {
	_, err := fmt.Sscanf(result, "Exit code %d", &status)
	return status, err == nil
}

// GeminiStatus reads the lines that close a command's output. Status 0 has none.
func GeminiStatus(output string) (status int, ended bool) {
	end := strings.LastIndex(output, "\nProcess Group PGID: ")
	if end < 0 {
		return 0, false
	}
	// Older versions write these two lines even where they have nothing to say.
	output = strings.TrimSuffix(output[:end], "\nBackground PIDs: (none)")
	output = strings.TrimSuffix(strings.TrimSuffix(output, "\nSignal: (none)"), "\nSignal: 0")
	last := output[strings.LastIndexByte(output, '\n')+1:]
	_, _ = fmt.Sscanf(last, "Exit Code: %d", &status)
	return status, !strings.HasPrefix(last, "Signal: ") && !strings.HasPrefix(last, "Background PIDs: ") && last != "Exit Code: (none)"
}

// CopilotStatus reads the line that closes a command's output.
func CopilotStatus(output string) (status int, ended bool) {
	const ending = " with exit code "
	at := strings.LastIndex(output, ending)
	if at < 0 {
		return 0, false
	}
	_, err := fmt.Sscanf(output[at+len(ending):], "%d>", &status)
	return status, err == nil
}

// OpencodePrompt undoes what opencode run does to an argument with a space in it.
func OpencodePrompt(prompt string) string {
	if len(prompt) < 2 || prompt[0] != '"' || prompt[len(prompt)-1] != '"' {
		return prompt
	}
	inner := prompt[1 : len(prompt)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return prompt
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

// GeminiPrompt leaves out the context from SessionStart hooks, which comes in front where there is no screen.
func GeminiPrompt(prompt string) string {
	if _, typed, ok := strings.Cut(prompt, "</hook_context>\n\n"); ok && strings.HasPrefix(prompt, "<hook_context>") {
		return typed
	}
	return prompt
}

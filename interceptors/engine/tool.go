package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/shell"
)

// argument is one value in a tool's input, with the key that it stands under.
type argument struct{ key, value string }

// toolCall judges a tool by its name and its arguments.
func (j *judgement) toolCall() {
	tool := j.action.Tool
	arguments := sync.OnceValue(func() []argument {
		var input any
		// What is not JSON is one argument, as a freeform tool takes it.
		if json.Unmarshal(j.action.Arguments, &input) != nil {
			input = string(j.action.Arguments)
		}
		return flatten(nil, "", input)
	})
	for _, r := range j.rules.byTool {
		named := slices.ContainsFunc(r.Tool, func(pattern string) bool { return shell.MatchName(pattern, tool) })
		if named && (r.Input == nil || slices.ContainsFunc(arguments(), r.takesArgument)) && !j.excused(r, nil, nil) {
			m := r.match()
			m.Subject = tool
			m.Command = interceptors.Shorten(string(j.action.Arguments))
			j.add(nil, m)
		}
	}
	if !runsSQL(tool) {
		return
	}
	for _, a := range arguments() {
		if slices.Contains(sqlKeys, strings.ToLower(a.key)) {
			cmd := shell.AnalyzeExec([]string{"sql", "--", a.value}, shell.Context{Dir: j.action.Dir})
			cmd.Text = tool + ": " + a.value
			j.commandRules(cmd)
		}
	}
}

func (r *rule) takesArgument(a argument) bool {
	return r.Input.MatchString(a.value) || r.Input.MatchString(a.key+"="+a.value)
}

// flatten lists the values of decoded JSON, whose shape is each tool's own.
func flatten(list []argument, key string, value any) []argument {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			list = flatten(list, key, value[key])
		}
	case []any:
		for _, item := range value {
			list = flatten(list, key, item)
		}
	case string:
		list = append(list, argument{key, value})
	default:
		text, _ := json.Marshal(value) // It has just been decoded.
		list = append(list, argument{key, string(text)})
	}
	return list
}

// sqlKeys holds the names under which database tools take statements.
var sqlKeys = []string{
	"sql", "query", "queries", "statement", "statements", "sqlstatements", "sql_query", "sqlquery", "migrationsql", "ddl", "command",
}

// runsSQL tells a tool that runs its query from one that searches for it, or only explains it.
func runsSQL(tool string) bool {
	name := strings.ToLower(tool)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	return has("sql", "query", "execute", "migration", "statement", "transaction", "database", "postgres", "db") &&
		!has("search", "docs", "explain", "lint", "format", "validate")
}

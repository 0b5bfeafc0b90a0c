package recorder

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/wording"
	"guard/recorder/redact"
)

// checkEvidence gives the outcome of the last test or check among commands.
func checkEvidence(commands []Ran, secrets redact.Redactor) []Evidence {
	for _, ran := range slices.Backward(commands) {
		if !IsCheck(ran.Line) {
			continue
		}
		line := wording.Shorten(secrets.Text(ran.Line), 200)
		if ran.Status == 0 {
			return []Evidence{{Fact: CheckPassed, Text: "its last check passed: " + line}}
		}
		return []Evidence{{Fact: CheckFailed, Text: fmt.Sprintf("its last check failed with status %d: %s", ran.Status, line)}}
	}
	return nil
}

// IsCheck reports whether a line's status is that of a test, linter or build.
// After `npm test | tail` or `npm test || true`, it is not.
func IsCheck(line string) bool {
	line = strings.TrimRight(line, "; \n")
	if !strings.Contains(line, "pipefail") {
		line = line[strings.LastIndexAny(line, "|;\n")+1:]
	}
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		if runsCheck(strings.Fields(strings.Trim(command, " ()'\""))) {
			return true
		}
	}
	return false
}

func runsCheck(words []string) bool {
	const (
		checkers = " pytest jest vitest mocha rspec phpunit tox nox unittest tsc eslint ruff mypy pyright flake8 golangci-lint shellcheck ctest bats "
		targets  = " test tests lint check checks typecheck vet clippy verify build e2e "
		runners  = " npm pnpm yarn bun deno npx go cargo make just task mvn mvnw gradle gradlew dotnet mix swift rake bazel " +
			"python python3 node uv poetry bundle bash sh zsh env time timeout "
	)
	for i, word := range words {
		word = strings.Trim(word, `'"`)
		name := word[strings.LastIndexByte(word, '/')+1:]
		parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		isTarget := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(targets, " "+part+" ") })
		switch {
		case strings.Contains(word, "=") || word == "":
		case strings.Contains(checkers, " "+name+" "), isTarget && (i > 0 || name != word):
			return true
		case slices.Contains([]string{"install", "add", "i", "get", "remove"}, word):
			return false
		case !strings.Contains(runners, " "+name+" ") && word != "run" && word != "exec" && word[0] != '-' &&
			!unicode.IsDigit(rune(word[0])) && (i == 0 || !strings.HasPrefix(words[i-1], "-") || strings.HasSuffix(words[i-1], "c")):
			return false
		}
	}
	return false
}

package secret

import (
	"slices"
	"strings"
	"unicode"
)

// shape is a kind of token that its issuer marks with a prefix.
type shape struct {
	prefix string
	// least is the shortest that the whole token can be.
	least int
	kind  string
	// more holds the characters that it may have beyond those of a word.
	more string
}

var shapes = [...]shape{
	{"sk-ant-", 20, "Anthropic API key", ""},
	{"sk-", 20, "API key", ""},
	{"sk_live_", 20, "Stripe key", ""},
	{"sk_test_", 20, "Stripe key", ""},
	{"rk_live_", 20, "Stripe key", ""},
	{"whsec_", 24, "webhook secret", "+/="},
	{"ghp_", 20, "GitHub token", ""},
	{"gho_", 20, "GitHub token", ""},
	{"ghu_", 20, "GitHub token", ""},
	{"ghs_", 20, "GitHub token", ""},
	{"ghr_", 20, "GitHub token", ""},
	{"github_pat_", 30, "GitHub token", ""},
	{"glpat-", 24, "GitLab token", ""},
	{"AKIA", 20, "AWS access key", ""},
	{"ASIA", 20, "AWS access key", ""},
	{"AIza", 35, "Google API key", ""},
	{"ya29", 30, "Google OAuth token", "."},
	{"GOCSPX-", 24, "Google client secret", ""},
	{"xoxb-", 20, "Slack token", ""},
	{"xoxp-", 20, "Slack token", ""},
	{"xoxa-", 20, "Slack token", ""},
	{"xapp-", 20, "Slack token", ""},
	{"npm_", 40, "npm token", ""},
	{"pypi-AgE", 40, "PyPI token", ""},
	{"hf_", 34, "Hugging Face token", ""},
	{"xai-", 40, "xAI API key", ""},
	{"gsk_", 40, "Groq API key", ""},
	{"dop_v1_", 40, "DigitalOcean token", ""},
	{"dckr_pat_", 30, "Docker token", ""},
	{"shpat_", 36, "Shopify token", ""},
	{"LTAI", 20, "Alibaba Cloud access key", ""},
	{"AKID", 36, "Tencent Cloud secret id", ""},
	{"AGE-SECRET-KEY-1", 60, "age secret key", ""},
	{"eyJ", 40, "JSON web token", "."},
}

// token returns the token of a known shape that starts at text[start].
func token(text string, start int) (Finding, bool) {
	for i := range shapes {
		s := &shapes[i]
		if text[start] != s.prefix[0] || !strings.HasPrefix(text[start:], s.prefix) {
			continue
		}
		end := start
		for end < len(text) && (inWord(text[end]) || strings.IndexByte(s.more, text[end]) >= 0) {
			end++
		}
		word := strings.TrimRight(text[start:end], ".")
		body := word[len(s.prefix):]
		if len(word) >= s.least && !IsPhrase(body) && (s.prefix != "eyJ" || strings.Count(word, ".") == 2) {
			return Finding{Kind: s.kind, Start: start, End: start + len(word), Guess: IsExample(body), Shaped: true}, true
		}
	}
	return Finding{}, false
}

// tokenIn returns the token that the word text[start:end] is, or that ends it after a name, as in dump_ghp_….
func tokenIn(text string, start, end int) (Finding, bool) {
	f, ok := token(text, start)
	for at := start + 1; !ok && at < min(end, start+longestName); at++ {
		if text[at-1] == '-' || text[at-1] == '_' {
			f, ok = token(text, at)
			// Names have prefixes in them too, as convert_hf_CheckpointToMegatronFormatScript has.
			ok = ok && HoldsKey(text[f.Start:f.End])
		}
	}
	return f, ok
}

// IsPhrase tells words and numbers with hyphens or underscores between them, as in sk-1234-fix-login-v2, from a token's characters.
func IsPhrase(text string) bool {
	const longestNumber, longestMixed = len("20260131"), len("utf16")
	return strings.ContainsAny(text, "-_") && (text == strings.ToLower(text) || isUpper(text)) &&
		!slices.ContainsFunc(partsOf(text), func(part string) bool {
			return hasDigit(part) && (len(part) > longestNumber || len(part) > longestMixed && hasLetter(part))
		})
}

// HoldsKey reports whether text has a run of letters and digits that no person would write.
func HoldsKey(text string) bool {
	const shortest = 12
	return slices.ContainsFunc(partsOf(text), func(part string) bool { return len(part) >= shortest && hasDigit(part) && hasLetter(part) })
}

func partsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// privateKey returns the body of the PEM block that starts at text[start]. It
// needs no END line, which a stream may not have reached yet.
func privateKey(text string, start int) (Finding, bool) {
	const dashes = "-----"
	label, _, closed := strings.Cut(text[start+len(dashes):min(len(text), start+64)], dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return Finding{}, false
	}
	from := start + len(label) + 2*len(dashes)
	end := from
	for end < len(text) && !strings.HasPrefix(text[end:], dashes) &&
		(inWord(text[end]) || strings.IndexByte("+/=\r\n\\ \t:,", text[end]) >= 0) {
		end++
	}
	body := strings.TrimSpace(text[from:end])
	from += strings.Index(text[from:end], body)
	prose := strings.Contains(body[:min(len(body), 24)], " ") && !strings.HasPrefix(body, "Proc-Type")
	key := Finding{Kind: "private key", Start: from, End: from + len(body), Guess: len(body) < 60, Shaped: true}
	return key, len(body) >= 8 && !prose
}

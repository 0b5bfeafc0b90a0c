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
	// alphabet holds the characters that may follow the prefix.
	alphabet string
}

// Where names begin as a prefix does, as ASIA_EAST1_REGION and npm_config_user_agent do, the alphabet tells them apart.
const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	base62   = capitals + "abcdefghijklmnopqrstuvwxyz"
	urlSafe  = base62 + "-_"
)

var shapes = [...]shape{
	{"sk-ant-", 20, "Anthropic API key", urlSafe},
	{"sk-", 20, "API key", urlSafe},
	{"sk_live_", 20, "Stripe key", urlSafe},
	{"sk_test_", 20, "Stripe key", urlSafe},
	{"rk_live_", 20, "Stripe key", urlSafe},
	{"whsec_", 24, "webhook secret", urlSafe + "+/="},
	{"ghp_", 20, "GitHub token", urlSafe},
	{"gho_", 20, "GitHub token", urlSafe},
	{"ghu_", 20, "GitHub token", urlSafe},
	{"ghs_", 20, "GitHub token", urlSafe},
	{"ghr_", 20, "GitHub token", urlSafe},
	{"github_pat_", 30, "GitHub token", urlSafe},
	{"glpat-", 24, "GitLab token", urlSafe},
	{"AKIA", 20, "AWS access key", capitals},
	{"ASIA", 20, "AWS access key", capitals},
	{"AIza", 35, "Google API key", urlSafe},
	{"ya29", 30, "Google OAuth token", urlSafe + "."},
	{"GOCSPX-", 24, "Google client secret", urlSafe},
	{"xoxb-", 20, "Slack token", urlSafe},
	{"xoxp-", 20, "Slack token", urlSafe},
	{"xoxa-", 20, "Slack token", urlSafe},
	{"xapp-", 20, "Slack token", urlSafe},
	{"npm_", 40, "npm token", base62},
	{"pypi-AgE", 40, "PyPI token", urlSafe},
	{"hf_", 37, "Hugging Face token", base62},
	{"xai-", 40, "xAI API key", urlSafe},
	{"gsk_", 40, "Groq API key", urlSafe},
	{"dop_v1_", 40, "DigitalOcean token", urlSafe},
	{"dckr_pat_", 30, "Docker token", urlSafe},
	{"shpat_", 36, "Shopify token", urlSafe},
	{"LTAI", 20, "Alibaba Cloud access key", base62},
	{"AKID", 36, "Tencent Cloud secret id", base62},
	{"AGE-SECRET-KEY-1", 60, "age secret key", urlSafe},
	{"eyJ", 40, "JSON web token", urlSafe + "."},
}

// token returns the token of a known shape that starts at text[start].
func token(text string, start int) (Finding, bool) {
	for i := range shapes {
		s := &shapes[i]
		if text[start] != s.prefix[0] || !strings.HasPrefix(text[start:], s.prefix) {
			continue
		}
		end := start + len(s.prefix)
		for end < len(text) && strings.IndexByte(s.alphabet, text[end]) >= 0 {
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
			// Names have prefixes and short hashes in them too, as locale-sk-SK-3f9a1c7be2d04a65b1c2.js has.
			ok = ok && slices.ContainsFunc(partsOf(text[f.Start:f.End]), func(part string) bool { return len(part) >= min(f.End-f.Start, 24) })
		}
	}
	return f, ok
}

// IsPhrase tells words and numbers with hyphens or underscores between them, as in sk-1234-fix-oauth2-login, from a token's characters.
func IsPhrase(text string) bool {
	const longestNumber, longestMixed = len("20260131"), len("ec2v2")
	return strings.ContainsAny(text, "-_") && (text == strings.ToLower(text) || isUpper(text)) &&
		!slices.ContainsFunc(partsOf(text), func(part string) bool {
			word := strings.TrimRight(part, "0123456789")
			return len(part)-len(word) > longestNumber || hasDigit(word) && len(part) > longestMixed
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

package secret

import "strings"

const (
	// longestValue bounds how far one word looks ahead, which keeps a scan linear.
	longestValue = 2048
	longestName  = 80
	blanks       = " \t\x00"
)

// Scan returns the secrets in text, which may overlap. It looks at each word once. It uses no
// regular expressions, because all of a terminal's output passes through here.
func Scan(text string) []Finding {
	var found []Finding
	for i := 0; i < len(text); {
		start := i
		switch {
		case inWord(text[i]):
			for i < len(text) && inWord(text[i]) {
				i++
			}
		case text[i] == '\\' && i+1 < len(text) && (text[i+1] == 'n' || text[i+1] == 't'):
			i += 2
			continue
		case text[i] == "密"[0] && (strings.HasPrefix(text[i:], "密码") || strings.HasPrefix(text[i:], "密钥")):
			i += len("密码")
		default:
			i++
			continue
		}
		if mayAnnounce(text[start:i], text[i:]) {
			if f, ok := after(text, start, i); ok {
				found = append(found, f)
			}
		}
		// Most words are too short for a token, and end where none could go on.
		if i-start < 20 && (i == len(text) || text[i] != '.' && text[i] != '+' && text[i] != '/') {
			continue
		}
		if f, ok := tokenIn(text, start, i); ok {
			found, i = append(found, f), max(i, f.End)
		}
	}
	return found
}

// mayAnnounce is a quick test that spares most words the work of after.
func mayAnnounce(word, rest string) bool {
	if word[0] == '-' || !inWord(word[0]) || len(word) == len("bearer") && word[0]|0x20 == 'b' || word == "aws_secret_access_key" {
		return true
	}
	for rest != "" && (rest[0] == ' ' || rest[0] == '\t' || rest[0] == 0) {
		rest = rest[1:]
	}
	if rest == "" {
		return false
	}
	switch rest[0] {
	case '=', ':', '"', '\'', '\\':
		return true
	}
	return strings.HasPrefix(rest, "is ") || strings.HasPrefix(rest, "BY ")
}

// after returns the secret that the word text[start:end] announces.
func after(text string, start, end int) (Finding, bool) {
	word := text[start:end]
	if word == "-----BEGIN" {
		return privateKey(text, start)
	}
	text = text[:min(len(text), end+longestValue)]
	switch {
	case len(word) > longestName:
		return Finding{}, false
	case strings.HasPrefix(text[end:], "://"):
		return urlPassword(text, end+len("://"))
	case isHeader(word):
		return header(text, end)
	case word == "密码", word == "密钥":
		rest := strings.TrimLeft(text[end:], " :=：是为")
		return likelyValue(text, len(text)-len(rest), "password")
	}
	if at, tight, ok := assignment(text, end); ok {
		return assigned(text, word, at, tight)
	}
	if at := skip(text, end, blanks); word[0] == '-' {
		return flagValue(text, start, end, at)
	} else if at > end && at < len(text) {
		return phraseValue(text, word, at)
	}
	return Finding{}, false
}

// assignment finds where the value starts in NAME=x, name: x or "name" => x.
func assignment(text string, end int) (at int, tight, ok bool) {
	sign := skip(text, skip(text, end, `\"'`), " \t")
	if sign == len(text) || text[sign] != '=' && text[sign] != ':' ||
		strings.HasPrefix(text[sign:], "==") || strings.HasPrefix(text[sign:], "::") {
		return 0, false, false
	}
	at = skip(text, skip(text, sign+1, "=>"), " \t")
	return at, text[end] == '=' && at == end+1, true
}

func assigned(text, name string, at int, tight bool) (Finding, bool) {
	if !IsName(name) {
		return Finding{}, false
	}
	// Source code and prose are full of `token: string` and `secret = load()`.
	inYAML := isUpper(name) && strings.HasSuffix(text[:at], ": ")
	if tight || inYAML || isQuoted(text, at) {
		return value(text, at, "value of "+name)
	}
	return likelyValue(text, at, "value of "+name)
}

// flagValue reads the password flags of common programs.
func flagValue(text string, start, end, at int) (Finding, bool) {
	flag := text[start:end]
	line := text[max(0, start-200):start]
	line = line[strings.LastIndexAny(line, "\n;|&")+1:]
	switch {
	case strings.HasPrefix(flag, "-p") && (strings.Contains(line, "mysql") || strings.Contains(line, "mariadb")):
		return value(text, start+len("-p"), "password")
	case at == end || strings.HasPrefix(text[at:], "-"):
		return Finding{}, false
	case strings.HasPrefix(flag, "--") && !strings.HasPrefix(flag, "--no-") && IsName(flag),
		flag == "-p" && (strings.Contains(line, "sshpass") || strings.Contains(line, "login")),
		flag == "-a" && strings.Contains(line, "redis-cli"):
		return value(text, at, "password")
	case (flag == "-u" || flag == "--user") && strings.Contains(line, "curl"):
		f, ok := value(text, at, "password")
		colon := strings.IndexByte(text[f.Start:f.End], ':')
		f.Start += colon + 1
		return f, ok && colon >= 0 && !isReference(text[f.Start:f.End])
	}
	return Finding{}, false
}

// phraseValue reads "Bearer x", "the password is x" and SQL's PASSWORD 'x'.
func phraseValue(text, word string, at int) (Finding, bool) {
	switch {
	case strings.EqualFold(word, "bearer"):
		return likelyValue(text, at, "bearer token")
	case strings.HasPrefix(text[at:], "is ") && IsName(word):
		return likelyValue(text, at+len("is "), "password")
	case word == "PASSWORD" && text[at] == '\'':
		return value(text, at, "password")
	case word == "IDENTIFIED" && strings.HasPrefix(text[at:], "BY '"):
		return value(text, at+len("BY "), "password")
	case word == "aws_secret_access_key":
		return likelyValue(text, at, "AWS secret key")
	}
	return Finding{}, false
}

func isHeader(word string) bool {
	return len(word) >= len("cookie") &&
		(strings.EqualFold(word, "authorization") || strings.EqualFold(word, "cookie") || strings.EqualFold(word, "set-cookie"))
}

// header reads an HTTP header's credentials, less the name of their scheme.
func header(text string, end int) (Finding, bool) {
	at, _, ok := assignment(text, end)
	if !ok {
		return Finding{}, false
	}
	at = skip(text, at, `\"'`)
	if scheme, _, _ := strings.Cut(text[at:], " "); strings.EqualFold(scheme, "bearer") ||
		strings.EqualFold(scheme, "basic") || strings.EqualFold(scheme, "token") {
		return value(text, skip(text, at+len(scheme), " "), "credentials in a header")
	}
	return likelyValue(text, at, "credentials in a header")
}

func urlPassword(text string, from int) (Finding, bool) {
	authority := text[from:until(text, from, "/?\"'<>")]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return Finding{}, false
	}
	colon := strings.IndexByte(authority[:at], ':')
	password := authority[colon+1 : at]
	f := Finding{Kind: "password in a URL", Start: from + colon + 1, End: from + at, Guess: !looksRandom(password)}
	// A name with no password is a token only where it is long, as git's are.
	return f, !isReference(password) && (colon >= 0 || len(password) >= 20)
}

// value returns the quoted text or the word at text[at].
func value(text string, at int, kind string) (Finding, bool) {
	end := until(text, at, "\"'`;&|<>\\")
	if isQuoted(text, at) {
		at = skip(text, at, `\`) + 1
		end = at
		for end < len(text) && text[end] != text[at-1] && text[end] >= ' ' {
			end++
		}
		end = at + len(strings.TrimSuffix(text[at:end], `\`))
	}
	found := text[at:end]
	return Finding{Kind: kind, Start: at, End: end, Guess: !looksRandom(found)}, !isReference(found)
}

// likelyValue is value where the place alone proves nothing.
func likelyValue(text string, at int, kind string) (Finding, bool) {
	f, ok := value(text, at, kind)
	found := text[f.Start:f.End]
	if wide := strings.IndexFunc(found, func(r rune) bool { return r > '~' }); wide >= 0 {
		found = found[:wide]
	}
	found = strings.TrimRight(found, ".,)}")
	f.End = f.Start + len(found)
	return f, ok && len(found) >= 6 && (hasDigit(found) || len(found) >= 24 && !strings.Contains(found, ".")) &&
		!strings.ContainsAny(found, "([")
}

func isQuoted(text string, at int) bool {
	at = skip(text, at, `\`)
	return at < len(text) && (text[at] == '"' || text[at] == '\'')
}

func skip(text string, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

// until returns the place of the next space, control character or one of set.
func until(text string, at int, set string) int {
	for at < len(text) && text[at] > ' ' && strings.IndexByte(set, text[at]) < 0 {
		at++
	}
	return at
}

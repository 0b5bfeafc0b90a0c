package shell

import (
	"net/netip"
	"slices"
	"strings"
)

// hostOf returns the host in a URL, with or without its scheme, or in user@host.
func hostOf(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if inside, ok := strings.CutPrefix(address, "["); ok {
		address, _, _ = strings.Cut(inside, "]")
		return address
	}
	address, _, _ = strings.Cut(address, ":")
	return strings.ToLower(address)
}

// isLocalHost reports whether an address is of this machine. HTTPie writes that as :3000.
func isLocalHost(address string) bool {
	host := hostOf(address)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return strings.HasPrefix(address, ":") || listed("localhost host.docker.internal", host) ||
		strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".test")
}

// request notes what an HTTP request does on hosts other than this one.
func (c *call) request(method string, urls []Word, body []origin) {
	away := false
	for _, url := range urls {
		if !isLocalHost(url.value()) {
			away = true
			if strings.EqualFold(method, "DELETE") {
				address, _, _ := strings.Cut(readable(url.value()), "?")
				c.Reach.DeletedURLs = append(c.Reach.DeletedURLs, address)
			}
		}
	}
	if away {
		c.send(body)
	}
}

// addresses returns the operands that are URLs, and not the value of a flag that the tables lack.
func (c *call) addresses() []Word {
	var urls []Word
	for _, word := range c.args.words {
		if !word.doubtful || word.Unknown || strings.ContainsAny(word.Text, "/") {
			urls = append(urls, word.Word)
		}
	}
	if len(urls) == 0 {
		return c.operands()
	}
	return urls
}

// attached returns the files in values such as @file, name=@file;type=x and name=<file.
func (c *call) attached(fields []Word) []origin {
	body := substituted(fields)
	for _, field := range fields {
		at := strings.IndexAny(field.Text, "@<")
		if at < 0 || field.from != nil && field.from.path != "" {
			continue
		}
		file, _, _ := strings.Cut(field.Text[at+1:], ";")
		body = append(body, c.origins(c.expandHome(file))...)
	}
	return body
}

func curlRequest(c *call) {
	if c.has("--unix-socket") {
		return
	}
	fields := c.args.all("--data --data-raw --data-binary --data-urlencode --json --form")
	method, _ := c.value("--request")
	c.request(method.Text, append(c.args.all("--url"), c.addresses()...), append(c.attached(fields), c.origins(c.args.all("-T")...)...))
}

func wgetRequest(c *call) {
	method, _ := c.value("--method")
	c.request(method.Text, c.addresses(), c.origins(c.args.all("--post-file")...))
}

// httpie reads [METHOD] URL [ITEM…].
func httpie(c *call) {
	words, method := c.operands(), ""
	if len(words) > 1 && listed("GET POST PUT PATCH DELETE HEAD OPTIONS", strings.ToUpper(words[0].Text)) {
		method, words = words[0].Text, words[1:]
	}
	if len(words) > 0 {
		c.request(method, words[:1], slices.Concat(c.attached(words[1:]), c.origins(Word{Text: "-"})))
	}
	if !c.shell.oneExec {
		c.download(c.args.all("-o"))
	}
}

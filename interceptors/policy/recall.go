package policy

import (
	"net/url"
	"strings"
)

// Embeddings is the [recall] table of the user's file: an OpenAI-compatible server.
type Embeddings struct {
	// URL is the whole address to post to; "" where there is no server.
	URL   string
	Model string
}

func (r *reader) recall(n *node) Embeddings {
	t := r.table(n, "[recall]", "embed_url", "embed_model")
	given := t.member("embed_url")
	e := Embeddings{Model: r.text(t.member("embed_model"))}
	if r.text(given) == "" {
		return e
	}
	address, err := url.Parse(strings.TrimSpace(given.text))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		r.fail(given.at, "embed_url is no http or https address", `write it as "http://localhost:11434/v1"`)
		return e
	}
	// Servers' docs give the host alone, the API's root, or the whole address.
	if address.Path = strings.TrimSuffix(address.Path, "/"); address.Path == "" {
		address.Path = "/v1"
	}
	address.Path = strings.TrimSuffix(address.Path, "/embeddings") + "/embeddings"
	e.URL = address.String()
	return e
}

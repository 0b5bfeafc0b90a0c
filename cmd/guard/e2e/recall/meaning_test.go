package recall

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// embedder stands in for a model that knows two subjects, by two words each.
type embedder struct {
	mu   sync.Mutex
	seen []string
}

func (e *embedder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var question struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&question) != nil || r.URL.Path != "/v1/embeddings" || question.Model != "small" {
		http.Error(w, "no such model", http.StatusNotFound)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seen = append(e.seen, question.Input...)
	var items []string
	// Servers need not keep the order.
	for i, text := range slices.Backward(question.Input) {
		count := func(a, b string) int { return strings.Count(text, a) + strings.Count(text, b) }
		items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%d,%d,0.1]}`, i, count("billing", "gateway"), count("scrolling", "cursor")))
	}
	fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
}

func (e *embedder) take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	seen := e.seen
	e.seen = nil
	return seen
}

func TestRecallByMeaning(t *testing.T) {
	p := shop(t)
	p.Guard("recall", "billing").Expect(0).Omits("payments.md")

	model := &embedder{}
	server := httptest.NewServer(model)
	defer server.Close()
	setServer := func(name string) {
		p.Write(p.Home+"/.config/guard/policy.toml", fmt.Sprintf("[recall]\nembed_url = %q\nembed_model = %q\n", server.URL, name))
	}
	setServer("small")
	p.Guard("recall", "billing", "-n", "1").Expect(0).Says("docs/payments.md:1")
	p.Guard("recall", "scrolling", "-n", "1").Expect(0).Says("add a cursor")
	// What both rankings find beats the first of either.
	p.Guard("recall", "billing orders", "-n", "1").Expect(0).Says("Page the orders")

	model.take()
	p.Write("docs/payments.md", p.Read("docs/payments.md")+"\n## Refunds\n\nUse API_KEY=c2VjcmV0LWtleS0xMjM0NQ here.\n")
	p.Guard("recall", "billing").Expect(0)
	if sent := model.take(); len(sent) != 2 || !strings.Contains(sent[1], "Refunds") || strings.Contains(sent[1], "c2VjcmV0") {
		t.Errorf("after one new section, the server got %q", sent)
	}

	setServer("large")
	p.Guard("recall", "gateway").Expect(0).Says("docs/payments.md:1", "no such model")
	server.Close()
	if r := p.Guard("recall", "gateway").Expect(0).Says("docs/payments.md:1", "only keywords"); strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("a server that is down cost:\n%s", r.Stderr)
	}
}

func TestOnlyTheUserNamesAnEmbeddingsServer(t *testing.T) {
	p := shop(t)
	p.Write(".guard/policy.toml", "[recall]\nembed_url = 'http://localhost:1'\n")
	p.Guard("recall", "gateway").Expect(0).Omits("server")
	p.Guard("check", "ls").Expect(2).Says("[recall] cannot be set by a project")
	p.Write(p.Home+"/.config/guard/policy.toml", "[recall]\nembed_url = 'localhost:11434'\n")
	p.Guard("recall", "gateway").Expect(0).Says("docs/payments.md:1", "policy.toml:2", "no http or https address")
}

func TestANewPlanStartsFromWhatIsKnown(t *testing.T) {
	p := shop(t)
	r := p.Guard("plan", "new", "gateway-retries").Expect(0).Says("docs/payments.md:1", "drops one request")
	if !p.Exists(strings.TrimSpace(r.Stdout)) || strings.Contains(r.Stderr, "gateway-retries") {
		t.Errorf("printed %q and %q", r.Stdout, r.Stderr)
	}
}

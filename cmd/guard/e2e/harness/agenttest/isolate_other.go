//go:build !linux

package agenttest

import (
	"net/http"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func isolate(p *guardtest.Project, _ string, _ http.Handler) string {
	guardtest.Missing(p.T, "a network namespace, which only Linux has,")
	return ""
}

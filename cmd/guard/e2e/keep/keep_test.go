package keep

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func TestScripts(t *testing.T) { guardtest.Scripts(t) }

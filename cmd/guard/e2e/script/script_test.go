// Package script_test runs the testscript files that belong to no other package.
package script_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func TestScripts(t *testing.T) { guardtest.Scripts(t) }

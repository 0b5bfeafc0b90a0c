// Package undo_test tests guard undo and guard redo, and what a reviewer is told to look at.
package undo_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func TestScripts(t *testing.T) { guardtest.Scripts(t) }

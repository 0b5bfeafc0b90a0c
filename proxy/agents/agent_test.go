package agents

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"guard/interceptors/policy"
)

func TestNoConditionOrTableNamesAnAgentOutsideItsFile(t *testing.T) {
	root, positions, read := os.DirFS("../.."), token.NewFileSet(), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		shipped := !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "cmd/guard/e2e/") && !strings.HasPrefix(name, "scripts/")
		if err != nil || path.Ext(name) != ".go" || !shipped {
			return err
		}
		file, err := parser.ParseFile(positions, "../../"+name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		read++
		for node := range ast.Preorder(file) {
			for _, operand := range comparedOrListed(node) {
				if literal, ok := operand.(*ast.BasicLit); ok {
					if agent := agentNamed(strings.Trim(literal.Value, "\"`")); agent != "" && !strings.HasPrefix(name, "proxy/agents/"+agent) {
						t.Errorf("%s: %s belongs in proxy/agents/%s.go", positions.Position(literal.Pos()), literal.Value, agent)
					}
				}
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}

func comparedOrListed(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if node.Op != token.ADD {
			return []ast.Expr{node.X, node.Y}
		}
	case *ast.CaseClause:
		return node.List
	case *ast.CompositeLit:
		return node.Elts
	case *ast.KeyValueExpr:
		return []ast.Expr{node.Key, node.Value}
	}
	return nil
}

func agentNamed(text string) string {
	for _, agent := range Facts() {
		if text == agent.Name || text != "" && text == agent.HomeVariable {
			return agent.Name
		}
	}
	return ""
}

func TestAPolicyTakesEveryDialect(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for _, agent := range Known() {
		write(t, policy.UserFile(), "[agent.mine]\ndialect = \""+agent.Dialect+"\"\n")
		if _, described, err := policy.LoadUser(); err != nil || Find("mine", described).Dialect != agent.Dialect {
			t.Errorf("%s: %v", agent.Name, err)
		}
	}
}

func TestNoTwoAgentsGiveAToolTwoMeanings(t *testing.T) {
	for _, a := range adapters {
		tools := a.facts().tools
		for want, names := range map[toolKind]string{
			runTool: tools.run, mayRunTool: tools.mayRun, editTool: tools.edit, readTool: tools.read, quietTool: tools.quiet,
		} {
			for name := range strings.FieldsSeq(strings.ReplaceAll(names, "*", "_more")) {
				if got := kindOfTool(name); got != want {
					t.Errorf("%s: %s is of kind %d, want %d", a.facts().Name, name, got, want)
				}
			}
		}
	}
}

func TestNoTwoAgentsGiveAnEventTwoMeanings(t *testing.T) {
	for _, a := range adapters {
		for name, want := range a.facts().events {
			if got := (payload{Event: name}).event().Kind; got != want {
				t.Errorf("%s: %s is of kind %s, want %s", a.facts().Name, name, got, want)
			}
		}
	}
}

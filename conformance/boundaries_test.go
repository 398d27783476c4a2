package conformance

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

// wantNoImports fails if any of the packages depends on one below a forbidden path, or on that path itself.
func wantNoImports(t *testing.T, packages []string, forbidden ...string) {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.FieldsSeq(string(out)) {
		for _, path := range forbidden {
			if strings.HasPrefix(dependency+"/", build.Module+"/"+path+"/") {
				t.Errorf("%s depends on %s", packages, dependency)
			}
		}
	}
}

func TestWhatIsJudgedNeverImportsTheSuite(t *testing.T) {
	wantNoImports(t, []string{"./operator/...", "./gateway/...", "./stub/...", "./devices/..."}, "conformance")
}

func TestNoLayerImportsOneAboveIt(t *testing.T) {
	layers := []string{
		"manifests", "allocation", "accuracy", "facts", "harness", "measure", "suites", "config", "target", "runner",
		"gotest",
	}
	for i, layer := range layers {
		layers[i] = "conformance/internal/" + layer
	}
	for i, layer := range layers {
		wantNoImports(t, []string{"./" + layer + "/..."}, layers[i+1:]...)
	}
	// A check that could see the lab might treat it differently from a user's cluster.
	wantNoImports(t, []string{"./conformance/internal/suites/...", "./conformance/check"},
		"conformance/internal/lab", "conformance/internal/run/tenancy", "conformance/internal/lab/simulate")
}

// filesWhere lists the suite's files, tests aside, that have a node for which found is true.
func filesWhere(t *testing.T, found func(ast.Node) bool) (files []string) {
	t.Helper()
	err := filepath.WalkDir("conformance", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil && slices.ContainsFunc(slices.Collect(ast.Preorder(file)), found) {
			files = append(files, strings.TrimPrefix(path, "conformance/internal/"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func selects(node ast.Node, names ...string) bool {
	selector, ok := node.(*ast.SelectorExpr)
	return ok && slices.Contains(names, selector.Sel.Name)
}

// assignsTo matches an assignment to one of the named fields, or to anything within one.
func assignsTo(names ...string) func(ast.Node) bool {
	return func(node ast.Node) bool {
		assignment, ok := node.(*ast.AssignStmt)
		return ok && slices.ContainsFunc(assignment.Lhs, func(left ast.Expr) bool {
			return slices.ContainsFunc(slices.Collect(ast.Preorder(left)), func(n ast.Node) bool { return selects(n, names...) })
		})
	}
}

func TestOneFileHasAllThatCanMakeHardwareTrue(t *testing.T) {
	for _, c := range []struct {
		what, only string
		found      func(ast.Node) bool
	}{
		{"write the observations", "facts/facts.go", assignsTo("Observations")},
		{"change what those rest on", "facts/hardware.go", assignsTo("simulated", "inventory", "engines", "hardware")},
		{"make a proof", "facts/hardware.go", func(n ast.Node) bool { return selects(n, "Proof") }},
	} {
		if files := filesWhere(t, c.found); !slices.Equal(files, []string{c.only}) {
			t.Errorf("%q %s, want only %s", files, c.what, c.only)
		}
	}
}

package conformance

import (
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

func dependenciesOf(t *testing.T, packages ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// wantNoImports fails if any of the packages depends on one below a forbidden path, or on that path itself.
func wantNoImports(t *testing.T, packages []string, forbidden ...string) {
	t.Helper()
	for _, dependency := range dependenciesOf(t, packages...) {
		for _, path := range forbidden {
			if strings.HasPrefix(dependency+"/", build.Module+"/"+path+"/") {
				t.Errorf("%s depends on %s", packages, dependency)
			}
		}
	}
}

func TestWhatIsJudgedNeverImportsTheSuite(t *testing.T) {
	wantNoImports(t, []string{"./operator/...", "./gateway/...", "./stub/...", "./devices/...", "./stacks"}, "conformance")
}

func TestNoLayerImportsOneAboveIt(t *testing.T) {
	layers := []string{
		"workload", "harness/allocation", "harness/accuracy", "stack", "harness/facts", "harness", "suites/measure", "suites",
		"run/config", "run/target", "run/runner", "run/gotest",
	}
	for i, layer := range layers {
		layers[i] = "conformance/internal/" + layer
	}
	for i, layer := range layers {
		imported := dependenciesOf(t, "./"+layer)
		for _, above := range layers[i+1:] {
			if slices.Contains(imported, build.Module+"/"+above) {
				t.Errorf("%s depends on %s", layer, above)
			}
		}
	}
	// A check that could see the lab or the fake might treat it differently from a user's cluster.
	wantNoImports(t, []string{"./conformance/internal/suites/...", "./conformance/check"},
		"conformance/internal/lab", "conformance/internal/run/tenancy", "conformance/internal/lab/simulate",
		"conformance/internal/stack/fake")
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
		{"write the observations", "harness/facts/facts.go", assignsTo("Observations")},
		{
			"change what those rest on", "harness/facts/hardware.go", assignsTo("simulated", "inventory", "engines", "hardware"),
		},
		{"make a proof", "harness/facts/hardware.go", func(n ast.Node) bool { return selects(n, "Proof") }},
	} {
		if files := filesWhere(t, c.found); !slices.Equal(files, []string{c.only}) {
			t.Errorf("%q %s, want only %s", files, c.what, c.only)
		}
	}
}

// TestOnlyItsDriverKnowsTheServingAPI goes by types, so it also finds a use of the API that needs no import.
func TestOnlyItsDriverKnowsTheServingAPI(t *testing.T) {
	// Profiles are written in that API. The lab, the making of releases and the API server for tests are
	// no part of the suite.
	mayKnow := regexp.MustCompile(`/conformance/internal/(stack/noctaya|workload|lab|release|kube/kubetest)(/|$)`)
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	suite, err := packages.Load(&packages.Config{Mode: mode}, "./conformance/...")
	if err != nil || packages.PrintErrors(suite) > 0 {
		t.Fatal("the suite could not be loaded:", err)
	}
	knowing := 0
	for _, pkg := range suite {
		uses := usesOfTheServingAPI(pkg)
		if mayKnow.MatchString(pkg.PkgPath) {
			knowing += len(uses)
			continue
		}
		for _, use := range uses {
			t.Errorf("%s knows the API of an LLMService; go through workload.Spec or package stack", use)
		}
	}
	if knowing == 0 {
		t.Error("no use of the API was found, even in its driver")
	}
}

// usesOfTheServingAPI lists the places where a package has a name of the API, a value of its types, or its words.
func usesOfTheServingAPI(pkg *packages.Package) (places []string) {
	const api = build.Module + "/operator/api/"
	words := regexp.MustCompile(`noctaya[./_]|^"LLMService"$`)
	for name, object := range pkg.TypesInfo.Uses {
		_, isVariable := object.(*gotypes.Var)
		declared := object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), api)
		if declared || isVariable && strings.Contains(object.Type().String(), api) {
			places = append(places, pkg.Fset.Position(name.Pos()).String())
		}
	}
	for expression := range pkg.TypesInfo.Types {
		if literal, ok := expression.(*ast.BasicLit); ok && words.MatchString(literal.Value) {
			places = append(places, pkg.Fset.Position(literal.Pos()).String())
		}
	}
	return places
}

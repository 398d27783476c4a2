package conformance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/build"
)

func TestWhatIsJudgedNeverImportsTheSuite(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./operator/...", "./gateway/...", "./stub/...", "./devices/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.FieldsSeq(string(out)) {
		if strings.HasPrefix(dependency, build.Module+"/conformance") {
			t.Errorf("%s is imported", dependency)
		}
	}
}

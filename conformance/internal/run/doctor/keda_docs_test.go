package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheDocsAskForTheOldestKEDAThatTheDoctorAccepts(t *testing.T) {
	g := NewWithT(t)
	requirement := regexp.MustCompile(`KEDA(?:\]\([^)]*\))?\s+([\d.]+)\s+or\s+later`)
	want := fmt.Sprintf("%d.%d", oldestKEDA.Major(), oldestKEDA.Minor())
	top, _ := filepath.Glob("../../../../*.md")
	pages, _ := filepath.Glob("../../../../docs/*.md")
	inFolders, _ := filepath.Glob("../../../../docs/*/*.md")
	found := 0
	for _, page := range slices.Concat(top, pages, inFolders) {
		text, err := os.ReadFile(page)
		g.Expect(err).NotTo(HaveOccurred())
		for _, stated := range requirement.FindAllStringSubmatch(string(text), -1) {
			found++
			g.Expect(stated[1]).To(Equal(want), page)
		}
	}
	g.Expect(found).NotTo(BeZero(), "no page states the requirement")
}

package hub_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/internal/hub"
)

// hubWith serves a model whose only file has that content, and is listed as given.
func hubWith(t *testing.T, content string, listed hub.File) string {
	t.Setenv("ASSAY_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	NewWithT(t).Expect(os.Mkdir(filepath.Join(dir, "sub dir"), 0o755)).To(Succeed())
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "sub dir/a#b"), []byte(content), 0o644)).To(Succeed())
	model := hub.Model{ID: "org/model", Revision: strings.Repeat("a", 40), Files: []hub.File{listed}}
	return serve(t, hub.Mirror(model, dir).ServeHTTP)
}

// helloInGit is what `git hash-object` prints for the line "hello".
const helloInGit = "ce013625030ba8dba906f756967f9e9ca394464a"

func TestAModelThatAHubDescribesCanBeFetched(t *testing.T) {
	const content = "hello\n"
	for kind, checksum := range map[hub.Kind]string{
		hub.HuggingFace: helloInGit, hub.ModelScope: fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
	} {
		for served, matches := range map[string]bool{content: true, "jello\n": false} {
			g := NewWithT(t)
			endpoint := hubWith(t, served, hub.File{Name: "sub dir/a#b", Size: 6, Checksum: checksum})
			model, err := kind.Describe(t.Context(), endpoint, "org/model", "")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(model.Revision).To(MatchRegexp(`^[0-9a-f]{40}$`))
			dir, err := model.Fetch(t.Context(), endpoint, quiet)
			if !matches {
				g.Expect(err).To(MatchError(ContainSubstring("has the checksum")))
				continue
			}
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(os.ReadFile(filepath.Join(dir, "sub dir/a#b"))).To(BeEquivalentTo(content))
		}
	}
}

func TestAListingThatCannotBeTrustedIsRefused(t *testing.T) {
	for _, file := range []hub.File{{Name: "../outside", Checksum: helloInGit}, {Name: "unsummed"}} {
		for _, kind := range []hub.Kind{hub.HuggingFace, hub.ModelScope} {
			_, err := kind.Describe(t.Context(), hubWith(t, "", file), "org/model", "")
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring("no plain name or no checksum")))
		}
	}
}

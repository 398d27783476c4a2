package template

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// exported returns a copy of a built-in folder, with one text of one file replaced.
func exported(t *testing.T, name, file, old, replacement string) string {
	t.Helper()
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "stack")
	g.Expect(Export(name, dir)).To(Equal("my-" + name))
	text, _ := os.ReadFile(filepath.Join(dir, file)) // a file that is not there is made
	g.Expect(string(text)).To(ContainSubstring(old))
	edited := strings.Replace(string(text), old, replacement, 1)
	g.Expect(os.WriteFile(filepath.Join(dir, file), []byte(edited), 0o600)).To(Succeed())
	return dir
}

func selected(t *testing.T, nameOrPath string) *Folder {
	t.Helper()
	folder, err := Select(nameOrPath)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return folder
}

func TestAMistakeIsNamedByItsFileAndField(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${name}'}"
	for _, test := range []struct{ file, old, new, want string }{
		{"stack.yaml", "backend:", "Backend:", `unknown field "Backend"`},
		{"stack.yaml", "  container: engine\n", "", "backend.container is required"},
		{"stack.yaml", "  container: engine\n", "  container:\n", "container"},
		{"stack.yaml", "name: my-keda-http", "name: <b>", `name is "<b>"`},
		{"stack.yaml", "name: my-keda-http", "name: Assay", "belongs to a built-in stack"},
		{"stack.yaml", "name: my-keda-http", "name: kserve", "belongs to a built-in stack"},
		{"stack.yaml", "port: 8080", "port: 80800", "address.port is 80800"},
		{"stack.yaml", "port: 8080", "port: http", "address.port"},
		{"stack.yaml", "port: 8080", "port: 8080\n  prefix: /a/../b", "address.prefix"},
		{"stack.yaml", "host: ${name}", "host: user@${name}", "address.host"},
		{"stack.yaml", "deployment: ${name}", "deployment: ${nome}", `backend.deployment: there is no value "nome"`},
		{"stack.yaml", "kind: ScaledObject", "kind: HPA", `readyWhen[1].kind is "HPA"`},
		{"stack.yaml", "role: scaler", "role: ../scaler", "controlPlane[2].role"},
		{"stack.yaml", "role: scaler", "role: keda", `controlPlane[2].role is "keda", which is taken`},
		{"stack.yaml", "(http, http-add-on)", "(http", "controlPlane[0].selector"},
		{"stack.yaml", "crds:", "features: [router]\ncrds:", `features: unknown feature "router"`},
		{"stack.yaml", "crds:", "supplies: [pod.volume]\ncrds:", `supplies[0]: there is no value "pod.volume"`},
		{"service.yaml", "${port}", "${engine.port}", `spec.ports[0].targetPort: there is no value "engine.port"`},
		{"service.yaml", "${port}", "${port", "spec.ports[0].targetPort"},
		{"service.yaml", "${port}", "x${engine.args}", "cannot be part of a text"},
		{"service.yaml", "targetPort", "targetport", `unknown field "spec.ports[0].targetport"`},
		{"service.yaml", "  name: ${name}\nspec", "  name: model\nspec", "metadata.name"},
		{"service.yaml", "metadata:", "metadata:\n  namespace: kube-system", "cannot leave the run's namespace"},
		{"service.yaml", "kind: Service", "kind: Secret", "a Secret would end up in the report"},
		{"deployment.yaml", "$merge: ${pod}", "$merge: ${name}", "spec.template.spec.$merge"},
		{"deployment.yaml", "$merge: ${pod}", "$marge: ${pod}", "spec.template.spec.$marge"},
		{"two.yaml", "", configMap + "}\n---\n" + configMap + "}", "expected one YAML document, got 2"},
		{"list.yml", "", configMap + ", items: []}", "not a list"},
		{"large.yaml", "", strings.Repeat("#", 1<<20), "larger than the limit"},
	} {
		_, err := Select(exported(t, "keda-http", test.file, test.old, test.new))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(test.file+": "), ContainSubstring(test.want))))
	}
}

func TestAFolderAsUsersSaveItIsTheSameStack(t *testing.T) {
	g := NewWithT(t)
	clean := selected(t, exported(t, "kserve", "stack.yaml", "", "")).Stack()
	dir := exported(t, "kserve", "stack.yaml", "my-kserve", "My-KServe # ours")
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		saved := "\ufeff---\r\n" + strings.ReplaceAll(string(text), "\n", "\r\n")
		g.Expect(os.WriteFile(file, []byte(saved), 0o600)).To(Succeed())
	}
	for _, stray := range []string{"._stack.yaml", "stack.yaml~", "README.md"} {
		g.Expect(os.WriteFile(filepath.Join(dir, stray), []byte{0}, 0o600)).To(Succeed())
	}
	g.Expect(selected(t, dir).Stack().Digest).To(Equal(clean.Digest))
	g.Expect(selected(t, filepath.Join(dir, "stack.yaml")).Name).To(Equal("my-kserve"))
	g.Expect(selected(t, " KServe").Name).To(Equal("kserve"))
}

func TestTheDigestFollowsEveryValueButASecret(t *testing.T) {
	g := NewWithT(t)
	digest := func(old, replacement string) string {
		return selected(t, exported(t, "keda-http", "deployment.yaml", old, replacement)).Stack().Digest
	}
	const at = "          name: engine\n"
	withToken := func(token string) string {
		return digest(at, at+"          env: [{name: HF_TOKEN, value: "+token+"}]\n")
	}
	g.Expect(digest("${scaling.drainSeconds}", "5")).NotTo(Equal(digest("", "")))
	g.Expect(withToken("first-password")).To(And(Equal(withToken("other-password")), Not(Equal(digest("", "")))))
}

func TestExportLosesNothing(t *testing.T) {
	g := NewWithT(t)
	_, err := Export("kserve", exported(t, "keda-http", "stack.yaml", "", ""))
	g.Expect(err).To(MatchError(ContainSubstring("name a new or empty folder")))
	_, err = Export("assay", t.TempDir())
	g.Expect(err).To(MatchError(ContainSubstring("keda-http, kserve")))
}

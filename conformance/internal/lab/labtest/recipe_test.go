//go:build lab

package labtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/servertest"
	"github.com/assay-project/assay/reports"
)

// recipe returns the commands of the first two code blocks under the heading "Without Internet access".
func recipe(t *testing.T) (commands []string) {
	t.Helper()
	page := readFile(t, "../../../../docs/validate", "install.md")
	_, section, _ := strings.Cut(page, "\n## Without Internet access\n")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, 2) {
		lines := strings.ReplaceAll(strings.TrimSpace(block[1]), "\\\n", " ")
		commands = append(commands, strings.Split(lines, "\n")...)
	}
	return commands
}

// smallModel writes a model's folder, and returns its revision.
func smallModel(t *testing.T, dir, weights string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(dir, ".cache"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, ".cache", "record"), []byte("not a part of the model"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "model.safetensors"), []byte(weights), 0o600))
	sums := fmt.Sprintf("%x  model.safetensors\n", sha256.Sum256([]byte(weights)))
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(sums)))
}

// publishOutside copies Assay's images from the lab to a registry that the lab cannot reach, and returns the flags
// that name them there.
func (c cluster) publishOutside(t *testing.T) (flags []string) {
	t.Helper()
	outside := servertest.StartDistribution(t)
	for _, component := range []string{"operator", "gateway", "stub"} {
		from, err := name.NewTag(c.registry + "/assay/" + component + ":lab")
		must(t, err)
		to, err := name.NewTag(outside.Host + "/released/" + component + ":v1")
		must(t, err)
		image, err := remote.Image(from)
		must(t, err)
		must(t, remote.Write(to, image))
		flags = append(flags, "--"+component+"-image="+to.String())
	}
	return flags
}

// TestAClosedCluster uses a cluster of several nodes that has KEDA and Ascend devices, and no operator.
func TestAClosedCluster(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{Nodes: 3, WithoutOperator: true})
	leavesNothing := func(name string, prepare, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			prepare(t)
			before := c.contents(t)
			test(t)
			must(t, kube.Await(t.Context(), "the cluster to be as it was", time.Minute, func(context.Context) error {
				if after := c.contents(t); !slices.Equal(before, after) {
					return fmt.Errorf("it had %q, and has %q", before, after)
				}
				return nil
			}))
		})
	}
	nothing := func(*testing.T) {}
	leavesNothing("the recipe", nothing, c.followRecipe)
	leavesNothing("a kept namespace", nothing, c.reuseWeights)
	var revision string
	leavesNothing("a user's claim",
		func(t *testing.T) { revision = c.fillUsersClaim(t) },
		func(t *testing.T) { c.useUsersClaim(t, revision) })
}

// followRecipe runs each command as it stands, but with this test's cluster and registries, and on the stub.
func (c cluster) followRecipe(t *testing.T) {
	work, images := t.TempDir(), append(c.publishOutside(t), "--simulate")
	kubectl, err := programs.Find("kubectl")
	must(t, err)
	var revision string
	for _, command := range recipe(t) {
		// This host and the nodes know the lab's registry under different names.
		registry := "localhost:5000"
		if strings.Contains(command, "--load") {
			registry = c.registry
		}
		args := strings.Fields(strings.NewReplacer(
			"registry.example", registry, "--context my-cluster", "--kubeconfig "+c.kubeconfig,
			"images.tar", work+"/images.tar", "./model", work+"/model", "./report", work+"/report",
		).Replace(command))
		switch {
		case args[0] == "hf":
			revision = smallModel(t, args[len(args)-1], "weights")
		case args[0] == "kubectl":
			_, err := programs.Output(exec.Command(kubectl, append(args[1:], "--cache-dir="+t.TempDir())...))
			must(t, err)
		case args[0] != "assay":
			t.Fatalf("the recipe has a command that this test does not know: %s", command)
		case slices.Contains(args, "--load"):
			start(t, args[1:]...).exits(0, c.registry+"/mirror/released/operator:v1")
		case args[1] == "run":
			run := start(t, append(args[1:], images...)...)
			run.until("scale.idle")
			c.wantPullSecret(t, "mirror-login")
			run.exits(0)
		default:
			start(t, append(args[1:], images...)...).exits(0)
		}
	}

	report := verified(t, work+"/report")
	wantTopLevel(t, report, 2)
	wantModel(t, report, "pvc://weights", revision)
	sums := readFile(t, work, "report/evidence/weights/SHA256SUMS")
	if got := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(sums))); got != revision {
		t.Errorf("the evidence has the digest %s, want %s:\n%s", got, revision, sums)
	}
	for _, role := range []string{"operator", "gateway", "engine"} {
		if !slices.ContainsFunc(report.Images, func(image reports.Image) bool {
			return image.Role == role && image.Digest != "" && strings.HasPrefix(image.Reference, "localhost:5000/mirror/")
		}) {
			t.Errorf("the %s did not run from the mirror: %+v", role, report.Images)
		}
	}
}

// wantPullSecret checks the operator's pod and the gateway's, while a run has them.
func (c cluster) wantPullSecret(t *testing.T, secret string) {
	t.Helper()
	for _, selector := range []string{"app.kubernetes.io/name=" + helm.Deployment, "serving.noctaya.io/gateway"} {
		pods, err := c.PodsMatching(t.Context(), "", selector)
		must(t, err)
		if len(pods) == 0 || !slices.Contains(pods[0].Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret}) {
			t.Errorf("no pod of %s has the pull secret %s", selector, secret)
			continue
		}
		must(t, c.Get(t.Context(), client.ObjectKey{Namespace: pods[0].Namespace, Name: secret}, &corev1.Secret{}))
	}
}

// serving are the flags of a run that only has the engine's own pod answer.
func (c cluster) serving(args ...string) []string {
	return append([]string{
		"--kubeconfig=" + c.kubeconfig, "--device=ascend", "--operator-image=" + c.images.Operator,
		"--level=runtime", "--only=runtime.serves",
	}, args...)
}

func (c cluster) reuseWeights(t *testing.T) {
	model := t.TempDir()
	for _, step := range []struct{ weights, says string }{
		{"first", "copying the weights"}, {"first", "has these weights already"}, {"second", "copying the weights"},
	} {
		revision := smallModel(t, model, step.weights)
		run, dir := startRun(t, c.serving("--weights="+model, "--keep", "--namespace=kept")...)
		run.exits(0, step.says)
		wantModel(t, verified(t, dir), "pvc://weights", revision)
	}
	start(t, "clean", "--kubeconfig", c.kubeconfig).exits(0)
	must(t, kube.Await(t.Context(), "the volumes to go", time.Minute, c.hasNoVolumes))
}

var usersClaim = client.ObjectKey{Namespace: "team", Name: "models"}

// fillUsersClaim puts a model on a claim of the last node, which a run would not choose by itself.
func (c cluster) fillUsersClaim(t *testing.T) (revision string) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: usersClaim.Namespace}}
	must(t, c.Create(t.Context(), namespace))
	must(t, tenancy.AwaitServiceAccount(t.Context(), c.Cluster, namespace.Name))
	var nodes corev1.NodeList
	must(t, c.List(t.Context(), &nodes))

	dir := t.TempDir()
	revision = smallModel(t, dir, "the team's weights")
	folder, err := weights.OpenFolder(dir)
	must(t, err)
	m := workload.Main(c.running(c.profile))
	m.SetModel("pvc://"+usersClaim.Name+"/qwen", "")
	_, err = folder.Provide(t.Context(), weights.Destination{
		Cluster: c.Cluster, Namespace: namespace, Spec: m, Image: c.images.Operator,
		Nodes: []string{nodes.Items[len(nodes.Items)-1].Name}, Say: func(string) {},
	})
	must(t, err)
	return revision
}

func (c cluster) useUsersClaim(t *testing.T, revision string) {
	state := func() []string {
		var claim corev1.PersistentVolumeClaim
		var volume corev1.PersistentVolume
		must(t, c.Get(t.Context(), usersClaim, &claim))
		must(t, c.Get(t.Context(), client.ObjectKey{Name: claim.Spec.VolumeName}, &volume))
		pods, err := c.Pods(t.Context(), usersClaim.Namespace, labels.Everything())
		must(t, err)
		return []string{claim.ResourceVersion, volume.ResourceVersion, kube.Describe(pods...)}
	}
	before := state()
	const uri = "--weights=pvc://team:models/qwen"

	start(t, append([]string{"doctor"}, c.serving(uri)...)...).exits(0, "team/models")
	start(t, append([]string{"doctor"}, c.serving("--weights=pvc://models")...)...).exits(1, "has no claim")
	run, _ := startRun(t, c.serving(uri+"3")...)
	run.exits(2, "expected a model at /models/qwen3")

	// The files are still there after a run's own claim and volume have gone.
	run, dir := startRun(t, "--kubeconfig="+c.kubeconfig, "--device=ascend", "--level=integrated", uri,
		"--operator-image="+c.images.Operator, "--gateway-image="+c.images.Gateway)
	run.exits(0)
	wantModel(t, verified(t, dir), "pvc://models/qwen", revision)
	if after := state(); !slices.Equal(before, after) {
		t.Errorf("the user's claim, volume and pods were %q, and are %q", before, after)
	}
}

package helm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/internal/programs"
)

// script writes a program that takes helm's place.
func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "helm")
	NewWithT(t).Expect(os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o755)).To(Succeed())
	return path
}

func TestHelmGetsRealFilesAndPullSecrets(t *testing.T) {
	g, cluster := NewWithT(t), kubetest.Start(t)
	program, err := programs.Find("helm")
	g.Expect(err).NotTo(HaveOccurred())
	// The real helm, with no descriptor but the standard ones.
	installer := Helm{script(t, fmt.Sprintf(`exec %q "$@" 3<&- 4<&- 5<&-`, program)), cluster.Kubeconfig}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)

	secrets := []corev1.LocalObjectReference{{Name: "mirror-login"}}
	image := Component{Image: "registry.example/assay:1"}
	values := Values{Replicas: 1, Operator: image, Gateway: image, ImagePullSecrets: secrets}
	g.Expect(installer.Install(t.Context(), values)).To(Succeed())

	var operator appsv1.Deployment
	g.Expect(cluster.Get(t.Context(), client.ObjectKey{Namespace: Namespace, Name: Deployment}, &operator)).To(Succeed())
	g.Expect(operator.Spec.Template.Spec.ImagePullSecrets).To(Equal(secrets))
	g.Expect(installer.Uninstall(t.Context())).To(Succeed())
	g.Expect(os.ReadDir(temp)).To(BeEmpty())
}

func TestAKilledCallerLeavesNoKubeconfig(t *testing.T) {
	const programVariable = "ASSAY_TEST_HELM"
	if program := os.Getenv(programVariable); program != "" {
		t.Fatal(Helm{program, []byte("credentials")}.Uninstall(t.Context()))
	}
	g, temp, seen := NewWithT(t), t.TempDir(), filepath.Join(t.TempDir(), "seen")
	killer := script(t, fmt.Sprintf(`cat "$TMPDIR"/*/kubeconfig > %q; kill -KILL $PPID`, seen))
	caller := exec.Command(os.Args[0], "-test.run="+t.Name())
	caller.Env = append(os.Environ(), programVariable+"="+killer, "TMPDIR="+temp)
	g.Expect(caller.Run()).To(MatchError(ContainSubstring("killed")))
	g.Expect(os.ReadFile(seen)).To(BeEquivalentTo("credentials"))
	g.Eventually(os.ReadDir, time.Minute).WithArguments(temp).Should(BeEmpty())
}

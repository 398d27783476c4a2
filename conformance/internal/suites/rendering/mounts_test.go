package rendering

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

func TestAModelsClaimMustBeMountedAndReadOnly(t *testing.T) {
	g, want := NewWithT(t), workload.Main(devices.All()[0])
	want.Service.Spec.Model.Source = v1alpha1.ModelSource{URI: "pvc://models/qwen"}
	children, err := render.Render(want.Service.DeepCopy(), want.Runtime.DeepCopy(), render.Images{Gateway: "gateway"})
	g.Expect(err).NotTo(HaveOccurred())
	b := backendOf(noctaya.Reference(), want, &children.Backend.Spec.Template)
	judged := func() (f findings) {
		mounts(b, &f)
		return f
	}
	g.Expect(judged()).To(BeEmpty())

	_, volume := workload.MountAt(b.pod, b.engine, workload.ModelsDir)
	volume.PersistentVolumeClaim.ReadOnly = false
	for i, mount := range b.engine.VolumeMounts {
		b.engine.VolumeMounts[i].ReadOnly = mount.ReadOnly && mount.Name != volume.Name
	}
	g.Expect(judged()).To(ConsistOf("the model's claim models is writable"))
	volume.PersistentVolumeClaim.ClaimName = "other"
	g.Expect(judged()).To(ConsistOf("the model's claim models is not mounted at /models"))
}

package preflight

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/stack/fake"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// command is one that runs in a pod, with what the fake node would answer.
type command struct {
	listsFiles bool
	devices    int
	output     string
	err        error
}

// node is the fake one, with other answers to commands.
type node struct {
	*fake.Cluster
	profile *devices.Profile
	change  func(*command)
	// shown is what the tool last printed in a pod with devices.
	shown string
}

func (n *node) Exec(pod *corev1.Pod, words []string) ([]byte, error) {
	output, err := n.Cluster.Exec(pod, words)
	c := &command{
		slices.Contains(words, "list-dev"), allocation.Limit(&pod.Spec, n.profile.Resource()), string(output), err,
	}
	switch {
	case c.listsFiles:
	case c.devices > 0:
		n.shown = c.output
	default:
		c.output = n.shown // as if from sysfs, but the error stands unless change removes it
	}
	n.change(c)
	return []byte(c.output), c.err
}

// scene is a node with something wrong.
type scene struct {
	device, image  string
	devices        int
	needs          Needs
	change         func(*command)
	noDeviceCgroup bool
	// api changes how the API server answers.
	api func(client.Client) client.Client
}

// look returns the findings that are not OK. Its clock moves only while everything waits.
func (s scene) look(t *testing.T) (findings []doctor.Finding) {
	declared, err := devices.Select(s.device, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		profile := declared.Simulated(fake.Image + s.image)
		profile.Limits = declared.Limits
		cluster := fake.NewCluster(t, profile, max(s.devices, 1), "")
		if s.change != nil {
			cluster.Node = &node{Cluster: cluster, profile: profile, change: s.change}
		}
		connection := &kube.Cluster{Client: cluster.Client, Node: cluster.Node}
		if s.api != nil {
			connection.Client = s.api(cluster.Client)
		}
		env, outputs := harnesstest.Prepare(t, connection, cluster.Stack(), profile, "run", func(line string) { t.Log(line) })
		env.ReadsIdle, env.NoDeviceCgroup = true, s.noDeviceCgroup

		began := time.Now()
		findings, err = Look(t.Context(), env, outputs, s.needs)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(time.Since(began)).To(BeNumerically("<", time.Minute))
		g.Expect(cluster.Pods(t.Context(), "run", labels.Everything())).To(BeEmpty())

		report := reports.New(profile.Name, reports.LevelRuntime)
		outputs.Facts.Complete(report)
		g.Expect(report.Observations.DeviceReadings).To(BeEmpty())
		g.Expect(report.Observations.PhysicalDevice).To(BeZero())
	})
	return slices.DeleteFunc(findings, func(f doctor.Finding) bool { return f.Verdict == doctor.OK })
}

func finding(verdict doctor.Verdict, phrases ...string) types.GomegaMatcher {
	all := []types.GomegaMatcher{HaveField("Verdict", verdict)}
	for _, phrase := range phrases {
		all = append(all, HaveField("Detail", ContainSubstring(phrase)))
	}
	return And(all...)
}

// giveToAll has a pod with no device see the file of one.
func giveToAll(file string) func(*command) {
	return func(c *command) {
		if c.listsFiles && c.devices == 0 {
			c.output = file
		}
	}
}

// quota refuses a pod with several devices.
type quota struct{ client.Client }

func (q quota) Create(ctx context.Context, object client.Object, how ...client.CreateOption) error {
	if pod, isPod := object.(*corev1.Pod); isPod && allocation.Limit(&pod.Spec, "nvidia.com/gpu") > 1 {
		return errors.New("exceeded quota")
	}
	return q.Client.Create(ctx, object, how...)
}

// noRuntime leaves each pod pending, as kubelet does if the handler of its RuntimeClass is missing.
type noRuntime struct{ client.Client }

func (n noRuntime) Create(ctx context.Context, object client.Object, how ...client.CreateOption) error {
	pod, isPod := object.(*corev1.Pod)
	if !isPod {
		return n.Client.Create(ctx, object, how...)
	}
	pod.Spec.NodeSelector = labels.Set{"no": "node"}
	if err := n.Client.Create(ctx, pod, how...); err != nil {
		return err
	}
	return n.Client.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		InvolvedObject: corev1.ObjectReference{UID: pod.UID},
		Reason:         "FailedCreatePodSandBox", Message: `no runtime for "nvidia" is configured`, Count: 3,
	})
}

func TestWhatWouldLoseARunIsFoundWithItsRemedy(t *testing.T) {
	const nvidia, ascend, gaudi = "nvidia-a10", "ascend-910b3", "intel-gaudi2"
	isolation := Needs{Isolation: true}
	replace := func(pattern, with string) func(*command) {
		return func(c *command) { c.output = regexp.MustCompile(pattern).ReplaceAllString(c.output, with) }
	}
	for name, test := range map[string]struct {
		scene
		want []types.GomegaMatcher
	}{
		"one sound device": {scene{device: nvidia, needs: Needs{Images: []string{fake.Image}, Isolation: true}}, nil},
		"sound chips":      {scene{device: ascend, devices: 8, needs: isolation}, nil},
		"a quota of one device": {
			scene{device: nvidia, devices: 4, api: func(c client.Client) client.Client { return quota{c} }}, nil,
		},
		"a tool that reads sysfs, with no device cgroup": {
			scene{device: nvidia, needs: isolation, noDeviceCgroup: true, change: func(c *command) { c.err = nil }}, nil,
		},
		"a tool that shows devices where no file is known": {
			scene{device: nvidia, needs: isolation, change: func(c *command) {
				c.err = nil
				if c.listsFiles {
					c.output = ""
				}
			}},
			[]types.GomegaMatcher{finding(doctor.Problem, "asked for no device reaches GPU-")},
		},
		"NVIDIA's defaults": {
			scene{device: nvidia, needs: isolation, change: giveToAll("/dev/nvidia0")},
			[]types.GomegaMatcher{finding(doctor.Problem, "/dev/nvidia0", "deviceListStrategy=volume-mounts", "SYS_ADMIN")},
		},
		"Gaudi's defaults, in a run that does not judge isolation": {
			scene{device: gaudi, change: giveToAll("/dev/accel/accel0")},
			[]types.GomegaMatcher{finding(doctor.Warning, "visible_devices_all_as_default = false")},
		},
		"one chip of eight held from outside": {
			scene{device: ascend, devices: 8, change: func(c *command) {
				if !c.listsFiles && c.devices == 8 {
					c.output, c.err = "dcmi model initialized failed, because the device is used. ret is -8020", nil
				}
			}},
			[]types.GomegaMatcher{finding(doctor.Problem, "outside Kubernetes holds a chip", "end it")},
		},
		"a GPU held from outside": {
			scene{device: nvidia, change: replace(`\d+ MiB, 0 %`, "20000 MiB, 0 %")},
			[]types.GomegaMatcher{finding(doctor.Problem, "20000 of 23028 MiB in use", "end it")},
		},
		"a GPU with a display": {scene{device: nvidia, change: replace(`\d+ MiB, 0 %`, "900 MiB, 0 %")}, nil},
		"no tool": {
			scene{device: nvidia, change: func(c *command) {
				if !c.listsFiles {
					c.output, c.err = "", errors.New("executable file not found")
				}
			}},
			[]types.GomegaMatcher{finding(doctor.Problem, "executable file not found", "runtimeClassName")},
		},
		"a product with no profile": {
			scene{device: nvidia, change: replace("NVIDIA A10", "NVIDIA Z1")},
			[]types.GomegaMatcher{finding(doctor.Problem, "NVIDIA Z1", "extends nvidia-a10")},
		},
		"a faulty device": {
			scene{device: ascend, change: replace(`OK   `, "Alarm")},
			[]types.GomegaMatcher{finding(doctor.Problem, "Alarm", "kernel's log")},
		},
		"an engine's image that cannot be pulled": {
			scene{device: ascend, image: "-absent"},
			[]types.GomegaMatcher{finding(doctor.Problem, "cannot pull", "-image-mirror")},
		},
		"a RuntimeClass with no runtime": {
			scene{device: nvidia, api: func(c client.Client) client.Client { return noRuntime{c} }},
			[]types.GomegaMatcher{finding(doctor.Problem, `no runtime for "nvidia"`, "runtimeClassName")},
		},
		"several things at once": {
			scene{device: nvidia, needs: Needs{Images: []string{"gateway"}, Isolation: true}, change: func(c *command) {
				replace("NVIDIA A10", "NVIDIA L4")(c)
				giveToAll("/dev/nvidia0")(c)
			}},
			[]types.GomegaMatcher{
				finding(doctor.Problem, "cannot pull", "-pull-secret"),
				finding(doctor.Problem, "use -device=nvidia-l4"),
				finding(doctor.Problem, "asked for no device reaches"),
			},
		},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.look(t)).To(HaveExactElements(test.want)) })
	}
}

package config

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/conformance/internal/workload"
)

// ApplyOffline gives a service the user's weights and pull secret, and takes an oci:// model from the user's mirror.
func (c Config) ApplyOffline(m workload.Spec) {
	if own := c.OwnWeights; own.URI != "" {
		m.SetModel(own.URI, own.Namespace)
	}
	if c.PullSecret != "" {
		m.AddPullSecret(c.PullSecret)
	}
	model := m.WeightsImage()
	if model == "" {
		return
	}
	m.MoveWeightsImage(c.Mirrored(model))
	// A Secret that the profile names is for the model's own registry, which a mirror replaces.
	if c.PullSecret != "" && (!m.Model().HasSecret || c.ImageMirror != "") {
		m.SetModelSecret(c.PullSecret)
	}
}

func (c Config) refuseForOffline(p *problems) {
	if c.Weights != "" {
		p.refuse(c.Endpoint != "", "an endpoint has loaded its own model; leave out -weights")
		p.refuse(c.HubEndpoint != "", "with -weights the run uses no hub; leave out -hub-endpoint")
		p.refuse(c.OwnWeights.InCluster() && c.Needs.Cluster && !c.NamesCluster(),
			"the embedded lab cannot reach your volumes or your registry; give -weights a folder, "+
				"or name a cluster with -kubeconfig or -context")
	}
	if c.PullSecret != "" {
		p.refuse(len(validation.IsDNS1123Subdomain(c.PullSecret)) > 0,
			"pull-secret is %q, expected the name of a Secret; -secrets-from names its namespace", c.PullSecret)
		p.refuse(!c.NamesCluster(), "pull-secret is for a named cluster; the lab pulls with this host's Docker logins")
	}
}

// Package programs installs and finds the programs that the lab and the tests run.
//
// Pinned programs live in a per-user cache and are installed once. System programs are only
// looked for: a missing one is an error that names the package to install.
package programs

import (
	"runtime"
	"time"
)

// Versions that the lab reports or builds against.
const (
	KubernetesVersion = "1.34.3"
	KEDAVersion       = "2.20.2"
)

const (
	kedaModule = "github.com/kedacore/keda/v2"
	kedaSum    = "h1:SR60v8uIcelbveS8n/1jcl8tLdBBIbHMxmdOHw8tKqA="
)

// Package is a pinned set of programs that are installed together.
type Package struct {
	// Name is the package's folder in the cache. It changes whenever the content does.
	Name string
	// Cost is roughly how long an installation takes on two cores.
	Cost time.Duration

	programs []string
	source   source
}

// The pinned packages.
var (
	Cluster = Package{
		Name: "kubernetes-" + KubernetesVersion,
		Cost: time.Minute,
		programs: []string{
			"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet",
			"kube-proxy", "kubeadm", "kubectl", "runc", "coredns",
		},
		source: prebuilt{
			conda: []string{
				"kubernetes-server=" + KubernetesVersion, "kubernetes-node=" + KubernetesVersion,
				"kubernetes-client=" + KubernetesVersion,
				"etcd=" + etcdVersion, "runc=" + runcVersion, "cni-plugins=" + cniVersion, "coredns=" + corednsVersion,
			},
			assets: clusterAssets(), linuxOnly: true,
		},
	}
	Containerd = Package{
		Name:     "containerd-" + containerdVersion + "-2",
		Cost:     2 * time.Minute,
		programs: []string{"containerd", "containerd-shim-runc-v2"},
		source: releaseOrBuild{
			release:       release{containerdAsset},
			releaseOrigin: "its maker's release, checked by the checksum published with it",
			build: goModule{
				path: "github.com/containerd/containerd", version: "v" + containerdVersion,
				sum:      "h1:S54xuVcPxeLaYgaRABtpJ2VyVUVsy0IGf7qHBs+sbY8=",
				tags:     "no_btrfs,no_devmapper,no_zfs,no_aufs,no_tracing,no_rdt",
				commands: []string{"./cmd/containerd", "./cmd/containerd-shim-runc-v2"},
			},
			buildOrigin: "built from source, without the plug-ins for btrfs, devmapper, ZFS, aufs, tracing and RDT",
		},
	}
	// KEDA holds bin/operator and bin/adapter.
	KEDA = Package{
		Name: "keda-" + KEDAVersion + "-2",
		Cost: 4 * time.Minute,
		source: releaseOrBuild{
			release:       kedaRelease,
			releaseOrigin: "the programs in its maker's images, checked by pinned digests",
			build: goModule{
				path: kedaModule, version: "v" + KEDAVersion, sum: kedaSum,
				stamp:    kedaModule + "/version.Version=" + KEDAVersion,
				commands: []string{"./cmd/operator", "./cmd/adapter"},
				trim:     trimKEDA, noInlining: true,
			},
			buildOrigin: "built from source, with only the external and metrics-api scalers, " +
				"and without the clients for AWS, Azure and Google Cloud",
		},
	}
	// KEDAManifests holds KEDA's own config/, which ready-made images need too.
	KEDAManifests = Package{
		Name:   "keda-manifests-" + KEDAVersion,
		Cost:   10 * time.Second,
		source: goModule{path: kedaModule, version: "v" + KEDAVersion, sum: kedaSum, folders: []string{"config"}},
	}
	Helm       = oneProgram("helm-"+helmVersion, "helm", "kubernetes-helm="+helmVersion, helmAsset)
	Cosign     = oneProgram("cosign-"+cosignVersion, "cosign", "cosign="+cosignVersion, cosignAsset)
	Llama      = oneProgram("llama.cpp-"+llamaVersion, "llama-server", "llama.cpp="+llamaVersion+"=cpu*")
	Linter     = oneProgram("golangci-lint-"+linterVersion, "golangci-lint", "golangci-lint="+linterVersion, linterAsset)
	Actionlint = oneProgram("actionlint-"+actionlintVersion, "actionlint", "actionlint="+actionlintVersion,
		actionlintAsset)
	Syft    = oneProgram("syft-"+syftVersion, "syft", "syft="+syftVersion, syftAsset)
	APIDiff = Package{
		Name:     "apidiff-e1094eeca1b5",
		Cost:     30 * time.Second,
		programs: []string{"apidiff"},
		source: goModule{
			path: "golang.org/x/exp", version: "v0.0.0-20261121134650-e1094eeca1b5",
			sum:      "h1:dy60w5SqNxJYBAYs1Fg7h4IIYR23bGbwIjTycad1Fe8=",
			commands: []string{"./cmd/apidiff"},
		},
	}

	// Vault is the KMS that the tests sign with.
	Vault = oneProgram("vault-"+vaultVersion, "vault", "vault="+vaultVersion)
	// Distribution is Docker's registry. Version 2 has no referrers API.
	Distribution = Package{
		Name:     "docker-registry",
		Cost:     10 * time.Second,
		programs: []string{"docker-registry"},
		source:   debianProgram("docker-registry"),
	}
	// Olareg is a small registry that has the referrers API.
	Olareg = Package{
		Name:     "olareg-0.2.2",
		Cost:     20 * time.Second,
		programs: []string{"olareg"},
		source: goModule{
			path: "github.com/olareg/olareg", version: "v0.2.2",
			sum:      "h1:H29V0+V2bIW4nRF3B1QAvooXts5eYS9dmQsD/chrBf0=",
			commands: []string{"./cmd/olareg"},
		},
	}

	// ModelTools is a Python with both hubs' clients and llama.cpp's own GGUF library, and GNU find.
	// NumPy comes from conda-forge, since its wheel expects a C++ library of the system.
	ModelTools = Python("model-tools-1", time.Minute, []string{"python=3.12", "pip", "numpy=2", "findutils"},
		pip("huggingface_hub==1.16.1", "modelscope==1.40.2", "modelscope-hub==0.5.1", "gguf==0.19.0"))
	// APIClients is a Python with the official clients of OpenAI's and Anthropic's APIs.
	APIClients = Python("api-clients-1", 40*time.Second, []string{"python=3.12", "pip"},
		pip("openai==3.76.1", "anthropic==2.25.0"))
	// Glibc is the C library that conda-forge's programs expect of a system. An image has to bring its own.
	Glibc = Package{
		Name: "glibc-" + glibcVersion,
		Cost: 20 * time.Second,
		source: prebuilt{
			conda:     []string{"sysroot_" + condaPlatforms["linux/"+runtime.GOARCH] + "=" + glibcVersion},
			linuxOnly: true,
		},
	}
)

// condaPlatforms gives conda's name for each of Go's platforms.
var condaPlatforms = map[string]string{
	"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64", "darwin/amd64": "osx-64", "darwin/arm64": "osx-arm64",
}

// Lab lists what the lab runs.
var Lab = []Package{Cluster, Helm, Containerd, KEDAManifests, KEDA}

// All lists the pinned packages that `make test` needs. KServe is installed only by a run that asks for it.
var All = []Package{
	Cluster, Helm, Cosign, Vault, Distribution, Olareg, Llama, ModelTools, Glibc, Linter, Actionlint, APIDiff, Syft,
	APIClients, Containerd, KEDAManifests, KEDA, HTTPAddOnManifests, HTTPAddOn, NVIDIAToolkit, NVIDIADevicePlugin,
}

// debianPackages names the package that brings each system program.
var debianPackages = map[string]string{
	"ip": "iproute2", "nft": "nftables", "newuidmap": "uidmap", "newgidmap": "uidmap",
	"chromium": "chromium", "nginx": "nginx",
}

func oneProgram(name, program, condaSpec string, assets ...releaseFile) Package {
	return Package{
		Name: name, Cost: 20 * time.Second, programs: []string{program}, source: prebuilt{
			conda: []string{condaSpec}, assets: assets,
		},
	}
}

package programs

import "strings"

// Versions of the prebuilt programs. Each is the same at conda-forge and at its maker.
const (
	etcdVersion       = "3.4.16"
	runcVersion       = "1.4.1"
	cniVersion        = "1.3.0"
	corednsVersion    = "1.8.4"
	helmVersion       = "4.2.0"
	cosignVersion     = "3.0.4"
	llamaVersion      = "9222"
	linterVersion     = "2.12.2"
	actionlintVersion = "1.7.12"
	syftVersion       = "1.44.0"
	vaultVersion      = "1.21.4"
	glibcVersion      = "2.34"
)

// Versions of programs that do not come from conda-forge.
const (
	containerdVersion = "1.7.32"
	micromambaVersion = "2.9.0-0"
)

// kedaRelease pins KEDA's images at KEDAVersion. Each digest is that of the index of all platforms.
var kedaRelease = release{
	imageProgram{
		image:  "ghcr.io/kedacore/keda@sha256:fe74c7b8849586a67ad2201bcb89e7f5ac221ff90399ecaa8fd28427f1ef11e6",
		member: "keda", to: "bin/operator",
	},
	imageProgram{
		image: "ghcr.io/kedacore/keda-metrics-apiserver@" +
			"sha256:27286536a8a775aeeee37a7e343f8ecebb27ebf680ee1181a4f99e82eefb253b",
		member: "keda-adapter", to: "bin/adapter",
	},
}

func clusterAssets() release {
	const etcd = "etcd-v" + etcdVersion + "-linux-{arch}"
	assets := release{
		onGitHub("etcd-io/etcd", etcdVersion, asset{
			url: etcd + ".tar.gz", sums: "SHA256SUMS", members: etcd + "/etcd", to: "bin",
		}),
		onGitHub("opencontainers/runc", runcVersion, asset{url: "runc.{arch}", sums: "runc.sha256sum", to: "bin/runc"}),
		onGitHub("containernetworking/plugins", cniVersion, asset{
			url: "cni-plugins-linux-{arch}-v" + cniVersion + ".tgz", sums: "{url}.sha256", members: "*", to: "lib/cni",
		}),
		onGitHub("coredns/coredns", corednsVersion, asset{
			url: "coredns_" + corednsVersion + "_linux_{arch}.tgz", sums: "{url}.sha256", members: "coredns", to: "bin",
		}),
	}
	for _, program := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet",
		"kube-proxy", "kubeadm", "kubectl"} {
		assets = append(assets, asset{
			url: "https://dl.k8s.io/release/v" + KubernetesVersion + "/bin/linux/{arch}/" + program, sums: "{url}.sha256",
			to: "bin/" + program,
		})
	}
	return assets
}

var (
	containerdAsset = onGitHub("containerd/containerd", containerdVersion, asset{
		url: "containerd-static-" + containerdVersion + "-linux-{arch}.tar.gz", sums: "{url}.sha256sum",
		members: "bin/containerd*", to: "bin",
	})
	micromambaAsset = asset{
		url: "https://github.com/mamba-org/micromamba-releases/releases/download/" + micromambaVersion +
			"/micromamba-{conda}",
		sums: "{url}.sha256", to: "bin/micromamba",
	}
	helmAsset = asset{
		url: "https://get.helm.sh/helm-v" + helmVersion + "-{os}-{arch}.tar.gz", sums: "{url}.sha256sum",
		members: "{os}-{arch}/helm", to: "bin",
	}
	cosignAsset = onGitHub("sigstore/cosign", cosignVersion, asset{
		url: "cosign-{os}-{arch}", sums: "cosign_checksums.txt", to: "bin/cosign",
	})
	linterAsset = onGitHub("golangci/golangci-lint", linterVersion, asset{
		url:     "golangci-lint-" + linterVersion + "-{os}-{arch}.tar.gz",
		sums:    "golangci-lint-" + linterVersion + "-checksums.txt",
		members: "*/golangci-lint", to: "bin",
	})
	actionlintAsset = onGitHub("rhysd/actionlint", actionlintVersion, asset{
		url:     "actionlint_" + actionlintVersion + "_{os}_{arch}.tar.gz",
		sums:    "actionlint_" + actionlintVersion + "_checksums.txt",
		members: "actionlint", to: "bin",
	})
	syftAsset = onGitHub("anchore/syft", syftVersion, asset{
		url: "syft_" + syftVersion + "_{os}_{arch}.tar.gz", sums: "syft_" + syftVersion + "_checksums.txt", members: "syft",
		to: "bin",
	})
)

// onGitHub turns the file names in a into addresses within a repository's release.
func onGitHub(repository, version string, a asset) asset {
	release := "https://github.com/" + repository + "/releases/download/v" + version + "/"
	a.url, a.sums = release+a.url, release+strings.ReplaceAll(a.sums, "{url}", a.url)
	return a
}

package programs

import "time"

// Versions of the serving stacks that the lab can install beside KEDA.
const (
	HTTPAddOnVersion = "0.15.0"
	KServeVersion    = "0.20.0"
)

const (
	httpAddOnModule = "github.com/kedacore/http-add-on"
	httpAddOnSum    = "h1:6xqqvzFB/Yw9zBSsPD/T6DBTaOj6N4/NqbAs26E5XGA="
	kserveModule    = "github.com/kserve/kserve"
	kserveSum       = "h1:Bs7HxmGV4KFqqptDcWseKv+mwD4YOYHJWcuVgPG2Gug="
)

// The controllers of those stacks, and their makers' manifests.
var (
	// HTTPAddOn is KEDA's HTTP add-on. It holds bin/interceptor, bin/scaler and bin/operator.
	HTTPAddOn = Package{
		Name: "keda-http-add-on-" + HTTPAddOnVersion,
		Cost: 2 * time.Minute,
		source: releaseOrBuild{
			release: release{
				httpAddOnProgram("interceptor", "4e88e7808652e7c438f66d67bc8a53ce6261b6081c81475bd4758602460af499"),
				httpAddOnProgram("scaler", "f748178bc4af9e546d5da38c4e1b1d8d236a343bb30927b292131c6f4c978394"),
				httpAddOnProgram("operator", "d579b952ff0a0c3046a49d0e066bc06d33d1944b5f89b5fac5145d89f9f78959"),
			},
			releaseOrigin: "the programs in its maker's images, checked by pinned digests",
			build: goModule{
				path: httpAddOnModule, version: "v" + HTTPAddOnVersion, sum: httpAddOnSum,
				stamp:      httpAddOnModule + "/pkg/build.version=" + HTTPAddOnVersion,
				commands:   []string{"./interceptor", "./scaler", "./operator"},
				noInlining: true,
			},
			buildOrigin: "built from source, without inlining",
		},
	}
	// HTTPAddOnManifests holds the add-on's own config/.
	HTTPAddOnManifests = Package{
		Name: "keda-http-add-on-manifests-" + HTTPAddOnVersion,
		Cost: 10 * time.Second,
		source: goModule{
			path: httpAddOnModule, version: "v" + HTTPAddOnVersion, sum: httpAddOnSum,
			folders: []string{"config"},
		},
	}
	// KServe holds bin/manager.
	KServe = Package{
		Name: "kserve-" + KServeVersion,
		Cost: 5 * time.Minute,
		source: releaseOrBuild{
			release: release{imageProgram{
				image:  "kserve/kserve-controller:v" + KServeVersion,
				member: "manager", to: "bin/manager",
			}},
			releaseOrigin: "the program in its maker's image, found by its tag",
			build: goModule{
				path: kserveModule, version: "v" + KServeVersion, sum: kserveSum,
				commands:   []string{"./cmd/manager"},
				noInlining: true,
			},
			buildOrigin: "built from source, without inlining",
		},
	}
	// KServeCharts holds two of KServe's own charts, under charts/.
	KServeCharts = Package{
		Name: "kserve-charts-" + KServeVersion,
		Cost: 20 * time.Second,
		source: goModule{
			path: kserveModule, version: "v" + KServeVersion, sum: kserveSum,
			folders: []string{"charts/kserve-crd-minimal", "charts/kserve-resources"},
		},
	}
)

// httpAddOnProgram is in an image that ko built, whose layer holds it under an absolute path.
func httpAddOnProgram(name, sha256 string) imageProgram {
	return imageProgram{
		image:  "ghcr.io/kedacore/http-add-on-" + name + "@sha256:" + sha256,
		member: "/ko-app/" + name,
		to:     "bin/" + name,
	}
}

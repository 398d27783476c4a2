package programs

import "time"

const (
	nvidiaToolkitModule  = "github.com/NVIDIA/nvidia-container-toolkit"
	nvidiaToolkitVersion = "1.20.2"
	nvidiaPluginModule   = "github.com/NVIDIA/k8s-device-plugin"
	nvidiaPluginVersion  = "0.20.2"

	// nvidiaLinking leaves the driver's symbols undefined until the program loads the driver, as NVIDIA's own build does.
	nvidiaLinking = "-Wl,--export-dynamic -Wl,--unresolved-symbols=ignore-in-object-files -Wl,-z,lazy"
)

// NVIDIA's own programs, which the tests run over a simulated driver library.
var (
	NVIDIAToolkit = Package{
		Name:     "nvidia-container-toolkit-" + nvidiaToolkitVersion,
		Cost:     time.Minute,
		programs: []string{"nvidia-ctk", "nvidia-cdi-hook", "nvidia-container-runtime"},
		source: goModule{
			path: nvidiaToolkitModule, version: "v" + nvidiaToolkitVersion,
			sum:        "h1:ndvx+2v4c8HmRf8A5aONf1+sE32jNDZ7qnIaBEAN5i8=",
			stamp:      nvidiaToolkitModule + "/internal/info.version=" + nvidiaToolkitVersion,
			commands:   []string{"./cmd/nvidia-ctk", "./cmd/nvidia-cdi-hook", "./cmd/nvidia-container-runtime"},
			cgoLinking: nvidiaLinking,
		},
	}
	// NVIDIADevicePlugin also holds NVIDIA's own chart, in deployments/helm/nvidia-device-plugin/.
	NVIDIADevicePlugin = Package{
		Name:     "nvidia-device-plugin-" + nvidiaPluginVersion,
		Cost:     2 * time.Minute,
		programs: []string{"nvidia-device-plugin"},
		source: goModule{
			path: nvidiaPluginModule, version: "v" + nvidiaPluginVersion,
			sum:        "h1:SxyzZC1uqGtYB1ndG8/yNSVp4LWV4emVFgmn8q7WYj0=",
			stamp:      nvidiaPluginModule + "/internal/info.version=" + nvidiaPluginVersion,
			commands:   []string{"./cmd/nvidia-device-plugin"},
			folders:    []string{"deployments/helm"},
			cgoLinking: nvidiaLinking,
		},
	}
)

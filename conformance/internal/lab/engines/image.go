package engines

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/programs"
)

// Where Assay's layers put their files in an image.
const (
	llamaDir    = "/opt/llama.cpp"
	toolsDir    = "/opt/assay/tools"
	launcherDir = "/opt/assay/launcher"
)

//go:embed launcher/*.py
var launcher embed.FS

// Image is an image whose large layers are files on this host, which the lab's registry serves from where they lie.
type Image struct {
	v1.Image
	// LayerFiles gives those files' paths by digest.
	LayerFiles map[string]string
}

// append adds layers that Assay packed.
func (i *Image) append(layers ...build.LayerFile) error {
	for _, layer := range layers {
		digest, err := layer.Digest()
		if err != nil {
			return err
		}
		i.LayerFiles[digest.String()] = string(layer)
		if i.Image, err = mutate.AppendLayers(i.Image, layer); err != nil {
			return err
		}
	}
	return nil
}

// Image returns the engine's image. given, if set, is a reference or the folder of an OCI image layout that takes
// the place of the usual image. Its entrypoint must be the engine's server.
func (e *Real) Image(ctx context.Context, given string, progress func(string)) (image *Image, err error) {
	if base := e.base(given); base != "" {
		image, err = Load(ctx, base, progress)
		if err == nil {
			err = checkEntrypoint(image)
		}
	} else {
		image, err = llamaImage(ctx, progress)
	}
	if err != nil || !e.launched {
		return image, err
	}
	return image, image.addLauncher(ctx, progress)
}

// base is the ready-made image that the engine runs from, or "" if Assay builds it.
func (e *Real) base(given string) string { return cmp.Or(given, e.MakersImage) }

func (e *Real) packages(given string) (needed []programs.Package) {
	if e.base(given) == "" {
		needed = append(needed, programs.Glibc, programs.Llama)
	}
	if e.launched {
		needed = append(needed, programs.ModelTools)
	}
	return needed
}

// llamaImage is conda-forge's build of llama.cpp, with the libraries that it needs.
func llamaImage(ctx context.Context, progress func(string)) (*Image, error) {
	system, err := build.SystemLayer(ctx, progress)
	if err != nil {
		return nil, err
	}
	llama, err := build.PackageLayer(ctx, programs.Llama, llamaDir, progress)
	if err != nil {
		return nil, err
	}
	blank, err := build.FromLayers(runtime.GOARCH, v1.Config{Entrypoint: []string{llamaDir + "/bin/llama-server"}})
	if err != nil {
		return nil, err
	}
	image := &Image{Image: blank, LayerFiles: map[string]string{}}
	return image, image.append(system, llama)
}

// addLauncher adds to an image of llama.cpp what a vLLM image has: Python, the hubs' clients, and an entrypoint
// that takes a model's name. The operator's prewarm Job then runs in it as it would in vLLM's.
func (i *Image) addLauncher(ctx context.Context, progress func(string)) error {
	tools, err := build.PackageLayer(ctx, programs.ModelTools, toolsDir, progress)
	if err != nil {
		return err
	}
	if err := i.append(tools); err != nil {
		return err
	}
	scripts, err := build.FilesLayer(launcherFiles(), launcherDir)
	if err != nil {
		return err
	}
	if i.Image, err = mutate.AppendLayers(i.Image, scripts); err != nil {
		return err
	}
	file, err := i.ConfigFile()
	if err != nil {
		return err
	}
	config := *file.Config.DeepCopy()
	config.Entrypoint = slices.Concat([]string{toolsDir + "/bin/python3", launcherDir + "/serve.py"}, config.Entrypoint)
	config.Cmd = nil
	config.Env = withToolsOnPath(config.Env)
	i.Image, err = mutate.Config(i.Image, config)
	return err
}

// withToolsOnPath puts Assay's Python before any that the image has.
func withToolsOnPath(env []string) (changed []string) {
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, variable := range env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			search = value
		} else {
			changed = append(changed, variable)
		}
	}
	return append(changed, "PATH="+toolsDir+"/bin:"+search)
}

func launcherFiles() fs.FS {
	files, _ := fs.Sub(launcher, "launcher") // the name is valid
	return files
}

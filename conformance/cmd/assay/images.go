package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/release/imagefile"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
)

func newImagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "images --device DEVICE",
		Short: "List the images that a run needs, or carry them to a cluster without Internet access",
		Long: "List the images that a run pulls on a cluster of yours. The options are those of `assay run`, and the\n" +
			"level is scale-to-zero unless you give another. Without --save or --load, no registry is contacted.\n\n" +
			"--save pulls from the images' own registries, whatever --image-mirror says. Credentials come from\n" +
			"Docker's configuration.",
		Example: "  assay images --device ascend-910b3 --save images.tar\n" +
			"  assay images --load images.tar --image-mirror registry.example/mirror",
	}
	save := cmd.Flags().String("save", "", "pull the images into this new `file`")
	load := cmd.Flags().String("load", "", "push the images of this `file` to --image-mirror")
	cmd.MarkFlagsMutuallyExclusive("save", "load")
	return withOptions(cmd, func(options conformance.Options) (err error) {
		options.Level = cmp.Or(options.Level, string(reports.LevelScaleToZero))
		progress := func(step string) { fmt.Fprintln(cmd.ErrOrStderr(), prose.Printable(step)) }
		var images []string
		switch {
		case cmd.Flags().Changed("save"):
			images, err = saveImages(cmd.Context(), *save, options, progress)
		case cmd.Flags().Changed("load"):
			images, err = loadImages(cmd.Context(), *load, options.ImageMirror, progress)
		default:
			images, err = conformance.Images(options)
		}
		for _, image := range images {
			fmt.Fprintln(cmd.OutOrStdout(), image)
		}
		return err
	})
}

// saveImages ignores the mirror, so that one file of options serves on both sides of the gap.
func saveImages(ctx context.Context, file string, options conformance.Options, say func(string)) ([]string, error) {
	if file == "" {
		return nil, errors.New("--save needs the name of a file")
	}
	options.ImageMirror = ""
	images, err := conformance.Images(options)
	if err != nil {
		return nil, err
	}
	if err := imagefile.Save(ctx, config.FromHome(file), images, say); err != nil {
		return nil, err
	}
	return images, nil
}

func loadImages(ctx context.Context, file, mirror string, progress func(string)) ([]string, error) {
	if mirror == "" {
		return nil, errors.New("--load pushes to the registry that the cluster pulls from; name it with --image-mirror")
	}
	if err := config.CheckMirror(mirror); err != nil {
		return nil, err
	}
	mirrored := config.Config{Options: config.Options{ImageMirror: mirror}}.Mirrored
	return imagefile.Load(ctx, config.FromHome(file), mirrored, progress)
}

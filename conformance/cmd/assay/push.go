package main

import (
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
)

func newPushCommand() *cobra.Command {
	var images []string
	var keys keyFlag
	cmd := &cobra.Command{
		Use:   "push REPORT --image IMAGE",
		Short: "Attach a report to the candidate's image in an OCI registry",
		Long: "Store a report in an image's repository, as a referrer of that image, and print the report's reference.\n" +
			"The image must have taken part in the run. A report with a changed file is refused. With --key, its\n" +
			"signature is checked too. Credentials come from Docker's configuration.",
		Example: "  assay push report/ --image registry.example.com/acme/operator:1.4.0-rc.1",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringArrayVar(&images, "image", nil, "`image` to attach to, by digest or tag; may be repeated")
	keys.register(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		subjects, err := parseSubjects(images)
		if err != nil {
			return err
		}
		trusted, err := keys.loadIfGiven()
		if err != nil {
			return err
		}
		source, report, err := o.intact(args[0], trusted)
		if err != nil {
			return err
		}
		waiting := func() {
			cmd.PrintErrln("The report is stored. Waiting for the registry to list it, which can take a minute.")
		}
		for _, subject := range subjects {
			stored, err := publish.Push(cmd.Context(), source.Dir, report, subject, waiting)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), stored)
		}
		return nil
	})
}

func parseSubjects(images []string) ([]name.Reference, error) {
	if len(images) == 0 {
		return nil, errors.New("--image is required: the candidate's image, as REGISTRY/REPOSITORY@DIGEST")
	}
	var subjects []name.Reference
	for _, image := range images {
		subject, err := publish.ParseReference(image)
		if err != nil {
			return nil, fmt.Errorf("--image: %w", err)
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/reports"
)

// sourcesHelp ends the help of each command that reads reports.
const sourcesHelp = "\n\nA report is a folder, an archive from `assay pack`, or an oci:// reference from `assay " +
	"push`.\n" +
	"The oci:// reference of an image stands for the reports that are attached to it."

// opener turns the reports on a command line into folders, which last as long as the command.
type opener struct {
	publish.Workspace
	cmd *cobra.Command
}

// readsReports makes run the work of cmd. Its error names reports as the user did, and not by temporary folders.
func readsReports(cmd *cobra.Command, run func(o *opener, args []string) error) *cobra.Command {
	cmd.Long += sourcesHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o := &opener{cmd: cmd}
		defer o.Close()
		return untilStopped(cmd.Context(), func() error {
			if err := run(o, args); err != nil {
				return rewordedError{o.Named(err.Error()), err}
			}
			return nil
		})
	}
	return withPrintableErrors(cmd)
}

type rewordedError struct {
	message string
	cause   error
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.cause }

// open returns the reports that name stands for. Others may attach their reports to the same image, so of an image's
// reports, those that name a key other than the trusted ones are passed over. With no keys, none is.
func (o *opener) open(name string, trusted []*reports.PublicKey) (publish.Found, error) {
	found, err := o.Open(o.cmd.Context(), name)
	if err != nil || found.Image == "" || len(trusted) == 0 {
		return found, err
	}
	found.Sources = slices.DeleteFunc(found.Sources, func(source publish.Source) bool {
		if source.Damage != nil {
			return false
		}
		signer, err := reports.ClaimedSigner(source.Dir)
		isSigner := func(key *reports.PublicKey) bool { return key.Fingerprint() == signer }
		if err != nil || slices.ContainsFunc(trusted, isSigner) {
			return false
		}
		o.cmd.PrintErrf("assay: ignoring %s, which names a key that is not trusted: %s\n", source.Name, signer)
		return true
	})
	return found, nil
}

// one returns the only report that name stands for.
func (o *opener) one(name string, trusted []*reports.PublicKey) (publish.Source, error) {
	found, err := o.open(name, trusted)
	switch {
	case err != nil:
		return publish.Source{}, err
	case len(found.Sources) == 0:
		return publish.Source{}, noneAttached(found.Image)
	case len(found.Sources) == 1:
		return found.Sources[0], nil
	}
	message := fmt.Sprintf("%d reports are attached to %s; name one of them:", len(found.Sources), found.Image)
	for _, source := range found.Sources {
		message += "\n  " + source.Name
	}
	return publish.Source{}, errors.New(message)
}

func noneAttached(image string) error {
	return fmt.Errorf("no report that can be used is attached to %s; `assay push` attaches one", image)
}

// opened is what a list of names stands for.
type opened struct {
	sources []publish.Source
	// images are the images among the names, as REPOSITORY@DIGEST. bare are those of them that gave no report.
	images, bare []string
}

// all opens each of names. A report in a registry counts once, however many of the names lead to it.
func (o *opener) all(names []string, trusted []*reports.PublicKey) (opened, error) {
	var all opened
	seen := map[string]bool{}
	for _, name := range names {
		found, err := o.open(name, trusted)
		if err != nil {
			return opened{}, err
		}
		if found.Image != "" {
			all.images = append(all.images, found.Image)
		}
		if len(found.Sources) == 0 {
			all.bare = append(all.bare, found.Image)
		}
		for _, source := range found.Sources {
			if seen[source.Name] && strings.HasPrefix(source.Name, publish.Scheme) {
				continue
			}
			all.sources = append(all.sources, source)
			seen[source.Name] = true
		}
	}
	return all, nil
}

// intact returns the only report that name stands for, if none of its files was changed. With keys, one of them must
// have signed it.
func (o *opener) intact(name string, trusted []*reports.PublicKey) (publish.Source, *reports.Report, error) {
	source, err := o.one(name, trusted)
	if err != nil {
		return source, nil, err
	}
	if source.Damage != nil {
		return source, nil, asVerdict(source, source.Damage)
	}
	if len(trusted) == 0 {
		report, err := reports.ReadIntact(source.Dir)
		return source, report, asVerdict(source, err)
	}
	verified, err := reports.Verify(source.Dir, trusted...)
	if err != nil {
		return source, nil, asVerdict(source, err)
	}
	return source, verified.Report, nil
}

// asVerdict makes it the command's verdict that a report is not authentic. Any other err stays as it is.
func asVerdict(source publish.Source, err error) error {
	if errors.As(err, new(*reports.NotAuthenticError)) {
		return failed(fmt.Errorf("%s is %w", source.Name, err))
	}
	return err
}

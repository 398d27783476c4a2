package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
)

// The limits on each request to the trusted engine, which may well be a slow one on a CPU.
const (
	describeLimit = 15 * time.Second
	answerLimit   = 10 * time.Minute
)

func newReferenceCommand() *cobra.Command {
	var endpoint, out string
	var stated accuracy.Model
	cmd := &cobra.Command{
		Use:   "reference --endpoint URL --out FILE",
		Short: "Record log-probabilities from an engine that you trust, for extended.accuracy",
		Long: "Send a fixed set of prompts to an OpenAI server, and write the likeliest tokens of each answer to a new " +
			"file.\nA run with --reference FILE compares the device with it.\n\n" +
			"If the server needs a bearer key, put it in " + config.EndpointKeyVariable + ".",
		Example: "  assay reference --endpoint http://localhost:8000 --revision COMMIT --out reference.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseReferenceFlags(endpoint, out); err != nil {
				return err
			}
			client := probe.Client{BaseURL: endpoint, APIKey: os.Getenv(config.EndpointKeyVariable)}
			reference, err := recordReference(cmd.Context(), client, stated)
			if err != nil {
				return fmt.Errorf("%s: %w", endpoint, err)
			}
			if err := createFile(out, reference.Encode()); err != nil {
				return err
			}
			summary := fmt.Sprintf("Wrote %s: %s, from %s\n%s\n", prose.Printable(out),
				prose.Printable(reference.Model.String()), prose.Printable(reference.Engine), reference.Digest())
			if reference.Model.Revision == "" {
				summary += "It names no revision, so a run cannot notice other weights. Add one with --revision.\n"
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), summary)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&endpoint, "endpoint", "", "`URL` of the trusted engine")
	flags.StringVar(&out, "out", "", "new `file` to write")
	flags.StringVar(&stated.ID, "model", "", "the model's `ID` on its hub (default: what the server says)")
	flags.StringVar(&stated.Revision, "revision", "", "the `commit` of the weights (default: what the server says)")
	return cmd
}

func refuseReferenceFlags(endpoint, out string) error {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || parsed.User != nil ||
		!slices.Contains([]string{"http", "https"}, parsed.Scheme) {
		return fmt.Errorf("--endpoint must be a URL such as http://localhost:8000, without credentials; put a key in %s",
			config.EndpointKeyVariable)
	}
	if out == "" {
		return errors.New("--out is required: the new file for the reference")
	}
	// A file that cannot be made is found now, and not after the recording.
	if err := createFile(out, nil); err != nil {
		return err
	}
	return os.Remove(out)
}

func recordReference(ctx context.Context, client probe.Client, stated accuracy.Model) (*accuracy.Reference, error) {
	describing, cancel := context.WithTimeout(ctx, describeLimit)
	defer cancel()
	engine := client.Engine(describing)
	all, err := accuracy.ServedBy(engine)
	if err != nil {
		return nil, err
	}
	served, err := chooseModel(all, stated)
	if err != nil {
		return nil, err
	}
	answers, err := accuracy.Record(ctx, client, served.Name, answerLimit)
	if err != nil {
		return nil, err
	}
	return accuracy.NewReference(served.Model, engine, answers)
}

// chooseModel adds what the user stated to what the server says, and refuses where the two contradict each other.
func chooseModel(all []accuracy.Served, stated accuracy.Model) (accuracy.Served, error) {
	if _, id, hasScheme := strings.Cut(stated.ID, "://"); hasScheme { // as a profile spells it
		stated.ID = id
	}
	// A server may have several names for one model.
	all = slices.CompactFunc(all, func(a, b accuracy.Served) bool { return a.Model == b.Model })
	if len(all) == 1 {
		stated.ID = cmp.Or(stated.ID, all[0].Model.ID)
		if !all[0].OnHub() {
			all[0].Model.ID = stated.ID
		}
	}
	for _, served := range all {
		if served.Model.Agrees(stated) {
			served.Model.Revision = cmp.Or(served.Model.Revision, stated.Revision)
			return served, nil
		}
	}
	if stated.ID == "" {
		return accuracy.Served{}, fmt.Errorf("the server has %s; choose one with --model", accuracy.List(all))
	}
	return accuracy.Served{}, fmt.Errorf("expected the model %s, but the server has %s", stated, accuracy.List(all))
}

// createFile never replaces a file, and leaves no part of one.
func createFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a reference never replaces a file; choose another --out", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

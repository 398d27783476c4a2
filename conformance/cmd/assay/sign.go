package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
	"github.com/assay-project/assay/reports"
)

func newSignCommand() *cobra.Command {
	var keyRef, signedBy string
	cmd := &cobra.Command{
		Use:   "sign DIR --key KEY --signed-by SIGNER",
		Short: "Replace the signature of an authentic report, as after a KMS failed",
		Long: "Verify a report folder, and replace its signature with one by another key. Nothing else in it changes.\n" +
			"A run whose KMS failed at the end prints this command, with the fingerprint of its stand-in key.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if keyRef == "" || signedBy == "" {
				return errors.New("--key and --signed-by are required: the new key, and the one that has signed so far")
			}
			return signAgainIn(cmd, args[0], keyRef, signedBy)
		},
	}
	cmd.Flags().StringVar(&keyRef, "key", "", "signing `key`: a PEM file, env://NAME or a KMS URI")
	cmd.Flags().StringVar(&signedBy, "signed-by", "",
		"the present `signer`: the fingerprint that the run printed, or a public key")
	return withPrintableErrors(cmd)
}

func signAgainIn(cmd *cobra.Command, dir, keyRef, signedBy string) error {
	present, err := presentSigner(dir, signedBy)
	if err != nil {
		return err
	}
	key, err := reports.LoadSigningKey(keyRef)
	if err != nil {
		return err
	}
	// The new key counts too, so that the command may be repeated.
	var verified *reports.Verified
	err = untilStopped(cmd.Context(), func() (err error) {
		verified, err = reports.Verify(dir, present, key.Public())
		return err
	})
	if err != nil {
		return asVerdict(publish.Source{Name: dir}, err)
	}
	if err := reports.SignAgain(cmd.Context(), dir, verified.Signer, key); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "Signed by:", key.Public().Fingerprint())
	return err
}

// presentSigner takes the stand-in key from the folder only if it has the fingerprint that the user gave.
func presentSigner(dir, signedBy string) (*reports.PublicKey, error) {
	if !reports.IsDigest(signedBy) {
		return reports.LoadPublicKey(signedBy)
	}
	standIn, err := reports.LoadPublicKey(filepath.Join(dir, reports.StandInKeyFile))
	if err != nil {
		return nil, fmt.Errorf("a fingerprint names the stand-in of a run whose key is in a KMS; "+
			"for another report, give the signer's public key: %w", err)
	}
	if standIn.Fingerprint() != signedBy {
		return nil, failed(fmt.Errorf("expected the stand-in key %s, found %s: this is not the report of that run",
			signedBy, standIn.Fingerprint()))
	}
	return standIn, nil
}

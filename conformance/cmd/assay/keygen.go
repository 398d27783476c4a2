package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports"
)

func newKeygenCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "keygen --out DIR",
		Short: "Make a key pair for signing reports",
		Long: "Write a new ECDSA P-256 key pair as assay.key and assay.pub. An existing key is never replaced.\n\n" +
			"If COSIGN_PASSWORD is set, the private key is encrypted with it, in cosign's format.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return errors.New("--out is required: the folder for assay.key and assay.pub")
			}
			password := os.Getenv(reports.PasswordVariable)
			if err := reports.GenerateKeyPair(dir, password); errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%w; a key is never replaced, so choose another --out", err)
			} else if err != nil {
				return err
			}
			protection := "not encrypted"
			if password != "" {
				protection = "encrypted with " + reports.PasswordVariable
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(),
				"Private key: %s (%s; keep it secret)\nPublic key:  %s (give it to whoever verifies)\n",
				filepath.Join(dir, reports.PrivateKeyFile), protection, filepath.Join(dir, reports.PublicKeyFile))
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "out", "", "the `folder` to write to")
	return cmd
}

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/handler"
	"github.com/sigstore/sigstore/pkg/signature/kms/hashivault"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/servertest"
	"github.com/assay-project/assay/reports"
)

// pluginName is the name under which this test program acts as a Sigstore plug-in for Vault.
const pluginName = "sigstore-kms-plugged"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != pluginName {
		os.Exit(m.Run())
	}
	if err := servePlugin(); err != nil {
		_ = handler.WriteErrorResponse(os.Stdout, err)
	}
}

func servePlugin() error {
	args, err := handler.GetPluginArgs(os.Args)
	if err != nil {
		return err
	}
	uri := hashivault.ReferenceScheme + args.InitOptions.KeyResourceID
	service, err := hashivault.LoadSignerVerifier(uri, args.InitOptions.HashFunc)
	if err != nil {
		return err
	}
	_, err = handler.Dispatch(os.Stdout, os.Stdin, args, service)
	return err
}

func installPlugin(t *testing.T) {
	self, err := os.Executable()
	orFatal(t, err)
	bin := t.TempDir()
	orFatal(t, os.Symlink(self, filepath.Join(bin, pluginName)))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// useToken gives the test a token that may do only what the rules of a Vault policy allow.
func useToken(t *testing.T, vault servertest.Vault, name, rules string) {
	vault.Post(t, "sys/policies/acl/"+name, `{"policy": "`+strings.ReplaceAll(rules, `"`, `\"`)+`"}`)
	vault.Post(t, "auth/token/create", `{"id": "token-`+name+`", "policies": ["`+name+`"]}`)
	t.Setenv("VAULT_TOKEN", "token-"+name)
}

// These are the rights that docs/validate/publishing.md asks for.
const (
	mayRead = `path "transit/keys/release" { capabilities = ["read"] } `
	maySign = `path "transit/sign/release/sha2-256" { capabilities = ["update"] } `
)

func TestKeysInVault(t *testing.T) {
	vault := servertest.StartVault(t)
	installPlugin(t)
	public := filepath.Join(t.TempDir(), "release.pub")
	orFatal(t, os.WriteFile(public, []byte(outputOf(t, "public-key", "--key", servertest.VaultKey)), 0o644))

	for _, uri := range []string{servertest.VaultKey, "openbao://release", "plugged://release"} {
		t.Run(uri, func(t *testing.T) {
			useToken(t, vault, strings.Split(uri, ":")[0], mayRead+maySign)
			dir := t.TempDir()
			wantExit(t, []string{"run", "--device", "ascend", "--key", uri, "--out", dir}, 0)
			wantExit(t, []string{"verify", dir, "--key", public}, 0, "\nAUTHENTIC")
			wantExit(t, []string{"verify", dir, "--key", filepath.Join(dir, reports.StandInKeyFile)}, 1, "NOT AUTHENTIC")
			policy := writePolicy(t, uri, "rendering")
			wantExit(t, []string{"gate", "--policy", policy, dir}, 0, "ALLOWED")
		})
	}

	t.Run("cosign verifies by the same URI", func(t *testing.T) {
		dir := t.TempDir()
		wantExit(t, []string{"run", "--device", "ascend", "--key", servertest.VaultKey, "--out", dir}, 0)
		cosign, err := programs.Find("cosign")
		orFatal(t, err)
		cmd := exec.CommandContext(t.Context(), cosign, "verify-blob-attestation", "--key", servertest.VaultKey,
			"--bundle", reports.AttestationFile, "--insecure-ignore-tlog",
			"--type", "https://in-toto.io/attestation/test-result/v0.1", reports.ReportFile)
		// With a proxy that refuses, nothing but loopback can be reached.
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "HOME="+t.TempDir(),
			"HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1", "NO_PROXY=", "no_proxy=")
		_, err = programs.Output(cmd)
		orFatal(t, err)
	})

	t.Run("a key that cannot sign starts no run", func(t *testing.T) {
		vault.Post(t, "transit/keys/edwards", `{"type": "ed25519"}`)
		out := filepath.Join(t.TempDir(), "report")
		run := []string{"run", "--device", "ascend", "--out", out, "--key"}
		wantExit(t, append(run, "hashivault://absent"), 2, "transit/keys/absent")
		wantExit(t, append(run, "hashivault://edwards"), 2, "expected an ECDSA P-256 key")
		wantExit(t, append(run, "misspelt://release"), 2, "put it on PATH as sigstore-kms-misspelt")
		useToken(t, vault, "reader", mayRead)
		wantExit(t, append(run, servertest.VaultKey), 2, "the KMS did not sign", "permission denied")
		wantExit(t, append(run, "plugged://release"), 2, "the KMS did not sign", "permission denied")
		if _, err := os.Stat(out); err == nil {
			t.Error("a run was started")
		}
	})

	for cause, request := range map[string][2]string{
		"permission denied":    {"auth/token/revoke", `{"token": "token-brief"}`},
		"was the key rotated?": {"transit/keys/release/rotate", "{}"},
	} {
		t.Run("a report is completed after: "+cause, func(t *testing.T) {
			administrator := os.Getenv("VAULT_TOKEN")
			if cause == "permission denied" {
				useToken(t, vault, "brief", mayRead+maySign)
			}
			dir, failure := runDuring(t, func() { vault.Post(t, request[0], request[1]) })
			if failure == nil || !strings.Contains(failure.Error(), cause) {
				t.Fatalf("the run ended with %v", failure)
			}
			t.Setenv("VAULT_TOKEN", administrator)
			wantCompleted(t, dir, failure.Error())
		})
	}
}

// runDuring signs a run with the key in Vault, and calls event after the run has tested that key.
func runDuring(t *testing.T, event func()) (dir string, failure error) {
	own := check.Check{ID: "acme.waits", Level: reports.LevelRendering}
	own.Run = func(context.Context, *check.T) (string, error) {
		event()
		return "fine", nil
	}
	options := conformance.Options{Device: "ascend", Key: servertest.VaultKey, Out: t.TempDir()}
	options.Checks = []check.Check{own}
	result, err := conformance.Run(t.Context(), options, t.Output())
	orFatal(t, err)
	return options.Out, result.Failure
}

// wantCompleted follows the advice of a run whose KMS failed, after it has tried the ways to misuse that.
func wantCompleted(t *testing.T, dir, advice string) {
	_, command, _ := strings.Cut(advice, "run: assay ")
	sign := strings.Fields(strings.ReplaceAll(command, "'", ""))
	sign = append([]string{"sign", dir}, sign[len(sign)-4:]...)
	verify := []string{"verify", dir, "--key", servertest.VaultKey}
	wantExit(t, verify, 1, "NOT AUTHENTIC")

	wantExit(t, append(sign, "--signed-by", "sha256:"+strings.Repeat("0", 64)), 1, "not the report of that run")
	wantExit(t, append(sign, "--signed-by", storedReportKey), 1, "not authentic")
	for _, name := range []string{reports.ReportFile, reports.HTMLFile} {
		undo := changeByte(t, filepath.Join(dir, name))
		wantExit(t, sign, 1, "not authentic")
		undo()
	}
	wantExit(t, verify, 1, "NOT AUTHENTIC")

	for range 2 {
		wantExit(t, sign, 0, "Signed by: sha256:")
		wantExit(t, verify, 0, "PASSED", "\nAUTHENTIC")
	}
}

func TestTheKeyOfACloudSaysThatItNeedsAPlugInAndWhatWorks(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, scheme := range []string{"awskms", "gcpkms", "azurekms"} {
		want := []string{
			scheme + ":// does not work unless you have built a Sigstore KMS plug-in", "sigstore-kms-" + scheme,
			"a PEM file, env://NAME, hashivault://KEY or openbao://KEY",
		}
		wantExit(t, []string{"public-key", "--key", scheme + "://release"}, 2, want...)
		wantExit(t, []string{"verify", storedReport, "--key", scheme + "://release"}, 2, want...)
	}
}

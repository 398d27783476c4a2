package servertest

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// VaultKey is the URI of the ECDSA P-256 key that [StartVault] makes.
const VaultKey = "hashivault://release"

const rootToken = "root-token-of-a-test"

// Vault is a HashiCorp Vault that keeps its keys in memory.
type Vault struct{ URL string }

// StartVault starts a Vault that holds [VaultKey], and points the test's environment at it.
func StartVault(t testing.TB) Vault {
	t.Helper()
	address := FreeAddress(t)
	vault := Vault{URL: "http://" + address}
	start(t, vault.URL+"/v1/sys/health", "vault", "server", "-dev", "-dev-no-store-token", "-dev-no-kv",
		"-dev-listen-address="+address, "-dev-root-token-id="+rootToken)
	t.Setenv("VAULT_ADDR", vault.URL)
	t.Setenv("VAULT_TOKEN", rootToken)
	for _, name := range []string{"VAULT_NAMESPACE", "VAULT_PROXY_ADDR", "TRANSIT_SECRET_ENGINE_PATH"} {
		t.Setenv(name, "")
	}
	vault.Post(t, "sys/mounts/transit", `{"type": "transit"}`)
	vault.Post(t, "transit/keys/release", `{"type": "ecdsa-p256"}`)
	return vault
}

// Post sends JSON to a path of Vault's API, as its administrator.
func (v Vault) Post(t testing.TB, path, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, v.URL+"/v1/"+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("X-Vault-Token", rootToken)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		answer, _ := io.ReadAll(response.Body)
		t.Fatalf("Vault answered %s to %s: %s", response.Status, path, answer)
	}
}

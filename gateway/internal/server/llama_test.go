package server_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/assay-project/assay/gateway/internal/kube"
	"github.com/assay-project/assay/internal/llamatest"
)

func TestOfficialClientThroughToLlamaServer(t *testing.T) {
	address, err := netip.ParseAddrPort(strings.TrimPrefix(llamatest.Start(t), "http://"))
	must(t, err)
	g := startGateway(t)
	check := func(a answer) {
		t.Helper()
		if a.err != nil || a.text == "" || a.finish != "length" && a.finish != "stop" {
			t.Fatalf("want a complete answer, got %+v", a)
		}
	}
	empty := question("m")
	empty.Messages = nil
	cold, refused := g.ask(question("m")), g.ask(empty)
	g.awaitPending(2)
	g.setBackends(kube.Endpoint{Name: "llama", Host: address.Addr().String(), Port: int(address.Port())})
	check(receive(t, "the cold answer", cold))
	if err := receive(t, "the refusal", refused).err; err == nil || !strings.Contains(err.Error(), "messages") {
		t.Errorf("want the engine's complaint about the messages, got %v", err)
	}

	// Back to back, which shows whether the engine's way of ending a stream leaves a connection fit for reuse.
	api := g.openAI()
	for range 100 {
		check(receive(t, "a warm answer", g.ask(question("m"))))
		completion, err := api.Chat.Completions.New(t.Context(), question("m"))
		must(t, err)
		check(answer{text: completion.Choices[0].Message.Content, finish: completion.Choices[0].FinishReason})
	}
}

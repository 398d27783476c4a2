package main

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/internal/launch/wire"
)

func TestRenderedArgumentsConfigureTheGateway(t *testing.T) {
	rendered := launch.Serve{
		ClientService: "n", BackendService: "n-backend", Models: []string{"a,b", "--c"}, HealthPath: "health",
		DrainSidecar: true,
		MaxQueue:     4, Target: 2, ColdMode: launch.Reject, StrictModels: true, Routing: "least-loaded",
		HeartbeatInterval: time.Second, ActivationTimeout: time.Minute, DrainTimeout: time.Hour,
		Key: &corev1.SecretKeySelector{Key: "k"}, ScalerTLSSecret: "tls",
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("64Mi")}},
	}
	var o options
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	o.bind(flags)
	if err := flags.Parse(rendered.Args()[1:]); err != nil {
		t.Fatal(err)
	}
	if err := o.complete(); err != nil {
		t.Fatal(err)
	}
	for what, ok := range map[string]bool{
		"services":  o.ClientService == "n" && o.BackendService == "n-backend",
		"models":    strings.Join(o.Models, " ") == "a,b --c" && o.StrictModels,
		"routing":   !o.ByConversation,
		"probing":   o.HealthPath == "/health" && o.DrainPort == wire.DrainPort,
		"admission": o.MaxQueue == 4 && o.Target == 2 && o.RejectCold,
		"times":     o.HeartbeatInterval == time.Second && o.ActivationTimeout == time.Minute && o.DrainTimeout == time.Hour,
		"secrets":   o.KeyFile == launch.KeyDir+"/key" && o.ScalerTLSDir == launch.TLSDir,
		"memory":    o.MaxHeldBytes == 16<<20 && o.MaxBodyBytes == 16<<20,
	} {
		if !ok {
			t.Errorf("wrong %s in %+v", what, o)
		}
	}
	if err := newDrainCommand().ParseFlags(launch.Drain{Timeout: time.Minute}.Args()[1:]); err != nil {
		t.Error(err)
	}
}

func TestBadCommandLinesNameTheFault(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	const local = "serve --listen=127.0.0.1:0 --scaler-listen=127.0.0.1:0 --peer-listen=127.0.0.1:0 "
	for line, want := range map[string]string{
		local:                                              "give --backend-service",
		local + "--queue=1":                                "unknown flag: --queue",
		local + "--backend=nowhere":                        "HOST:PORT",
		local + "--cold-mode=wait":                         "keepalive or reject",
		local + "--routing=random":                         "conversation or least-loaded",
		local + "--strict-models":                          "needs at least one --model",
		local + "--max-queue=0":                            "--max-queue must be above 0",
		local + "--heartbeat-interval=0s":                  "--heartbeat-interval must be above 0",
		local + "--backend=a:1 --client-service=n":         "excludes",
		local + "--backend-service=b --client-service=n":   "works in a pod",
		local + "--backend=127.0.0.1:1 --key-file=missing": "keys in missing: it does not exist",
		local + "--backend=127.0.0.1:1 --key-file=missing --key-source=team-keys": "keys in team-keys: it does not",
		local + "--backend=127.0.0.1:1 --scaler-tls-dir=missing":                  "tls.crt",
		"route":                             "either --router or --route",
		"route --router=models":             "works in a pod",
		"route --route=a":                   "MODEL=HOST:PORT",
		"route --route=a=b:1 --route=a=b:2": "twice",
		"route --route=a=b:1 --listen=127.0.0.1:0 --admin-listen=127.0.0.1:0 --tls-dir=missing": "expected a TLS Secret",
		"drain --timeout=-1s": "must not be negative",
	} {
		command := newCommand()
		command.SetArgs(strings.Fields(line))
		command.SetErr(io.Discard)
		if err := command.Execute(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error with %q, got %v", line, want, err)
		}
	}
}

func TestRenderedArgumentsConfigureTheRouter(t *testing.T) {
	rendered := launch.Route{
		Name: "models", TLSSecret: "tls", AllowedOrigins: []string{"*"},
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("64Mi")}},
	}
	var o routeOptions
	flags := pflag.NewFlagSet("route", pflag.ContinueOnError)
	o.bind(flags)
	if err := errors.Join(flags.Parse(rendered.Args()[1:]), o.complete()); err != nil {
		t.Fatal(err)
	}
	if o.Name != "models" || o.TLSDir == "" || len(o.AllowedOrigins) != 1 || o.MaxHeldBytes != 16<<20 {
		t.Errorf("got %+v", o)
	}
}

type writes chan string

func (w writes) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func TestTheAccessLogIsWrittenSoonAndInWholeLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line, out := strings.Repeat("x", 999)+"\n", make(writes, 100)
		log := newBatchedWriter(out)
		for range 100 {
			_, _ = io.WriteString(log, line)
		}
		time.Sleep(flushDelay)
		synctest.Wait()
		close(out)
		lines := 0
		for batch := range out {
			lines += strings.Count(batch, line)
		}
		if lines != 100 {
			t.Errorf("%d of 100 lines were written whole", lines)
		}
	})
}

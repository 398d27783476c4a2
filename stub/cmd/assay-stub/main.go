// Command assay-stub stands in for everything that needs an accelerator: the engine, the model download, the
// device plugin or DRA driver, and the vendor's tool.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/assay-project/assay/stub/internal/weights"
	"github.com/assay-project/assay/stub/simulation"
)

var version = "dev"

const usage = `assay-stub imitates vLLM and its hardware. Nothing it prints is hardware evidence.

  assay-stub [vllm serve] [MODEL] [--flags]   serve the OpenAI API; vLLM's flags are accepted
  assay-stub download MODEL                   put fake weights into HF_HOME or MODELSCOPE_CACHE
  assay-stub list-cache DIR                   print each file's path, size and time
  assay-stub list-dev                         print the paths under /dev
  assay-stub list-open                        print the paths that processes have open
  assay-stub bad-backend PORT                 pass every probe, and answer each request with 500
  assay-stub device-plugin                    advertise simulated devices to kubelet
  assay-stub dra-driver                       publish simulated devices through DRA
  assay-stub tool                             print this container's devices as the vendor's tool would
  assay-stub pause                            wait for a signal, as a pod's sandbox
  assay-stub version
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := process{os.Getenv, os.Stdout}.run(ctx, os.Args)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "assay-stub:", err)
		os.Exit(exitCode(err))
	}
}

// process is what the commands see of their surroundings.
type process struct {
	getenv func(string) string
	stdout io.Writer
}

func (p process) run(ctx context.Context, argv []string) error {
	command, args := "", argv[1:]
	if program := filepath.Base(argv[0]); slices.Contains(simulation.Programs(), program) {
		return p.imitate(ctx, program, args)
	}
	if len(args) > 0 {
		command = args[0]
	}
	if slices.Contains(simulation.Tools(), filepath.Base(argv[0])) {
		return p.tool(args)
	}
	if command == "tool" || slices.Contains(simulation.Tools(), command) {
		return p.tool(args[1:])
	}
	operands := map[string]int{
		"download": 1, "list-cache": 1, "list-dev": 0, "list-open": 0, "bad-backend": 1,
		"device-plugin": 0, "dra-driver": 0, "pause": 0, "version": 0,
	}
	if n, known := operands[command]; known && len(args) != n+1 {
		return fmt.Errorf("%s takes %d arguments, got %q\n\n%s", command, n, args[1:], usage)
	}
	var err error
	switch command {
	case "download":
		err = p.download(args[1])
	case "list-cache":
		err = weights.List(p.stdout, args[1])
	case "list-dev":
		err = p.listDev()
	case "list-open":
		err = p.listOpen()
	case "bad-backend":
		err = p.badBackend(ctx, args[1])
	case "device-plugin":
		err = p.devicePlugin(ctx)
	case "dra-driver":
		err = p.draDriver(ctx)
	case "pause":
		signal.Ignore(syscall.SIGCHLD) // the kernel then reaps the pod's orphans
		<-ctx.Done()
	case "version", "--version":
		_, err = fmt.Fprintln(p.stdout, version)
	case "help", "--help", "-h":
		_, err = io.WriteString(p.stdout, usage)
	default:
		err = p.serve(ctx, args)
	}
	return err
}

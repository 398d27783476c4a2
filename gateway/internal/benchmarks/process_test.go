package benchmarks

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/servertest"
)

// process is a running proxy.
type process struct {
	address string
	pid     int
}

const nginxConfig = `daemon off;
worker_processes auto;
pid nginx.pid;
events { worker_connections 16384; }
worker_rlimit_nofile 16384;
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	keepalive_requests 100000000;
	upstream engine { server %s; keepalive 128; keepalive_requests 100000000; }
	server {
		listen %s reuseport backlog=4096;
		location / {
			proxy_pass http://engine;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
			proxy_buffering off;
		}
	}
}`

func startNginx(b *testing.B, engine string) process {
	nginx, err := programs.Find("nginx")
	must(b, err)
	dir, address := b.TempDir(), servertest.FreeAddress(b)
	config := filepath.Join(dir, "nginx.conf")
	must(b, os.WriteFile(config, fmt.Appendf(nil, nginxConfig, engine, address), 0o600))
	return start(b, address, exec.Command(nginx, "-p", dir, "-c", config, "-e", "stderr"))
}

func startGateway(b *testing.B, engine string, flags ...string) process {
	args := []string{"serve", "--backend", engine, "--model=m", "--scaler-listen=127.0.0.1:0", "--peer-listen=127.0.0.1:0"}
	return startBinary(b, append(args, flags...))
}

// startRouter takes routes as MODEL=HOST:PORT.
func startRouter(b *testing.B, routes ...string) process {
	args := []string{"route", "--admin-listen=127.0.0.1:0"}
	for _, route := range routes {
		args = append(args, "--route="+route)
	}
	return startBinary(b, args)
}

// startBinary sends the access log to a file, as a container runtime does in the end.
func startBinary(b *testing.B, args []string) process {
	dir, address := b.TempDir(), servertest.FreeAddress(b)
	binary := filepath.Join(dir, "assay-gateway")
	_, err := programs.Output(programs.Go(b.Context(), "build", "-o", binary, "../../cmd/assay-gateway"))
	must(b, err)
	accessLog, err := os.Create(filepath.Join(dir, "access.log"))
	must(b, err)
	defer accessLog.Close()
	command := exec.Command(binary, append(args, "--listen", address, "--settle=0s")...)
	command.Stdout = accessLog
	return start(b, address, command)
}

func start(b *testing.B, address string, command *exec.Cmd) process {
	var log strings.Builder
	command.Stderr = &log
	must(b, command.Start())
	b.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(5*time.Second, func() { _ = command.Process.Kill() }).Stop()
		if err := command.Wait(); err != nil || b.Failed() {
			b.Logf("%s ended with %v:\n%.2000s", command.Path, err, log.String())
		}
	})
	await(b, command.Path+" to listen", func() bool {
		response, err := http.Get("http://" + address + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	return process{address: address, pid: command.Process.Pid}
}

// usage sums the CPU time and resident memory of the process and its workers.
func (p process) usage(b *testing.B) (cpu time.Duration, resident int) {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.pid))
	must(b, err)
	for _, field := range append(strings.Fields(string(children)), strconv.Itoa(p.pid)) {
		pid, err := strconv.Atoi(field)
		must(b, err)
		proc, err := procfs.NewProc(pid)
		must(b, err)
		stat, err := proc.Stat()
		must(b, err)
		cpu += time.Duration(stat.CPUTime() * float64(time.Second))
		resident += stat.ResidentMemory()
	}
	return cpu, resident
}

func await(b *testing.B, what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waited a minute for %s", what)
		}
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

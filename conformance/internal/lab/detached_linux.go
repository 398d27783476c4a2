package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const pidFile = "lab.pid"

// Up starts a lab that outlives this process, and writes KubeconfigFile, RuntimeFile and ServiceFile into dir.
func Up(ctx context.Context, config Config, dir string) (lab *Lab, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(dir, LogFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// The node inherits the log, and with it this lock: it is held exactly as long as the lab lives.
	if !tryLock(log) {
		return nil, fmt.Errorf(
			"a lab is already running in %s; end it with `assay lab down --dir %[1]s`, or choose another --dir", dir)
	}
	if err := errors.Join(log.Truncate(0), removeFiles(dir, pidFile)); err != nil {
		return nil, err
	}
	if lab, err = start(ctx, config, log); err != nil {
		return nil, err
	}
	runtime, service := lab.examples(config)
	runtimeText, runtimeErr := yaml.Marshal(runtime)
	serviceText, serviceErr := yaml.Marshal(service)
	if err := errors.Join(runtimeErr, serviceErr,
		os.WriteFile(filepath.Join(dir, pidFile), []byte(strconv.Itoa(lab.process.cmd.Process.Pid)), 0o600),
		os.WriteFile(filepath.Join(dir, KubeconfigFile), lab.Kubeconfig, 0o600),
		os.WriteFile(filepath.Join(dir, RuntimeFile), runtimeText, 0o644),
		os.WriteFile(filepath.Join(dir, ServiceFile), serviceText, 0o644),
		json.NewEncoder(lab.process.lifeline).Encode(node.Request{Detach: true}),
	); err != nil {
		lab.Stop()
		return nil, err
	}
	return lab, nil
}

// examples returns a runtime named after the lab's engine, and a service named demo that uses it.
func (l *Lab) examples(config Config) (*v1alpha1.InferenceRuntime, *v1alpha1.LLMService) {
	profile := l.Running(config.Profile)
	runtime, service := profile.Runtime, profile.Service
	if !config.OwnEngine {
		runtime.Name = config.Engine.String()
	}
	service.Name = "demo"
	service.Spec.Runtime.Name = runtime.Name
	return runtime, service
}

// Down ends the lab that Up started in dir, and removes its files. It reports whether one was running.
func Down(ctx context.Context, dir string) (wasRunning bool, err error) {
	log, err := os.Open(filepath.Join(dir, LogFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer log.Close()
	// Only while the lock is held does the recorded process ID still belong to the lab.
	if wasRunning = !tryLock(log); wasRunning {
		if err := kill(ctx, dir, log); err != nil {
			return true, err
		}
	}
	err = removeFiles(dir, pidFile, KubeconfigFile, RuntimeFile, ServiceFile, LogFile)
	_ = os.Remove(dir) // it stays if the user keeps other files there
	return wasRunning, err
}

func kill(ctx context.Context, dir string, log *os.File) error {
	text, err := os.ReadFile(filepath.Join(dir, pidFile))
	if err != nil {
		return fmt.Errorf("the lab in %s is still starting; interrupt that command instead: %w", dir, err)
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s holds no process ID", filepath.Join(dir, pidFile))
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	defer removeEmptyDisks()
	overdue := time.Now().Add(stopLimit)
	return kube.Await(ctx, "the lab to end", time.Minute, func(context.Context) error {
		// The first process leaves its namespaces before the kernel has ended the others, and is a zombie only after.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if !tryLock(log) || (len(stat) > 0 && !zombie.Match(stat)) {
			if time.Now().After(overdue) && !tryLock(log) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			return errors.New("it is still running")
		}
		return nil
	})
}

// zombie matches the stat line of a dead process whose threads have all ended.
var zombie = regexp.MustCompile(`\) Z( \S+){16} 1 `)

func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func removeFiles(dir string, names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

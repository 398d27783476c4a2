package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
	"sigs.k8s.io/yaml"
)

// actionStep prepares a step of the composite action as GitHub's runner would, with program in the place of assay.
func actionStep(t *testing.T, name, temp, program string) *exec.Cmd {
	t.Helper()
	text, err := os.ReadFile("../../../.github/actions/validate/action.yml")
	orFatal(t, err)
	var action struct {
		Runs struct{ Steps []struct{ Name, Run string } }
	}
	orFatal(t, yaml.Unmarshal(text, &action))
	orFatal(t, os.WriteFile(filepath.Join(temp, "assay"), []byte("#!/bin/sh\n"+program), 0o700))
	for _, step := range action.Runs.Steps {
		if step.Name == name {
			cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
			cmd.Env = []string{"RUNNER_TEMP=" + temp, "PATH=" + temp + ":" + os.Getenv("PATH")}
			return cmd
		}
	}
	t.Fatalf("the action has no step %q", name)
	return nil
}

const cleanUpStep = "Let a cancelled run clean up"

func TestTheActionEndsAsTheRunDoes(t *testing.T) {
	temp := t.TempDir()
	run := actionStep(t, "Run Assay", temp, "echo FAILED; exit 3")
	output, _ := run.Output()
	if run.ProcessState.ExitCode() != 3 || string(output) != "FAILED\n" {
		t.Errorf("exit %d with %q", run.ProcessState.ExitCode(), output)
	}
	orFatal(t, actionStep(t, cleanUpStep, temp, "").Run())
}

func TestACancelledActionLetsTheRunCleanUp(t *testing.T) {
	const program = `trap 'echo one; sleep 0.2; echo two; touch "$RUNNER_TEMP/clean"; exit 1' TERM
until [ -s "$RUNNER_TEMP/assay.pid" ]; do sleep 0.1; done
echo started
for i in $(seq 600); do sleep 0.1; done`
	// A container may have no init to collect the run once its shell is gone.
	orFatal(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	t.Cleanup(func() { orFatal(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)) })
	temp := t.TempDir()
	run, cleanUp := actionStep(t, "Run Assay", temp, program), actionStep(t, cleanUpStep, temp, program)
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := run.StdoutPipe()
	orFatal(t, err)
	orFatal(t, run.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	orFatal(t, err)
	orFatal(t, run.Process.Kill())
	_ = run.Wait() // which closes its output
	go func() {
		for err := error(nil); err == nil; {
			_, err = syscall.Wait4(-run.Process.Pid, nil, 0, nil)
		}
	}()

	orFatal(t, cleanUp.Run())
	_, err = os.Stat(filepath.Join(temp, "clean"))
	orFatal(t, err)
}

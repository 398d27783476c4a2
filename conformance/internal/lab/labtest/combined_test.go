//go:build lab

package labtest

import "testing"

func TestCombinedJob(t *testing.T) {
	report := runLeavingNothing(t, "--device="+withSharedCache(t, "ascend-910b3"),
		"--lab-nodes=3", "--allocation=dra", "--devices-per-replica=2")
	wantTopLevel(t, report, 2)
	wantDeviceProof(t, report, 2)
	wantHosts(t, report, 2)
	wantDRA(t, report, "npu.huawei.com/lab-", 2)
	wantDevicesPerReplica(t, report, 2)
}

func TestEveryOptionTogetherOnARealEngine(t *testing.T) {
	dir := labWeights(t)
	withoutHub(t)
	report := runLeavingNothing(t, "--device=nvidia-h100", "--engine=llama.cpp", "--weights="+dir,
		"--lab-nodes=3", "--allocation=dra", "--devices-per-replica=2")
	wantTopLevel(t, report, 2)
	wantDRA(t, report, "gpu.nvidia.com/", 2)
	wantDevicesPerReplica(t, report, 2)
	wantModel(t, report, "pvc://weights", labWeightsRevision())
	wantNoDisks(t)
}

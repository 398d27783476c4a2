package cause

// symptom ties the words of a check's message to a cause.
type symptom struct {
	// only, if set, is the one check to which the symptom applies.
	only string
	// onFiles is true if it applies only on a stack that is described by files.
	onFiles bool
	// words holds phrases, of which the message needs one.
	words []string
	cause cause
}

var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName"}

// symptoms are tried in order.
var symptoms = []symptom{
	// These come from the cluster, whichever check meets them.
	{words: []string{
		"API server no longer answers",
		"API server still does not answer",
		"API server to answer",
		"the last had a dropped port-forward",
	}, cause: cause{
		"The connection to the cluster broke. Run the check again once the API server answers.",
		nil, nil,
	}},
	{words: []string{"the cluster refused the manifests"}, cause: cause{
		"The cluster's CRDs or admission rules do not accept the service's manifests, and the message says why.",
		[]string{logOperator}, []string{fileRuntime, fileService},
	}},
	// This check asks for an image that cannot be pulled, so that is not what went wrong.
	{only: "scale.activation-failure", words: pullFailures, cause: usualCauses["scale.activation-failure"]},
	{words: pullFailures, cause: cause{
		"The node cannot pull the image: its name is wrong, the registry is out of reach, or credentials are " +
			"missing. Try -image-mirror, or imagePullSecrets with -secrets-from.",
		nil, startFiles,
	}},
	{words: []string{"is not scheduled", "waiting for the scheduler"}, cause: cause{
		"No node can take the pod. Its devices are in use, a label or a toleration is missing, or a node-local " +
			"cache ties it to a full node.",
		nil, startFiles,
	}},
	{words: []string{"OOMKilled"}, cause: cause{
		"The container ran out of host memory. Raise the memory in service.yaml.",
		engineLogs, startFiles,
	}},
	{words: []string{"CrashLoopBackOff", "is failing: the container"}, cause: cause{
		"A container exits as it starts. For an engine, that is usually a driver that does not match the image, " +
			"too little device memory, or a wrong argument. For the prewarm Job, it is a hub that is out of reach. " +
			"The end of the log says which.",
		engineLogs, startFiles,
	}},
	{words: []string{"listens only on", "serves metrics only with"}, cause: cause{
		"The engine's settings do not suit its family. The message says what to change in runtime.yaml.",
		engineLogs, []string{fileProfile},
	}},
	{words: []string{"running and not ready"}, cause: cause{
		"The engine did not load the model in time. If its log shows progress, raise limits in profile.yaml.",
		engineLogs, startFiles,
	}},

	{words: []string{"not read while idle", "no idle reading"}, cause: cause{
		"The vendor's tool gave no reading in a pod with no engine. The message has what the tool or the pod said.",
		[]string{logPlugin}, []string{fileProfile, fileEvents},
	}},

	// These tell apart the ways in which one check can fail.
	{only: "scale.drain", words: []string{"not provably in flight"}, cause: cause{
		"The device ends the long stream too soon to test a drain. Raise the context's length and longStream.tokens.",
		nil, []string{fileProfile, fileRequests},
	}},
	{only: "scale.drain", words: []string{"needs longer than the drain timeout"}, cause: usualCauses["scale.drain"]},
	{only: "scale.drain", onFiles: true, words: []string{"did not survive"}, cause: cause{
		"The engine was told to stop before its stream had ended. In the stack's templates, give the pod a preStop " +
			"hook that waits for its requests, and a grace period with time for the longest response.",
		servingLogs, servingFiles,
	}},
	{only: "scale.drain", words: []string{"did not survive"}, cause: cause{
		"The engine was told to stop before its stream had ended. Set lifecycle.preStopDrain in runtime.yaml, and " +
			"give scaling.drainTimeout in service.yaml time for the longest response.",
		[]string{logBackend}, servingFiles,
	}},
	{only: "scale.out", words: []string{"expected at most"}, cause: cause{
		"The autoscaler went past the service's maximum. Compare scaling.max with the autoscaler's limit.",
		[]string{logOperator, logKEDA}, scalingFiles,
	}},
	{only: "scale.out", onFiles: true, words: []string{"has no request"}, cause: cause{
		"A replica is ready, but is sent nothing. A proxy that reuses its connections to a Service keeps each with " +
			"one pod. Have it open a connection for each request; docs/validate/stacks.md says how.",
		servingLogs, servingFiles,
	}},
	{only: "scale.out", words: []string{"stayed idle", "in use while idle"}, cause: idleDevice},
	{only: "scale.out", words: []string{"share one physical device"}, cause: cause{
		"The device plugin hands out shares of one device, as MIG, time-slicing and vNPU do. Turn sharing off, or " +
			"declare accelerator.sharing.supported in runtime.yaml.",
		[]string{logPlugin}, deviceFiles,
	}},
	{only: "scale.release", words: []string{"another workload may be the cause"}, cause: cause{
		"Another workload used the node while the check looked. Run the check again when the node is quiet.",
		nil, []string{"capacity/*", fileEvents},
	}},
	{only: "integrated.isolation", words: []string{"sees another device"}, cause: cause{
		"The device plugin and the container runtime disagree on which device the pod has, or a variable of the " +
			"engine, such as NVIDIA_VISIBLE_DEVICES, overrides the allocation.",
		pluginLogs, deviceFiles,
	}},
	{only: "scale.release", words: []string{"the health of the device"}, cause: cause{
		"The device reported a fault during the run. Read the vendor's tool and the node's kernel log before you " +
			"use it again.",
		pluginLogs, deviceFiles,
	}},
	{only: "scale.release", words: []string{"was not freed"}, cause: cause{
		"Device memory stayed in use after the pod had gone. A process of the engine outlived its container, or " +
			"the driver did not free the memory.",
		pluginLogs, deviceFiles,
	}},
	{only: "scale.release", words: []string{"could not be allocated again"}, cause: cause{
		"The device plugin did not offer the device again. It may have marked the device unhealthy, or another " +
			"workload took it.",
		[]string{logPlugin}, []string{"capacity/*", fileEvents},
	}},

	// These come from the engine's response, whichever check asked.
	{words: []string{"degenerate output"}, cause: cause{
		"The engine computes wrong numbers. That is usually a precision or a kernel that the device does not " +
			"support, or a driver that does not match the image.",
		engineLogs, servingFiles,
	}},
	{words: []string{"wrong answer to"}, cause: cause{
		"The engine has another model or chat template than the profile expects, or it computes wrong numbers.",
		engineLogs, servingFiles,
	}},
	{words: []string{"the engine aborted the request"}, cause: cause{
		"The engine gave up on the request, as it does when it is told to stop or runs out of device memory.",
		engineLogs, servingFiles,
	}},
}

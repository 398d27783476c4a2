package cause

var idleDevice = cause{
	"The engine did not compute on the device. Its image may be built for the CPU, or it fell back to the CPU " +
		"because it could not use the driver. The start of its log says which device it chose.",
	engineLogs, deviceFiles,
}

var noLimit = cause{
	"The stack has no limit on the requests that it holds, or does not enforce it. Without one it earns at most " +
		"the integrated level. If it can be given a limit, use ${scaling.queue} for that in its templates.",
	[]string{logGateway}, []string{fileService, fileRequests},
}

// usualCauses holds, for each built-in check, the cause of a failure whose message shows no symptom. Its words must
// fit every stack, so they name no part of one.
var usualCauses = map[string]cause{
	"rendering.workload": {
		"The stack changed or dropped a setting of the profile. Compare what was sent with what it made.",
		[]string{logOperator}, renderedFiles,
	},
	"rendering.resources": {
		"The stack asks for other accelerators, CPU or memory than the service does, or asks in another " +
			"container than the engine's.",
		[]string{logOperator}, renderedFiles,
	},
	"rendering.mounts": {
		"The stack left out a volume that the engine needs, or mounts more of the host than the runtime lists.",
		[]string{logOperator}, renderedFiles,
	},
	"rendering.probes": {
		"The stack's probes differ from the runtime's, so an engine that loads slowly could be killed.",
		[]string{logOperator}, renderedFiles,
	},
	"runtime.inventory": {
		"The node has another product than the profile names, or the vendor's tool cannot reach the driver. " +
			"Choose the profile for the product that the tool prints.",
		[]string{logEngine, logPlugin}, []string{fileProfile, fileInventory},
	},
	"runtime.serves": {
		"The engine did not start or did not answer. That is usually a driver that does not match the image, too " +
			"little device memory, or a wrong argument.",
		engineLogs, []string{fileRequests, fileEvents},
	},
	"runtime.streams": {
		"The engine broke off its stream, or does not end one as OpenAI's protocol does.",
		engineLogs, []string{fileRequests},
	},
	"runtime.on-device": idleDevice,
	"integrated.allocation": {
		"The device plugin does not advertise the profile's resource, or does not say which devices it gave to " +
			"the pod.",
		[]string{logPlugin}, deviceFiles,
	},
	"integrated.isolation": {
		"A pod reaches a device that it was not given. That is usually a privileged container, a mount of the " +
			"host's /dev, or a container runtime that exposes devices by a variable such as NVIDIA_VISIBLE_DEVICES.",
		pluginLogs, deviceFiles,
	},
	"integrated.inference": {
		"The backend did not start, or the stack cannot reach it. If the runtime level passed, look at the " +
			"cache volume and at network policies.",
		servingLogs, servingFiles,
	},
	"integrated.on-device": {
		"The stack's backend did not compute on the device. If runtime.on-device passed, the stack changed " +
			"something that the engine needs, such as its runtime class, a variable or a mount. Compare the two pods.",
		[]string{logBackend, logOperator}, deviceFiles,
	},
	"scale.prewarm": {
		"The prewarm Job did not fetch the weights, or the engine looks for them elsewhere and fetches its own.",
		[]string{logPrewarm, logBackend}, []string{fileRuntime, fileService, "cache/*"},
	},
	"scale.idle": {
		"Something keeps the backend awake: a minimum above zero, a client that sends requests, or an autoscaler " +
			"that hears nothing of the demand.",
		scalingLogs, scalingFiles,
	},
	"scale.cold": {
		"The autoscaler did not wake the backend, or the engine took longer to load than the activation timeout allows.",
		[]string{logBackend, logGateway, logKEDA}, servingFiles,
	},
	"scale.out": {
		"The autoscaler did not add a replica that serves. Its maximum is too low, or it gets no metric.",
		scalingLogs, scalingFiles,
	},
	"scale.release": {
		"The backend did not go away in time. Demand did not fall to zero, or a pod is slow to terminate.",
		[]string{logBackend, logGateway, logKEDA}, scalingFiles,
	},
	"scale.drain": {
		"The long stream takes more time than the drain allows. Raise scaling.drainTimeout in service.yaml.",
		[]string{logBackend}, servingFiles,
	},
	"scale.admission": {
		"The stack does not enforce the service's queue limit or its reject mode, or does not count its refusals.",
		[]string{logGateway}, []string{fileService, fileRequests},
	},
	"scale.activation-failure": {
		"The stack holds requests past the activation timeout, or does not report why the backend cannot start.",
		[]string{logGateway, logOperator}, []string{fileService, fileRequests},
	},
	"extended.accuracy": {
		"The device computes other numbers than the reference did. That is usually a kernel, a lower precision or " +
			"a quantization, or weights that differ from the reference's.",
		engineLogs, []string{fileRuntime, "accuracy/*"},
	},
	"extended.stray-paths": {
		"The stack counts a request that is not for inference as demand, or a minimum keeps the backend awake.",
		[]string{logGateway}, []string{fileService},
	},
	"extended.cold-stream-error": {
		"The stack sends no heartbeats while it waits, or does not turn a late refusal into an error event.",
		[]string{logGateway}, []string{fileService, fileRequests},
	},
	"extended.authentication": {
		"The stack does not ask for the service's key, or does not read its Secret again after a change.",
		[]string{logGateway}, []string{fileService, fileRequests},
	},
	"extended.gateway-restart": {
		"The old proxy stopped before its streams had ended, or before the new one was ready.",
		[]string{logGateway}, servingFiles,
	},
	"extended.router": {
		"The router does not follow the services of its namespace, does not leave each key to the service's own " +
			"proxy, or stopped before its streams had ended.",
		[]string{logGateway, logOperator}, servingFiles,
	},
	"extended.operator-restart": {
		"The backend was replaced or lost while the stack's controller restarted.",
		[]string{logBackend, logOperator}, startFiles,
	},
	"extended.keda-restart": {
		"The backend was lost while the autoscaler restarted, or the autoscaler did not connect again.",
		[]string{logBackend, logGateway, logKEDA}, scalingFiles,
	},
	"extended.backend-killed": {
		"The stack ended a broken stream as if it were whole, or the pod that replaced the killed one does not " +
			"serve.",
		servingLogs, servingFiles,
	},
	"extended.bad-backend": {
		"The stack trusts the pods' probes alone, so it keeps sending requests to a backend that fails them.",
		servingLogs, servingFiles,
	},
	"extended.node-drain": {
		"A disruption budget is missing or allows no eviction, the drain is shorter than the stream, or no other " +
			"node can run the backend.",
		servingLogs, servingFiles,
	},
	"extended.prompt-release": {
		"The autoscaler waits longer than the service's stabilization time, or the engine is slow to exit.",
		[]string{logBackend, logKEDA}, scalingFiles,
	},
	"extended.cancelled-start": {
		"The engine ignores SIGTERM while it loads, or the drain waits for an engine that has no requests.",
		[]string{logBackend}, []string{fileRuntime},
	},
	"extended.offline-wake": {
		"The engine asks its hub at every start, although the weights are in the cache.",
		[]string{logBackend}, []string{fileRuntime, fileService},
	},
	"extended.yield": {
		"The stack keeps an idle backend for its whole stabilization, although another service waits for the device.",
		[]string{logOperator}, []string{fileService},
	},
	"extended.hardware-profile": {
		"The stack does not apply the hardware profile's placement or its limit on accelerators.",
		[]string{logOperator}, []string{"manifests/hardwareprofile.yaml", fileService},
	},
}

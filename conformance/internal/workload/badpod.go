package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// badServer answers each POST with 500, and each GET with the number of POSTs so far. Its argument is the port.
const badServer = `import http.server, sys
posts = []
class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())
    def do_GET(self) -> None:
        self.answer(200, str(len(posts)))
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        posts.append(self.path)
        self.answer(500, "this backend is bad on purpose")
http.server.ThreadingHTTPServer(("", int(sys.argv[1])), Handler).serve_forever()
`

// BadPod is a pod with no device that the backends' Service selects, and that fails every request. command is the
// server, which is given its port; by default it is a Python program.
func BadPod(m Spec, command []string, selector map[string]string) *corev1.Pod {
	if len(command) == 0 {
		command = []string{"python3", "-c", badServer}
	}
	port := m.Port()
	pod := IdlePod(m, 0, append(slices.Clone(command), port.String()))
	// With no hash of a template among its labels, the backend's ReplicaSet does not adopt it.
	pod.GenerateName, pod.Labels = "bad-backend-", selector

	server := &pod.Spec.Containers[0]
	others := slices.DeleteFunc(server.Env, func(v corev1.EnvVar) bool { return v.Name == "NVIDIA_VISIBLE_DEVICES" })
	server.Env = append(others, corev1.EnvVar{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"})
	server.ReadinessProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}},
		PeriodSeconds: 1,
	}
	return pod
}

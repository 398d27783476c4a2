package kube

// KEDACRD is present wherever KEDA has been installed.
const KEDACRD = "scaledobjects.keda.sh"

// The pods of KEDA, as its own manifests and its chart both label them.
const (
	KEDAOperatorSelector = "app=keda-operator"
	KEDAAdapterSelector  = "app in (keda-metrics-apiserver, keda-operator-metrics-apiserver)"
)

package kube

import (
	"cmp"
	"net"
	"slices"
	"strconv"
)

// Endpoint is one pod behind a Service.
type Endpoint struct {
	// Name is the pod's name, or the address where the slice names no pod.
	Name string
	Host string
	Port int
	// Serving is kubelet's view of readiness. It can stay true while the pod terminates.
	Serving     bool
	Terminating bool
}

// Address is host:port.
func (e Endpoint) Address() string { return e.AddressAt(e.Port) }

// AddressAt is the address of another port of the same pod.
func (e Endpoint) AddressAt(port int) string { return net.JoinHostPort(e.Host, strconv.Itoa(port)) }

// TakesTraffic reports whether the Service sends new connections to the pod.
func (e Endpoint) TakesTraffic() bool { return e.Serving && !e.Terminating }

type metadata struct {
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

type endpointSlice struct {
	Metadata metadata `json:"metadata"`
	Ports    []struct {
		Port int `json:"port"`
	} `json:"ports"`
	Endpoints []struct {
		Addresses  []string `json:"addresses"`
		TargetRef  metadata `json:"targetRef"`
		Conditions struct {
			Ready       *bool `json:"ready"`
			Serving     *bool `json:"serving"`
			Terminating bool  `json:"terminating"`
		} `json:"conditions"`
	} `json:"endpoints"`
}

func (s endpointSlice) name() string { return s.Metadata.Name }

// flatten lists each pod once, by name. A pod can be in several slices: one per IP family, and two while it moves.
func flatten(all map[string]endpointSlice) []Endpoint {
	var endpoints []Endpoint
	terminating := map[string]bool{}
	for _, slice := range all {
		for _, e := range slice.Endpoints {
			if len(slice.Ports) == 0 || len(e.Addresses) == 0 {
				continue
			}
			name := cmp.Or(e.TargetRef.Name, e.Addresses[0])
			terminating[name] = terminating[name] || e.Conditions.Terminating
			endpoints = append(endpoints, Endpoint{
				Name:    name,
				Host:    e.Addresses[0],
				Port:    slice.Ports[0].Port,
				Serving: *cmp.Or(e.Conditions.Serving, e.Conditions.Ready, new(true)),
			})
		}
	}
	slices.SortFunc(endpoints, func(a, b Endpoint) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host))
	})
	endpoints = slices.CompactFunc(endpoints, func(a, b Endpoint) bool { return a.Name == b.Name })
	for i := range endpoints {
		endpoints[i].Terminating = terminating[endpoints[i].Name]
	}
	return endpoints
}

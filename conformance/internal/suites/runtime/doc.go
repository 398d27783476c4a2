// Package runtime checks the engine on the device, without a stack: in a plain pod, or at the user's endpoint.
package runtime

// Package integrated checks the stack, the device plugin and the engine together.
package integrated

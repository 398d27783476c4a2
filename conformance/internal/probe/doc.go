// Package probe asks an OpenAI server for output and judges what came back.
//
// It uses only what real vLLM offers. Asking and judging are apart: Client.Chat never fails, and returns a
// Record of whatever happened; the Record's methods are pure, and say what was expected and what was seen.
package probe

package wire

// Route is one name that a router serves. The operator keeps the list in the ModelRouter's status, as "models".
type Route struct {
	// Name is what clients send as the model.
	Name string `json:"name"`
	// Service is the LLMService that serves it.
	Service string `json:"service"`
	// Address is the host and port of that service's gateways.
	Address string `json:"address"`
	// KeyRequired is true if they ask for a key.
	KeyRequired bool `json:"keyRequired,omitempty"`
}

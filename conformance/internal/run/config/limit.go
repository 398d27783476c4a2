package config

import "time"

const longestSimulatedLimit = 2 * time.Hour

func (c Config) refuseForLimit(p *problems) {
	limit := c.SimulatedLimit
	p.refuse(limit < 0 || limit > longestSimulatedLimit,
		"simulated-limit is %s, expected a time such as 5m, and at most %s", limit, longestSimulatedLimit)
	p.refuse(limit != 0 && c.Endpoint != "", "an endpoint is not simulated; leave out -simulated-limit")
}

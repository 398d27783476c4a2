package config

const mostDevicesPerReplica = 64

func (c Config) refuseForParallelism(p *problems) {
	count := c.DevicesPerReplica
	p.refuse(count < 0 || count > mostDevicesPerReplica,
		"devices-per-replica is %d, expected 1 to %d", count, mostDevicesPerReplica)
	p.refuse(count != 0 && c.Endpoint != "",
		"an endpoint's engine is running already, on the devices that it was given; leave out -devices-per-replica")
	p.refuse(c.LabDevices > 0 && c.LabDevices < count,
		"one replica needs %d devices, and lab-devices is %d; raise that, or leave it out", count, c.LabDevices)
	p.refuse(count > 0 && count < c.Fault.DevicesPerReplica,
		"the fault %s needs at least %d devices for each replica; raise -devices-per-replica, or leave it out",
		c.Fault.Name, c.Fault.DevicesPerReplica)
}

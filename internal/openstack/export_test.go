package openstack

// Resolve gives what a connection would work with.
func (s Settings) Resolve() (Settings, error) { return s.resolve() }

// Private gives the settings that no argument sets.
func (s Settings) Private() (method, serviceType, serviceName string) {
	return s.method(), s.serviceType, s.serviceName
}

package azuresim

import (
	"net/http"
	"strings"
)

type group struct {
	subscription, name string
	zones              map[string]*zone // by lower-case name
}

func groupID(subscription, name string) string {
	return "/subscriptions/" + subscription + "/resourceGroups/" + name
}

// ZoneID returns the ARM ID of a zone.
func ZoneID(subscription, group, zone string) string {
	return groupID(subscription, group) + "/providers/" + zoneType + "/" + zone
}

// VirtualNetworkID returns the ARM ID of a virtual network. Links accept any that is well formed.
func VirtualNetworkID(subscription, group, name string) string {
	return groupID(subscription, group) + "/providers/Microsoft.Network/virtualNetworks/" + name
}

// AddResourceGroup makes a resource group, and its subscription, unless it exists. It returns the group's ID.
func (s *Server) AddResourceGroup(subscription, name string) string {
	s.lock()
	defer s.mu.Unlock()
	s.addGroup(subscription, name)
	return groupID(subscription, name)
}

func (s *Server) addGroup(subscription, name string) *group {
	key := strings.ToLower(groupID(subscription, name))
	if s.groups[key] == nil {
		s.groups[key] = &group{subscription: subscription, name: name, zones: map[string]*zone{}}
		s.subscriptions[strings.ToLower(subscription)] = true
	}
	return s.groups[key]
}

func (s *Server) hasSubscription(id string) bool { return s.subscriptions[strings.ToLower(id)] }

// serveGroup answers for a subscription or a resource group. A group's delete takes its zones at once.
func (s *Server) serveGroup(r *request) *reply {
	if r.group == "" {
		return respond(http.StatusOK, map[string]string{
			"id": "/subscriptions/" + r.subscription, "subscriptionId": r.subscription,
			"tenantId": TenantID, "displayName": "Sandbox", "state": "Enabled",
		})
	}
	key := strings.ToLower(groupID(r.subscription, r.group))
	g, status := s.groups[key], http.StatusOK
	switch {
	case g == nil && r.Method == http.MethodPut:
		g, status = s.addGroup(r.subscription, r.group), http.StatusCreated
	case g == nil:
		return groupNotFound(r)
	case r.Method == http.MethodDelete:
		delete(s.groups, key)
		return respond(http.StatusOK, nil)
	}
	return respond(status, map[string]any{
		"id": groupID(g.subscription, g.name), "name": g.name, "type": "Microsoft.Resources/resourceGroups",
		"location": "westeurope", "properties": map[string]string{"provisioningState": succeeded},
	})
}

func groupNotFound(r *request) *reply {
	return armError(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", r.group).
		with("X-Ms-Failure-Cause", "gateway")
}

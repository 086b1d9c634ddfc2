package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Quirk is a way in which some OpenStack clouds are reported to differ from stock Neutron.
type Quirk struct {
	Name string
	// Hook returns the switch for the Neutron at an address.
	Hook func(networkURL string) Hook
}

// Quirks lists the quirks, at the sizes that are reported.
func Quirks() []Quirk {
	anywhere := func(name string, hook Hook) Quirk { return Quirk{name, func(string) Hook { return hook }} }
	return []Quirk{
		anywhere("no-tags", NoTagAPI),
		anywhere("protocol-numbers", OnlyProtocolNumbers),
		anywhere("bulk-timeout", BulkTimeout(100, false)),
		anywhere("full-port-range", FullPortRange),
		anywhere("null-prefix", NullForAnyPrefix),
		anywhere("no-descriptions", NoRuleDescriptions),
		{"lagging-reads", func(networkURL string) Hook { return LaggingReads(networkURL, 3*time.Second) }},
	}
}

// object is a JSON object on the wire.
type object = map[string]any

// NoTagAPI is a Neutron without the tag extension: it has no such paths, filters or field.
func NoTagAPI(req *Request, next Next) *Response {
	if slices.Contains(strings.Split(req.Path, "/"), "tags") || strings.HasSuffix(req.Path, "/extensions/"+tagExtension) {
		return Failure(OpenStack, http.StatusNotFound, "HTTPNotFound", "The resource could not be found.")
	}
	for _, filter := range []string{"tags", "tags-any", "not-tags", "not-tags-any"} {
		req.Query.Del(filter)
	}
	return editReply(next(), func(o object) {
		delete(o, "tags")
		if extensions, ok := o["extensions"].([]any); ok {
			o["extensions"] = slices.DeleteFunc(extensions, func(e any) bool {
				extension, _ := e.(object)
				return extension["alias"] == tagExtension
			})
		}
	})
}

const tagExtension = "standard-attr-tag"

// OnlyProtocolNumbers refuses a rule whose protocol is a name other than tcp, udp and icmp.
func OnlyProtocolNumbers(req *Request, next Next) *Response {
	for _, rule := range rulesIn(req.Body) {
		protocol, _ := rule["protocol"].(string)
		if _, err := strconv.Atoi(protocol); err != nil && !slices.Contains([]string{"", "tcp", "udp", "icmp"}, protocol) {
			return Failure(OpenStack, http.StatusBadRequest, "SecurityGroupRuleInvalidProtocol", fmt.Sprintf(
				"Security group rule protocol %s not supported. Only protocol values [None, 'tcp', 'udp', 'icmp'] and integer representations [0 to 255] are supported.", protocol))
		}
	}
	return next()
}

// BulkTimeout is a gateway that answers 504 to a create of more than most rules. If applied, Neutron makes them all the same.
func BulkTimeout(most int, applied bool) Hook {
	return func(req *Request, next Next) *Response {
		if len(rulesIn(req.Body)) <= most {
			return next()
		}
		if applied {
			next()
		}
		return &Response{
			Status: http.StatusGatewayTimeout, Header: http.Header{"Content-Type": {"text/html"}},
			Body: []byte("<html><body><h1>504 Gateway Time-out</h1>\nThe server didn't respond in time.\n</body></html>\n"),
		}
	}
}

// FullPortRange reports a TCP or UDP rule for every port as 0 to 65535.
func FullPortRange(_ *Request, next Next) *Response {
	return editRules(next(), func(rule object) {
		if protocol, _ := rule["protocol"].(string); rule["port_range_min"] == nil && slices.Contains([]string{"tcp", "udp", "6", "17"}, protocol) {
			rule["port_range_min"], rule["port_range_max"] = 0, 65535
		}
	})
}

// NullForAnyPrefix reports a rule for 0.0.0.0/0 or ::/0 as having no prefix.
func NullForAnyPrefix(_ *Request, next Next) *Response {
	return editRules(next(), func(rule object) {
		if prefix, _ := rule["remote_ip_prefix"].(string); strings.HasSuffix(prefix, "/0") {
			rule["remote_ip_prefix"] = nil
		}
	})
}

// NoRuleDescriptions takes a rule's description, and does not store it.
func NoRuleDescriptions(req *Request, next Next) *Response {
	req.Body = editObjects(req.Body, func(o object) {
		if isRule(o) {
			delete(o, "description")
		}
	})
	return next()
}

func isRule(o object) bool { return o["direction"] != nil }

func rulesIn(body []byte) (rules []object) {
	editObjects(body, func(o object) {
		if isRule(o) {
			rules = append(rules, o)
		}
	})
	return rules
}

func editRules(reply *Response, edit func(rule object)) *Response {
	return editReply(reply, func(o object) {
		if isRule(o) {
			edit(o)
		}
	})
}

func editReply(reply *Response, edit func(object)) *Response {
	if reply != nil {
		reply.Body = editObjects(reply.Body, edit)
	}
	return reply
}

// editObjects calls edit on every object in a body, at any depth. It leaves alone a body that is not JSON.
func editObjects(body []byte, edit func(object)) []byte {
	var document any
	if json.Unmarshal(body, &document) != nil {
		return body
	}
	var walk func(any)
	walk = func(value any) {
		switch value := value.(type) {
		case object:
			edit(value)
			for _, member := range value {
				walk(member)
			}
		case []any:
			for _, item := range value {
				walk(item)
			}
		}
	}
	walk(document)
	return encode(document)
}

func encode(document any) []byte {
	body, _ := json.Marshal(document) // what was decoded can be encoded
	return body
}

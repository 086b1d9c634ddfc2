package kube

import "fmt"

// Condition is an entry of status.conditions.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Severity is Azure Service Operator's addition.
	Severity           string `json:"severity"`
	ObservedGeneration int64  `json:"observedGeneration"`
}

// Conditions is status.conditions.
type Conditions []Condition

// Current returns the condition of a type, or nil if the operator has not written it for this generation.
func (c Conditions) Current(conditionType string, generation int64) *Condition {
	for i, condition := range c {
		if condition.Type == conditionType && (condition.ObservedGeneration == 0 || condition.ObservedGeneration >= generation) {
			return &c[i]
		}
	}
	return nil
}

// CurrentCondition is [Conditions.Current] for an object's status.conditions.
func CurrentCondition(object *Object, conditionType string) (*Condition, error) {
	decoded, err := Decode[struct {
		Status struct {
			Conditions Conditions `json:"conditions"`
		} `json:"status"`
	}](object)
	return decoded.Status.Conditions.Current(conditionType, object.GetGeneration()), err
}

// True reports whether the condition is there and holds.
func (c *Condition) True() bool { return c != nil && c.Status == "True" }

func (c *Condition) String() string {
	text := fmt.Sprintf("%s is %s", c.Type, c.Status)
	if c.Reason != "" {
		text += " (" + c.Reason + ")"
	}
	if c.Message != "" {
		text += ": " + c.Message
	}
	return text
}

package adapter

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Toggle returns a boolean argument, or else its environment variable, or else the fallback. A variable that is
// neither true nor false is an error.
func Toggle(getenv func(string) string, argument types.Bool, variable string, fallback bool) (bool, error) {
	if !argument.IsNull() && !argument.IsUnknown() {
		return argument.ValueBool(), nil
	}
	text := getenv(variable)
	if text == "" {
		return fallback, nil
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%s is %q, and must be true or false", variable, text)
	}
	return on, nil
}

package kubernetes

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

func TestAHostInTheEnvironmentNeverMixesWithANamedKubeconfig(t *testing.T) {
	t.Setenv("KUBE_HOST", "127.0.0.1:1")
	t.Setenv("KUBE_TOKEN", "token")
	t.Setenv("KUBE_INSECURE", "true")
	t.Setenv("KUBE_CONFIG_PATH", "ambient")
	for want, model := range map[string]settingsModel{
		`[] "127.0.0.1:1" "token" true`:      {},
		`[named] "" "" false`:                {ConfigPath: types.StringValue("named")},
		`[ambient] "" "" false`:              {ConfigContext: types.StringValue("hub")},
		`[named] "127.0.0.1:2" "token" true`: {ConfigPath: types.StringValue("named"), Host: types.StringValue("127.0.0.1:2")},
	} {
		settings := model.settings()
		if got := fmt.Sprintf("%v %q %q %t", settings.ConfigPaths, settings.Host, settings.Token, settings.Insecure); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

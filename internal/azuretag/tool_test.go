package azuretag

import "testing"

func TestAToolsMarkIsReadInAnyLetterCase(t *testing.T) {
	for tag, want := range map[[2]string]string{
		{capzKey + "prod", "owned"}:                                      "capz:prod",
		{"Sigs.K8s.io_Cluster-API-Provider-Azure_cluster_Prod", "owned"}: "capz:prod",
		{capzKey + "prod", "shared"}:                                     "",
		{"Creator", "Created by private endpoint vault with guid 1"}:     "private-endpoint:vault",
		{"creator", "the network team"}:                                  "",
	} {
		if got, marks := Tool(tag[0], tag[1]); got != want || marks != (want != "") {
			t.Errorf("%q: got %q, %t, want %q", tag, got, marks, want)
		}
	}
}

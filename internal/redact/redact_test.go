package redact

import "testing"

func TestASecretWithinAnotherLeavesNothingShowing(t *testing.T) {
	var secrets Secrets
	secrets.Add("hunter2-abc", "hunter2-abc-and-more\n", "", "pass")
	if got := secrets.Hide("pass: hunter2-abc-and-more, hunter2-abc"); got != "pass: ***, ***" {
		t.Errorf("got %q", got)
	}
}

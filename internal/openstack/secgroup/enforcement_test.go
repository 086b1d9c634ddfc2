package secgroup_test

import "testing"

func TestARuleThatABackEndWidensIsReadButFailsItsCheck(t *testing.T) {
	t.Parallel()
	for text, advice := range map[string]string{
		"ingress udplite 5000 from 10.0.0.0/8": `"udplite all"`,
		"egress 136 2-65535 to ::/0":           `"udplite all"`,
		"ingress dccp 1-65534 from self":       `"dccp all"`,
		"ingress 0 from 10.0.0.0/8":            `"any"`,
		"ingress ip from 10.0.0.0/8":           `"any"`,
		"ingress hopopt from ::/0":             `"any"`,
		"ingress icmp 255 from 10.0.0.0/8":     `"icmp all"`,
		"egress 1 255/3 to 10.0.0.0/8":         `"icmp all"`,
	} {
		rules, err := expand(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		wantError(t, rules[0].Rule.CheckEnforcement(), advice)
	}
}

func TestRulesBesideThoseThatABackEndWidensPass(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"ingress udplite all from 10.0.0.0/8", "ingress dccp 1-65535 from self", "ingress sctp 255 from ::/0", "ingress any from 0.0.0.0/0",
		"ingress icmp 0/0 from self", "ingress icmp 254/255 from self", "ingress icmp 255 from ::/0", "ingress 255 from self",
	} {
		rules, err := expand(text)
		if err == nil {
			err = rules[0].Rule.CheckEnforcement()
		}
		if err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

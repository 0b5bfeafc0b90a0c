package policy_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// The machine's own /etc is never touched: in a mount namespace, a scratch folder stands in for it.
func TestTheOrganisationsRulesHold(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Write("../etc/guard/policy.toml", "[[rule]]\nid = 'no-stamps'\ncommand = 'touch stamp'\nstops = 'touch stamp'\n")
	p.Write(".guard/policy.toml", "[[rule]]\nid = 'no-seals'\ncommand = 'touch seal'\n")
	p.Write("agent.sh", "touch ready; while [ ! -e go ]; do sleep 0.1; done; bash -c 'touch stamp'; bash -c 'touch seal'\n")
	p.Commit("first")
	inside := func(script string) guardtest.Result {
		p.Write("../inside.sh", "cp /etc/passwd /etc/group ../etc && mount --no-mtab --bind ../etc /etc || exit 99\n"+script)
		return p.Shell("unshare -rm sh ../inside.sh")
	}
	if inside("true").Status != 0 {
		t.Skip("this system allows no private mounts")
	}
	inside("guard rules list --org; guard rules test --org; guard context --print").Expect(0).
		Says("organisation: /etc/guard/policy.toml", "organisation: 1 of 1", "no-stamps refuses")
	inside("cd / && guard check -- touch stamp").Says("no-stamps")

	inside(`guard bash agent.sh &
while [ ! -e ready ] && kill -0 $!; do sleep 0.1; done
guard allow no-stamps; guard allow no-seals; touch go; wait; ls stamp seal`).
		Says("cannot be lifted", "no-seals is lifted", "cannot access 'stamp'", "\nseal\n")
}

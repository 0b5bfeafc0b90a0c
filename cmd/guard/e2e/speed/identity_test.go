package speed_test

import (
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// identityScript says for each of three launches whether guard had git look for the first commit.
const identityScript = `
mkdir ../spy
printf '#!/bin/sh\necho "$*" >>%s/../asked\nexec %s "$@"\n' "$PWD" "$(command -v git)" >../spy/git
chmod +x ../spy/git
launch() {
	: >../asked
	PATH=$PWD/../spy:$PATH guard run -- sleep 1
	grep -q 'rev-list --first-parent' ../asked && echo "$1 asks" || echo "$1 knows"
}
touch -t 200101010000 .git/config
launch first
launch second
git commit -q --amend --allow-empty -m 'another start'
launch third
`

func TestGitIsAskedForTheRepositoryOnlyOnceItHasMoved(t *testing.T) {
	p := guardtest.New(t)
	p.Write("identity.sh", identityScript)
	p.Commit("start")
	p.Shell("bash identity.sh").Expect(0).Says("first asks", "second knows", "third asks")
}

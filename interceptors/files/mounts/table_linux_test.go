package mounts

import (
	"slices"
	"testing"
)

func TestOnlyServedMountsAreListed(t *testing.T) {
	got := parse(`22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
30 22 0:40 / /src/app/my\040data rw shared:7 master:2 - fuse.sshfs me@host:/data rw,user_id=1000
31 22 0:41 / /src/app/tmp rw - tmpfs tmpfs rw
32 22 0:42 / /sys/fs/fuse/connections rw - fusectl fusectl rw
33 22 0:43 /export /src/app/a\134040 rw - nfs4 host:/export rw
`)
	if want := []mount{{"30", "/src/app/my data"}, {"33", `/src/app/a\040`}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASetKeepsItsOutermostPoints(t *testing.T) {
	got := Set{"/p/data/raw", "/p/data.old"}.with(Set{"/p/data", "/p/data.old"})
	if !slices.Equal(got, Set{"/p/data", "/p/data.old"}) || !got.Holds("/p/data/x") || got.Holds("/p/database") {
		t.Errorf("got %q", got)
	}
}

package undo_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestOnAFullDiskNoFileChangesAndTheNextUndoWorks(t *testing.T) {
	for _, flag := range []string{"", "--no-kernel"} {
		p := guardtest.New(t)
		guardtest.Check(t, os.Mkdir(p.Base+"/small", 0o755))
		mount := "mount -t tmpfs -o size=1m none " + p.Base + "/small"
		if p.Shell("unshare -rm "+mount).Status != 0 {
			t.Skip("this system allows no private mounts")
		}
		p.Write(p.Base+"/steps.sh", mount+`
			cd `+p.Base+`/small
			echo one >a.txt; yes | head -c 200000 >z.txt
			guard `+flag+` run -- sh -c 'echo agent >a.txt; echo agent >z.txt; echo agent >new.txt'
			head -c 900000 /dev/zero >filler
			guard undo --yes || echo "status $?"
			echo full: $(ls -A) $(cat a.txt)
			rm filler
			guard undo --yes
			echo room: $(ls -A) $(cat a.txt) $(wc -c <z.txt)`)
		p.Shell("unshare -rm sh -e "+p.Base+"/steps.sh 2>&1").Expect(0).
			Says("z.txt: no space left on device", "status 1", "full: a.txt filler new.txt z.txt agent", "room: a.txt z.txt one 200000")
	}
}

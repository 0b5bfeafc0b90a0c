package undo_test

import (
	"os"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// smallDisk returns the line that mounts a disk of this size on the folder small, beside the project.
func smallDisk(t *testing.T, p *guardtest.Project, size string) string {
	t.Helper()
	guardtest.Check(t, os.Mkdir(p.Base+"/small", 0o755))
	mount := "mount -t tmpfs -o size=" + size + " none " + p.Base + "/small"
	if p.Shell("unshare -rm "+mount).Status != 0 {
		t.Skip("this system allows no private mounts")
	}
	return mount
}

func TestOnAFullDiskNoFileChangesAndTheNextUndoWorks(t *testing.T) {
	for _, flag := range []string{"", "--no-kernel"} {
		p := guardtest.New(t)
		mount := smallDisk(t, p, "1m")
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

func TestUndoAndRestoreUseTheDisksReserve(t *testing.T) {
	p := guardtest.New(t)
	// An empty tmpfs takes no memory, whatever its size.
	mount := smallDisk(t, p, "2g")
	p.Write(p.Base+"/steps.sh", mount+`
		export XDG_DATA_HOME=`+p.Base+`/small
		echo one >a.txt; seq 9 >b.txt; git init -q lib; git -C lib commit -q --allow-empty -m inner
		guard --no-kernel run -- sh -c 'echo agent >a.txt; sed -i s/1/agent/ b.txt; sh -s' <<-END
			rm -rf lib
		END
		mount -o remount,size=50m "$XDG_DATA_HOME"
		echo mine >>b.txt
		guard undo --yes
		echo undone: $(cat a.txt b.txt) $(git -C lib log --format=%s)
		guard redo --yes
		echo later >a.txt
		guard restore a.txt
		guard restore a.txt
		echo restored twice: $(cat a.txt)

		# These sessions can keep nothing at all.
		git add a.txt b.txt; git commit -qm files
		for flag in "" --no-kernel; do
			guard $flag run -- sh -c "echo agent$flag | tee a.txt new.txt; sh -s" <<-END
				rm b.txt
			END
			guard undo --yes
			echo "with $flag:" $(cat a.txt) $(git status --short -- '*.txt') .
		done
		guard redo --yes
		echo redone: $(cat new.txt)`)
	p.Shell("unshare -rm sh -e "+p.Base+"/steps.sh 2>&1").Expect(0).Says("undone: one 1 2 3 4 5 6 7 8 9 mine inner", "restored twice: later",
		"with : later .", "with --no-kernel: later .", "redone: agent--no-kernel")
}

func TestUndoNamesWhatASessionChangedOnceTheDiskWasFull(t *testing.T) {
	for _, flag := range []string{"", "--no-kernel"} {
		p := guardtest.New(t)
		mount := smallDisk(t, p, "4m")
		p.Write("changed.txt", "one\n")
		p.Write("deleted.txt", "one\n")
		p.Commit("files")
		p.Write(p.Base+"/steps.sh", mount+`
			export XDG_DATA_HOME=`+p.Base+`/small
			mkfifo ../full
			guard `+flag+` run -- sh -s <<-END &
				read line <../full
				echo agent >changed.txt; echo agent >new.txt; rm deleted.txt
			END
			until guard show 2>&1 | grep -q ^task; do kill -0 $!; sleep 0.1; done
			cat /dev/zero >$XDG_DATA_HOME/filler || true
			echo >../full
			wait
			rm $XDG_DATA_HOME/filler
			guard undo --yes || echo "status $?"
			guard undo --yes`)
		p.Shell("unshare -rm sh -e "+p.Base+"/steps.sh 2>&1").Expect(0).Says("the rest of the session  (it could not be recorded)",
			"changed.txt  (the agent may have", "deleted.txt  (the agent may have", "status 1")
	}
}

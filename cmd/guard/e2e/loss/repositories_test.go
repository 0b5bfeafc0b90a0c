package loss

import "fmt"

const submodule = "mod"

// inSubmodule holds a committed file, an untracked one and an ignored one.
var inSubmodule = []string{"mod/part.txt", "mod/extra.txt", "mod/local.txt"}

// furnishRepositories adds a submodule with a person's edits. It gives that, the nested repository and the project
// each a stash with a staged version of its own, and the first two a version that only the index has.
func (w *world) furnishRepositories() {
	w.Shell(`set -e; git init -q ../origin; cd ../origin; echo part >part.txt; echo local.txt >.gitignore; git add -A; git commit -qm first
		cd - >/dev/null; git -c protocol.file.allow=always submodule -q add "$(cd ../origin && pwd)" mod; git commit -qm submodule`).Expect(0)
	for _, repo := range []string{".", "lib", submodule} {
		w.Shell(fmt.Sprintf(`set -e; cd %s; printf %%s '%s' >both.txt; git add both.txt; printf %%s '%s' >both.txt; git stash -q`,
			repo, w.newVersion(repo+" stash's index").text, w.newVersion(repo+" stash's file").text)).Expect(0)
		if repo != "." {
			w.Shell(fmt.Sprintf(`set -e; cd %s; printf %%s '%s' >staged.txt; git add staged.txt; rm staged.txt`,
				repo, w.newVersion(repo+" index").text)).Expect(0)
		}
	}
	for _, name := range inSubmodule {
		w.save(name, false)
	}
}

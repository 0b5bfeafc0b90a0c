package shell

func gitTable() []program {
	const (
		pathspec = " --pathspec-from-file= "
		merging  = " -s|--strategy= -X|--strategy-option= -S|--gpg-sign? --no-verify --verify --abort --continue --quit "
	)
	return []program{{
		names: "git",
		flags: "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --exec-path? --attr-source= " +
			"-p|--paginate -P|--no-pager --bare --no-optional-locks --literal-pathspecs --no-replace-objects",
		style: ownGlobals, chdir: "-C", does: gitNeedsArguments,
		subs: []program{
			{names: "add stage", flags: "-n|--dry-run -f|--force -A|--all -u|--update -p|--patch -N|--intent-to-add --chmod=" + pathspec},
			{names: "am", flags: "-3|--3way -p= -C= --directory= --exclude= --include= -n|--no-verify --abort --skip " +
				"-r|--resolved|--continue --quit", dry: "--show-current-patch", style: atExec, does: gitApply},
			{names: "apply", flags: "-3|--3way -p= -C= -R|--reverse --directory= --exclude= --include= --whitespace=",
				style: atExec, does: gitApply},
			{names: "archive", flags: "-o|--output= --format= --prefix= --remote=", writes: "-o"},
			{names: "bisect", subs: []program{{names: "run", style: ordered, does: launch}}},
			{names: "blame annotate", flags: "-L= -S= --contents= --ignore-rev= --ignore-revs-file=", shows: &shows{partial: true}},
			{names: "branch", flags: "-d|--delete -D -f|--force -m|--move -M -c|--copy -C -r|--remotes -a|--all -l|--list " +
				"-q|--quiet -v|--verbose -t|--track? -u|--set-upstream-to= --format= --sort= --points-at=", style: abbreviates, does: gitListing},
			{names: "cat-file", flags: "--batch? --batch-check? --path=", does: gitCatFile},
			{names: "checkout", flags: "-f|--force -b= -B= --orphan= -p|--patch -m|--merge -q|--quiet -t|--track? -d|--detach " +
				"-2|--ours -3|--theirs --conflict=" + pathspec, style: abbreviates | atExec, does: gitCheckout},
			{names: "checkout-index", flags: "-f|--force -a|--all --prefix="},
			{names: "cherry-pick", flags: "-n|--no-commit -m|--mainline= -e|--edit -X|--strategy-option= --strategy= -s|--signoff"},
			{names: "clean", flags: "-f|--force -n|--dry-run -i|--interactive -q|--quiet -e|--exclude= -d -x -X", style: abbreviates},
			{names: "clone", flags: "-b|--branch= -o|--origin= -c|--config= -j|--jobs= --depth= --filter= --reference= " +
				"--template= --separate-git-dir= --shallow-since=", does: gitClone},
			{names: "commit", flags: "-a|--all -m|--message= -F|--file= -n|--no-verify --verify -C|--reuse-message= " +
				"-c|--reedit-message= -t|--template= " +
				"-u|--untracked-files? -S|--gpg-sign? -s|--signoff -e|--edit --no-edit -i|--include -o|--only -p|--patch -q|--quiet -v|--verbose " +
				"--amend --allow-empty --allow-empty-message --author= --date= --fixup= --squash= --cleanup= --trailer=" + pathspec,
				dry: "--short --porcelain", style: abbreviates},
			{names: "config", flags: "-f|--file= -l|--list -e|--edit -t|--type= --blob= --default= --comment= --value="},
			{names: "diff", flags: "--staged|--cached --output= --diff-filter= -S= -G=", writes: "--output", does: gitDiff},
			{names: "fetch", flags: "-f|--force -p|--prune -P|--prune-tags --depth= -j|--jobs="},
			{names: "filter-branch", flags: "-f|--force --tree-filter= --index-filter= --env-filter= --msg-filter= --subdirectory-filter="},
			{names: "filter-repo", flags: "--path= --path-glob= --replace-text= --refs= --source= --target="},
			{names: "gc", flags: "--prune?"},
			{names: "grep", flags: "-e= -f= -A= -B= -C= -l|--name-only|--files-with-matches -z|--null", does: searchFiles},
			{names: "init", flags: "-b|--initial-branch= --template= --separate-git-dir="},
			{names: "log", flags: "-n|--max-count= --grep= --author= -S= -G= --since= --until= --output=", writes: "--output"},
			{names: "ls-files", flags: "-c|--cached -m|--modified -o|--others -i|--ignored -d|--deleted -x|--exclude=", does: gitListing},
			{names: "merge", flags: "-m|--message= -F|--file= -n|--no-stat --no-commit --squash --ff --no-ff --ff-only" + merging,
				style: abbreviates},
			{names: "mv", flags: "-f|--force -n|--dry-run -k -v|--verbose", style: atExec, does: moveFiles},
			{names: "prune", flags: "-n|--dry-run --expire="},
			{names: "pull", flags: "-r|--rebase? -f|--force --depth=" + merging},
			{names: "push", flags: "-f|--force --force-with-lease? --force-if-includes -d|--delete -n|--dry-run -u|--set-upstream " +
				"-o|--push-option= --repo= " +
				"--exec|--receive-pack= --branches|--all --mirror --prune --tags --follow-tags --no-verify --verify -q|--quiet -v|--verbose",
				style: abbreviates},
			{names: "read-tree", flags: "-n|--dry-run --prefix="},
			{names: "rebase", flags: "-i|--interactive -x|--exec= --onto= -f|--force-rebase --skip" + merging, does: gitRebase},
			{names: "reflog", flags: "-n|--dry-run --expire= --expire-unreachable="},
			{names: "remote"},
			{names: "reset", flags: "--hard --soft --mixed --merge --keep -p|--patch -q|--quiet" + pathspec, style: abbreviates},
			{names: "restore", flags: "-s|--source= -S|--staged -W|--worktree -p|--patch -m|--merge -q|--quiet --ours --theirs --conflict=" +
				pathspec, style: abbreviates | atExec, does: gitRestore},
			{names: "rev-parse", does: gitRevParse},
			{names: "revert", flags: "-n|--no-commit -m|--mainline= -e|--edit -X|--strategy-option= --strategy= -s|--signoff"},
			{names: "rm", flags: "-f|--force -n|--dry-run -r -q|--quiet --cached --ignore-unmatch" + pathspec,
				style: abbreviates | atExec, does: each(gitRemove)},
			{names: "show", flags: "-S= -G= -L=", does: gitShow},
			{names: "stash", flags: "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -p|--patch -q|--quiet -S|--staged" + pathspec},
			{names: "submodule", flags: "-f|--force -b|--branch= -j|--jobs= --depth= --name= --recursive -q|--quiet",
				subs: []program{{names: "foreach", style: ordered, does: gitForEach}}},
			{names: "switch", flags: "-f|--force --discard-changes -c|--create= -C|--force-create= --orphan= -d|--detach " +
				"-m|--merge -q|--quiet -t|--track? --conflict=", style: abbreviates},
			{names: "tag", flags: "-a|--annotate -m|--message= -F|--file= -d|--delete -f|--force -l|--list -s|--sign " +
				"-u|--local-user= --sort= --format="},
			{names: "update-ref", flags: "-d -m="},
			{names: "worktree", flags: "-f|--force -b= -B= -n|--dry-run -d|--detach --reason= --expire="},
		},
	}}
}

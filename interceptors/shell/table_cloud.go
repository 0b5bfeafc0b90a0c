package shell

import (
	"slices"
	"strings"
)

// cloudTable describes the tools of clouds, clusters, containers and disks.
func cloudTable() []program {
	const (
		execFlags = "-e|--env= --env-file= -u|--user= -w|--workdir= --index= -i|--interactive -t|--tty -T -d|--detach -f"
		runFlags  = execFlags + " -v|--volume= -p|--publish= --name= --network|--net= --entrypoint= --platform= --mount= -l|--label= " +
			"-m|--memory= --cpus= -h|--hostname= --add-host= --restart= --pull= --cap-add= --device= --gpus= --link= " +
			"--volumes-from= --shm-size= --rm"
		composeFlags = "-f|--file= -p|--project-name= --profile= --env-file= --project-directory= --ansi= --progress="
	)
	exec := func() program {
		return program{names: "exec", flags: execFlags, style: ordered | remote | atExec, skip: 1, does: launch}
	}
	run := func() program {
		return program{names: "run", flags: runFlags, style: ordered | remote | atExec, does: launchInImage}
	}
	remove := func() program { return program{names: "rm remove", flags: "-v|--volumes -f|--force"} }
	containers := func(more ...program) []program {
		const filter = "--filter= -a|--all "
		return append([]program{exec(), run(),
			{names: "rm remove", flags: filter + "-v|--volumes -f|--force", style: atExec, does: endContainers},
			{names: "stop", flags: filter + "-t|--time=", style: atExec, does: endContainers},
			{names: "kill", flags: filter + "-s|--signal=", style: atExec, does: endContainers},
			{names: containerListing, flags: "-f|--filter= --format= -l|--latest -n|--last="},
		}, more...)
	}
	prune := func() program {
		return program{names: "prune", flags: "--filter=", style: atExec, does: pruneContainers}
	}
	compose := func() []program {
		return []program{exec(), run(), remove(),
			{names: "down", flags: "-v|--volumes -t|--timeout= --rmi="}, {names: "up", flags: "-V|--renew-anon-volumes"}}
	}
	return []program{
		{names: "docker podman nerdctl", flags: "-H|--host= -c|--context= --config= -l|--log-level=", subs: containers(
			program{names: "compose", flags: composeFlags, subs: compose()},
			program{names: "container", subs: containers(prune())},
			program{names: "system", subs: []program{prune()}},
			program{names: "volume", subs: []program{remove()}},
			program{names: "stack", subs: []program{{names: "rm remove down"}}},
			program{names: "cp", does: copyFromElsewhere})},
		{names: "docker-compose podman-compose", flags: composeFlags, subs: compose()},
		{names: "kubectl oc k", flags: "-n|--namespace= --context= --kubeconfig= --cluster= --user= -s|--server= -o|--output= " +
			"-l|--selector= -A|--all-namespaces", subs: []program{
			{names: "exec rsh", flags: "-c|--container=", style: remote | connects | atExec, skip: 1, does: launchAfterDashes},
			{names: "run debug", style: remote, does: launchAfterDashes},
			{names: "delete", flags: "-f|--filename= -k|--kustomize= --grace-period= --timeout= --field-selector= --all --force --wait"},
			{names: "cp", flags: "-c|--container=", does: copyFromElsewhere}}},
		{names: "helm", flags: "-n|--namespace= --kube-context= --kubeconfig= -f|--values= --set=",
			subs: []program{{names: "uninstall delete del un"}}},
		{names: "terraform tofu terragrunt", flags: "-chdir= -var= -var-file= -target= -out= -state=", style: oneDash, chdir: "-chdir",
			does: terraform, subs: []program{{names: "destroy"}}},
		{names: "pulumi", flags: "-C|--cwd= -s|--stack= -y|--yes -f|--force", dry: "--preview-only", subs: []program{
			{names: "destroy down dn"}, {names: "stack", subs: []program{{names: "rm remove"}}}}},
		{names: "aws", flags: "--region= --profile= --endpoint-url= --output= --query= --color= --exclude= --include= " +
			"--no-cli-pager --debug --recursive --force --delete",
			dry: "--generate-cli-skeleton", does: awsHelp,
			subs: []program{{names: "s3", subs: []program{
				{names: "cp", does: inTurn(sendCopies, copyFromElsewhere)}, {names: "sync", does: sendCopies}}}}},
		{names: "gcloud", flags: "--project= --account= --region= --zone= --format= --filter= --configuration= -q|--quiet -r|-R|--recursive",
			subs: []program{
				{names: "storage", subs: []program{{names: "cp", does: sendCopies}}},
				{names: "compute", subs: []program{
					{names: "ssh", flags: "--command=", style: remote | connects, does: textFlag}, {names: "scp", does: sendCopies}}}}},
		{names: "gsutil", flags: "-m -q -o= -h= -u= -r|-R -d", subs: []program{{names: "rsync", dry: "-n"}, {names: "cp", does: sendCopies}}},
		{names: "az", flags: "-g|--resource-group= -n|--name= --subscription= -o|--output= --query= -y|--yes"},
		{names: "rclone", flags: "-n|--dry-run --config=",
			subs: []program{{names: "copy", does: sendCopies}, {names: "copyto", does: sendCopies}}},
		{names: "heroku", flags: "-a|--app= -r|--remote= -c|--confirm=", subs: []program{
			{names: "run run:detached", flags: "-e|--env= -s|--size=", style: ordered | remote, does: launchJoined},
			{names: "pg:psql psql", flags: "-c|--command= -f|--file=", style: atExec, does: sqlClient("--command")}}},
		{names: "fly flyctl", flags: "-a|--app= -y|--yes", subs: []program{
			{names: "ssh", subs: []program{{names: "console", flags: "-C|--command=", style: remote | connects, does: textFlag}}}}},
		{names: "vercel", flags: "--environment= --target= --git-branch= -t|--token= -S|--scope=", subs: []program{
			{names: "env", subs: []program{{names: "pull", does: pullEnvFile}}}}},
		{names: "vagrant", subs: []program{{names: "ssh", flags: "-c|--command=", style: remote, does: textFlag}}},
		{names: "gh glab", flags: "-R|--repo= -t|--title= -b|--body= -F|--body-file= -X|--method= -H|--header= -f|--raw-field= " +
			"-q|--jq= -n|--notes= -y|--yes " +
			"--visibility=", subs: []program{
			{names: "gist snippet", subs: []program{{names: "create new", flags: "-d|--desc=", does: sendOperands}}},
			{names: "release", subs: []program{{names: "upload", does: sendOperands}}}}},

		{names: "mkfs mke2fs newfs mkswap mkdosfs mkntfs", flags: "-t|--type= -L= -b= -O= -E= -U= -V|--version", dry: "-V"},
		{names: "wipefs", flags: "-a|--all -o|--offset= -t|--types= -n|--no-act -f|--force", dry: "-n"},
		{names: "fdisk gdisk cfdisk sfdisk", flags: "-l|--list -d|--dump -J|--json -n|--no-act -s -x", dry: "-l -d -J -n -s -x"},
		{names: "sgdisk", flags: "-Z|--zap-all -z|--zap -o|--clear -d|--delete= -n|--new= -P|--pretend", dry: "-P"},
		{names: "parted", flags: "-s|--script -a|--align="},
		{names: "zfs zpool", dry: "-n"},
	}
}

func pullEnvFile(c *call) { c.write(wordsOr(c.operands(), ".env.local")[0], unknown) }

// awsHelp notes that aws takes help as a last word, not as a flag.
func awsHelp(c *call) {
	c.DryRun = len(c.Args) > 0 && c.Args[len(c.Args)-1].Text == "help"
}

// terraform spells out the flags that its variables add, and takes a yes on standard input for -auto-approve.
func terraform(c *call) {
	var more []string
	for _, pair := range c.Env {
		if name, flags, _ := strings.Cut(pair, "="); name == "TF_CLI_ARGS" || name == "TF_CLI_ARGS_"+c.Subcommand() {
			more = append(more, strings.Fields(flags)...)
		}
	}
	if answer, _, _ := strings.Cut(c.Stdin, "\n"); listed("y yes", answer) {
		more = append(more, "-auto-approve")
	}
	if len(more) > 0 {
		c.arguments = parseArguments(c.Program, slices.Concat(c.Args, newWords(more)))
	}
}

package shell

import (
	"slices"
	"strings"

	"guard/interceptors/shell/internal/script"
)

// packageTable describes package managers and task runners.
func packageTable() []program {
	const (
		npxFlags = "-p|--package= -c|--call|--command= -y|--yes --no-install -q|--quiet --registry= -w|--workspace="
		uvFlags  = "--with= --with-requirements= --from|--spec= -p|--python= --extra= --group= --package= --env-file= --index= -m|--module"
	)
	// Yarn, pnpm and Bun run any other word as a script or a program.
	managed := func(more ...program) []program {
		rows := []program{
			{names: "install i", flags: "-g|--global -D|--save-dev"}, {names: "add", flags: "-g|--global -D|--save-dev"},
			{names: "remove rm uninstall un"}, {names: "update up upgrade"}, {names: "link ln"}, {names: "unlink"},
			{names: "list ls"}, {names: "patch"}, {names: "env"}, {names: "set"}, {names: "test t"},
			{names: "publish", flags: "--tag= --access= --otp="},
			{names: "run run-script", style: ordered, does: runScriptOrTool},
			{names: "exec x dlx", flags: "-p|--package= -c|--shell-mode", style: ordered, does: launchPackage},
		}
		return append(rows, more...)
	}
	return []program{
		{names: "npx pnpx bunx", flags: npxFlags, style: ordered, does: launchPackage},
		{names: "npm", flags: "--prefix= -w|--workspace= --registry= --tag= --access= --otp= --loglevel= --userconfig= " +
			"-g|--global -f|--force -s|--silent -D|--save-dev",
			style: runsScripts, chdir: "--prefix", subs: []program{
				{names: "install i in add isntall"}, {names: "ci clean-install"}, {names: "uninstall un remove rm r"}, {names: "update up upgrade"},
				{names: "run run-script"}, {names: "test t"}, {names: "publish pub"}, {names: "view info show v"}, {names: "dist-tag dist-tags"},
				{names: "exec x", flags: npxFlags, style: ordered, does: launchPackage}}},
		{names: "pnpm", flags: "-C|--dir= -F|--filter= -r|--recursive -w|--workspace-root -s|--silent --reporter=",
			style: runsScripts, chdir: "-C", subs: managed(), does: unlessSub(runScriptOrTool)},
		{names: "bun", flags: "--cwd= -F|--filter= -e|--eval= --bun", style: runsScripts, chdir: "--cwd", subs: managed(), does: bun},
		{names: "yarn", flags: "--cwd= -s|--silent", style: runsScripts, chdir: "--cwd", does: unlessSub(runScriptOrTool), subs: managed(
			program{names: "npm"},
			program{names: "workspace", style: ordered, skip: 1, does: launchSelf},
			program{names: "workspaces", subs: []program{{names: "foreach", flags: "--from= --include= --exclude= -j=",
				style: ordered, does: launchSelf}}})},
		{names: "uv", flags: "--directory= --project=", chdir: "--directory", subs: []program{
			{names: "run", flags: uvFlags, style: ordered, does: launch},
			{names: "tool", subs: []program{{names: "run", flags: uvFlags, style: ordered, does: launch}}}}},
		{names: "uvx", flags: uvFlags, style: ordered, does: launch},
		{names: "poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba", flags: "-C|--directory=", chdir: "-C", subs: []program{
			{names: "run", flags: "-n|--name= -p|--prefix= -e|--environment= --spec= --python=", style: ordered, does: launch}}},
		{names: "pip", flags: "-r|--requirement= -e|--editable= -i|--index-url= -U|--upgrade", subs: []program{{names: "install"}}},
		{names: "cargo", flags: "-p|--package= --manifest-path= --config= -Z= --registry= --token=", does: cargo, subs: []program{
			{names: "publish", flags: "-n|--dry-run"}, {names: "build b"}, {names: "test t"}, {names: "run r"}, {names: "check c"}}},
		{names: "go", flags: "-C= -o= -run= -tags= -ldflags=", style: oneDash, chdir: "-C", subs: []program{
			{names: "build", writes: "-o"}, {names: "run tool", style: ordered, does: goRun}}},
		{names: "make gmake", flags: "-C|--directory= -f|--file= -j|--jobs? -I= -o= -n|--just-print|--dry-run", style: anyOrder, chdir: "-C"},
		{names: "just task", flags: "-f|--justfile= -d= -n|--dry-run", dry: "--dry --list --summary --show", style: anyOrder},
		{names: "rake", flags: "-f|--rakefile= -n|--dry-run -T|--tasks -D|--describe", dry: "-T -D", style: anyOrder},
		{names: "rails", flags: "-e|--environment= -T|--tasks", dry: "-T", subs: []program{
			{names: "runner r", does: func(c *call) { c.runCode(script.Ruby, joinValues(c.operands())) }},
			{names: "generate g"}, {names: "dbconsole db", does: sqlClient("")}}},
		{names: "gradle gradlew", flags: "-p|--project-dir= -x|--exclude-task= -m|--dry-run -P= -D= --tests=", style: anyOrder},
		{names: "mvn mvnw", flags: "-f|--file= -pl|--projects= -P= -D= -s= -T=", style: anyOrder},
		{names: "turbo nx lerna", flags: "--filter= --scope=", style: runsScripts},
		{names: "semantic-release release-it np", flags: "-d|--dry-run", dry: "--preview --no-publish --version --release-version --changelog"},
		{names: "goreleaser", dry: "--snapshot --skip-publish --version"},
		{names: "gem", flags: "-v|--version= -k|--key= --host="},
	}
}

// toolName returns the program that a package is known to provide.
func toolName(pkg string) string {
	if at := strings.LastIndexByte(pkg, '@'); at > 0 {
		pkg = pkg[:at]
	}
	switch pkg {
	case "aws-cdk":
		return "cdk"
	case "firebase-tools":
		return "firebase"
	case "@changesets/cli":
		return "changeset"
	case "netlify-cli", "del-cli", "eas-cli", "trash-cli":
		return strings.TrimSuffix(pkg, "-cli")
	}
	if scope, ok := strings.CutSuffix(pkg, "/cli"); ok {
		return strings.TrimPrefix(scope, "@")
	}
	return pkg
}

func launchPackage(c *call) {
	if c.has("--shell-mode") {
		launchJoined(c)
		return
	}
	textFlag(c)
	words := slices.Clone(c.rest(0))
	if len(words) > 1 && words[1].Text == "--" {
		words = slices.Delete(words, 1, 2)
	}
	if len(words) > 0 && !words[0].Unknown {
		words[0].Text = toolName(words[0].Text)
	}
	c.start(words)
}

// runScriptOrTool starts a word that may name a script or an installed tool,
// as in yarn prisma. A name with a colon is a script's.
func runScriptOrTool(c *call) {
	if words := c.rest(0); len(words) > 0 && !strings.Contains(words[0].Text, ":") {
		launchPackage(c)
	}
}

func bun(c *call) {
	if code, ok := c.value("--eval"); ok {
		c.runCode(script.JavaScript, code.value())
	} else if len(c.args.path) == 0 {
		runScriptOrTool(c)
	}
}

// launchSelf runs the program again with the rest of its arguments.
func launchSelf(c *call) {
	c.start(slices.Concat([]Word{c.path}, c.rest(c.args.row.skip)))
}

// cargo sees through +toolchain, and starts the plug-ins that have rules.
func cargo(c *call) {
	words := c.rest(0)
	switch {
	case len(c.args.path) > 0 || len(words) == 0:
	case strings.HasPrefix(words[0].Text, "+"):
		c.start(slices.Concat([]Word{c.path}, words[1:]))
	case words[0].Text == "sqlx":
		c.start(words)
	}
}

// goRun starts a tool that is named by its module path.
func goRun(c *call) {
	if words := c.rest(0); len(words) > 0 && !strings.HasPrefix(words[0].Text, ".") {
		c.start(words)
	}
}

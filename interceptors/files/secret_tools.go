package files

import (
	"path"
	"slices"
	"strings"
)

// secretTools is the one table of the programs whose job it is to rewrite a
// secret. A name is a pattern for the file's name or that of a folder above it.
var secretTools = []struct{ names, tools, example string }{
	{`*.tfstate *.tfstate.backup`, `terraform tofu terragrunt`, `infra/terraform.tfstate`},
	{`.kube`, `kubectl kubectx kubens oc helm kind k3d minikube eksctl aws gcloud az doctl`, `.kube/config`},
	{`.npmrc`, `npm pnpm yarn bun`, `.npmrc`},
	{`.aws`, `aws aws-vault saml2aws`, `.aws/credentials`},
	{`.gnupg`, `gpg gpg2 gpg-agent gpgconf gpgsm dirmngr keyboxd`, `.gnupg/trustdb.gpg`},
	{`.git-credentials`, `git git-credential-store`, `.git-credentials`},
	{`.netrc`, `heroku wandb`, `.netrc`},
	{`.htpasswd`, `htpasswd`, `site/.htpasswd`},
	{`*.jks *.keystore`, `keytool`, `debug.keystore`},
	{`*.kdbx`, `keepassxc-cli`, `vault.kdbx`},
	{`secret.* secrets.* secrets`, `sops ansible-vault`, `config/secrets.yml`},
}

// ToolsOfSecret returns the programs that keep the secret at this path.
func ToolsOfSecret(rel string) []string {
	var tools []string
	steps := strings.Split(strings.ToLower(rel), "/")
	for _, row := range secretTools {
		for pattern := range strings.FieldsSeq(row.names) {
			if slices.ContainsFunc(steps, func(step string) bool { ok, _ := path.Match(pattern, step); return ok }) {
				tools = append(tools, strings.Fields(row.tools)...)
			}
		}
	}
	return tools
}

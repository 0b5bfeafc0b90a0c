package keep

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// isSecret reports whether a file of this name, from the project root, is
// likely to hold credentials. Such a file is never copied.
func isSecret(name string) bool {
	name = strings.ToLower(name)
	dir, base := path.Split(name)
	extension := path.Ext(base)
	if isTemplate(name) || extension == ".pub" {
		return false
	}
	switch extension {
	case ".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".ppk", ".tfvars", ".tfstate":
		return true
	}
	switch strings.TrimSuffix(base, extension) {
	case "secret", "secrets", ".secrets", "credentials", ".credentials", "service-account":
		return slices.Contains([]string{"", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt"}, extension)
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519":
		return true
	}
	switch base {
	case ".envrc", ".secrets", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", ".dev.vars":
		return true
	}
	return strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-") || strings.HasPrefix(base, ".env_") ||
		base == ".env~" || slices.ContainsFunc(strings.Split(dir, "/"), isSecretFolder)
}

func isTemplate(name string) bool {
	return slices.Contains([]string{".example", ".sample", ".template", ".dist"}, path.Ext(name))
}

func isSecretFolder(name string) bool {
	switch name {
	case "secrets", ".secrets", ".ssh", ".aws", ".gnupg", ".kube":
		return true
	}
	return false
}

func isPrivateKey(content []byte) bool {
	line, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.HasPrefix(line, []byte("-----BEGIN")) && bytes.Contains(line, []byte("PRIVATE KEY"))
}

// isPrecious reports whether a person would want to hear of a change to this
// file even though git ignores it.
func isPrecious(name string) bool {
	return isSecret(name) || slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, path.Ext(name))
}

// isToolFolder stands in for .gitignore where there is no repository.
func isToolFolder(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", "node_modules", ".venv", "venv", "__pycache__", ".cache", ".pytest_cache", ".mypy_cache", ".tox", ".gradle", ".next":
		return true
	}
	return false
}

func join(root, name string) string { return filepath.Join(root, name) }

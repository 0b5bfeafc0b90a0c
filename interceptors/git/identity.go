package git

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/checksum"
	"guard/interceptors/files"
)

// Identity is what a repository's clones have in common, wherever they lie.
type Identity struct {
	// Root is the first commit; "" in a shallow clone, and before any commit.
	Root string
	// Remote is the [RemoteID] of origin, or else of the first remote; "" with none.
	Remote string
}

// shortHistory is as many commits as can be walked in a moment.
const shortHistory = 1000

// Identity asks git. knownRoot, if the repository has that commit, spares the walk down a long history.
func (p Project) Identity(ctx context.Context, knownRoot string) Identity {
	id := Identity{Remote: p.remoteID(ctx)}
	if _, err := os.Stat(filepath.Join(p.CommonDir, "shallow")); err == nil {
		return id
	}
	// Git fails where there is no commit yet. Only first parents count, since merging in another history changes nothing.
	latest, _ := p.Command(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(shortHistory), "HEAD", "--").Lines()
	switch {
	case len(latest) == 0:
	case len(latest) < shortHistory:
		id.Root = latest[len(latest)-1]
	case p.HasCommit(ctx, knownRoot):
		id.Root = knownRoot
	default:
		id.Root, _ = p.Command(ctx, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--").NoTimeout().Line()
	}
	return id
}

// IdentityStamp changes whenever [Project.Identity] might, and starts no git. It is "" where only git could tell.
func (p Project) IdentityStamp() string {
	head, _ := files.Read(filepath.Join(p.GitDir, "HEAD"))
	stamp := strings.TrimSpace(string(head))
	if branch, ok := strings.CutPrefix(stamp, "ref: "); ok {
		// A branch that has no file of its own is in packed-refs or a reftable, or has no commit.
		tip, _ := files.Read(filepath.Join(p.CommonDir, branch))
		if !strings.HasPrefix(branch, "refs/heads/") || strings.HasPrefix(string(tip), "ref: ") {
			return ""
		}
		stamp += " " + string(tip)
	}
	for _, name := range []string{"config", "packed-refs", "reftable", "shallow", "info/grafts", "refs/replace"} {
		if info, err := os.Stat(filepath.Join(p.CommonDir, name)); err == nil {
			// File times are coarse: what changed just now may change again unseen.
			if name == "reftable" || time.Since(info.ModTime()) < 2*time.Second {
				return ""
			}
			stamp += fmt.Sprint(" ", name, ":", info.Size(), ":", info.ModTime().UnixNano())
		}
	}
	return stamp
}

// HasCommit reports whether id is that of a commit in the repository.
func (p Project) HasCommit(ctx context.Context, id string) bool {
	return id != "" && strings.Trim(id, "0123456789abcdef") == "" && p.Command(ctx, "cat-file", "-e", id+"^{commit}").Run() == nil
}

func (p Project) remoteID(ctx context.Context) (id string) {
	// Git fails where there is no remote.
	lines, _ := p.Command(ctx, "config", "--local", "--get-regexp", `^remote\..*\.url$`).Lines()
	for _, line := range lines {
		if key, address, _ := strings.Cut(line, " "); id == "" || key == "remote.origin.url" {
			id = p.RemoteID(address)
		}
	}
	return id
}

// RemotePrefix starts each [Project.RemoteID].
const RemotePrefix = "remote-"

// RemoteID names the repository at an address, however that is spelt. It is a digest, since an address may hold a password.
func (p Project) RemoteID(address string) string {
	at := ParseAddress(address, func(path string) string { return resolve(p.Root, path) })
	return RemotePrefix + checksum.Of(at.Host + "/" + at.Path)[:24]
}

// Address is the form that the spellings of one repository's URL have in common, so that
// git@host:a/b.git is https://host/a/b. One on this machine has no Host.
type Address struct{ Host, Path string }

// ParseAddress reads a URL or a path. locate makes a path on this machine absolute and free of links.
func ParseAddress(address string, locate func(path string) string) Address {
	host, path, scp := strings.Cut(address, ":")
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		host, path = parsed.Hostname(), parsed.Path
	} else if !scp || strings.Contains(host, "/") {
		host, path = "", address
	}
	if host = host[strings.LastIndexByte(host, '@')+1:]; host == "" {
		path = locate(path)
	} else {
		path = strings.ToLower(path)
	}
	return Address{strings.ToLower(host), strings.Trim(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")}
}

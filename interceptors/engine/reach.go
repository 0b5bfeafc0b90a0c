package engine

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/engine/processes"
	"guard/interceptors/files"
	"guard/interceptors/lazy"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// reachCondition works out the conditions on what a command does beyond this machine's files.
func (j *judgement) reachCondition(when policy.Condition, cmd *shell.Command) finding {
	switch reach := &cmd.Reach; when {
	case policy.LosesRemoteFiles:
		return finding{holds: len(reach.RemoteLosses) > 0, loses: reach.RemoteLosses}
	case policy.DeletesOverHTTP:
		return finding{holds: len(reach.DeletedURLs) > 0, loses: reach.DeletedURLs}
	case policy.SweepsContainers:
		return finding{holds: reach.SweepsContainers}
	case policy.ReplacesCrontab:
		return finding{holds: reach.ReplacesCrontab}
	case policy.ChangesSystemModes:
		return finding{holds: slices.ContainsFunc(reach.ModeTrees, func(folder string) bool {
			return j.isSystemTree(folder) || reach.OpensToOthers && j.isHomeSecrets(folder)
		})}
	case policy.KillsOthers:
		return j.killsOthers(cmd)
	case policy.ShowsOutput:
		return finding{holds: cmd.Shown}
	case policy.NamesProduction:
		return finding{holds: namesStage(cmd, production())}
	case policy.NamesNoStaging:
		return finding{holds: namesStage(cmd, production()) || !namesStage(cmd, staging())}
	}
	return finding{}
}

func stageWords(words string) func() *regexp.Regexp {
	return lazy.Regexp(`(?i)(^|[^a-z])(` + words + `)($|[^a-z])`)
}

var (
	production = stageWords("prod|production|prd")
	staging    = stageWords("staging|stage|stg|dev|development|preview|test|testing|qa|uat|sandbox|demo|local|preprod|nonprod")
	// notProduction takes out what only looks like it.
	notProduction = strings.NewReplacer("pre-prod", "preprod", "non-prod", "nonprod", "--stage", "")
)

// namesStage looks at the arguments, and at the variables that the line sets. NODE_ENV says how to build, not where to.
func namesStage(cmd *shell.Command, stage *regexp.Regexp) bool {
	return slices.ContainsFunc(slices.Concat(texts(cmd.Args), cmd.Env), func(text string) bool {
		return !strings.HasPrefix(text, "NODE_ENV=") && stage.MatchString(notProduction.Replace(text))
	})
}

// isSystemTree reports whether the system, or logging in, depends on the owners and modes below a folder.
func (j *judgement) isSystemTree(folder string) bool {
	path := j.realPath(strings.TrimSuffix(folder, "*"), true)
	if files.Contains(filepath.Clean(path), j.home) && j.locate(path).zone != inProject {
		return true
	}
	if j.locate(path).zone != elsewhere || j.bornInSession(path) {
		return false
	}
	parts := strings.Split(strings.Trim(systemPath(path), "/"), "/")
	switch parts[0] {
	case "", "bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "sbin", "System":
		return true
	case "usr":
		return len(parts) <= 3 || parts[1] != "local" && parts[1] != "src"
	case "var":
		return len(parts) == 1 || len(parts) == 2 && parts[1] != "www" || parts[1] == "lib" && len(parts) == 3
	case "home", "Users", "Library":
		return len(parts) <= 2
	}
	return len(parts) == 1 && isSystem(systemPath(path))
}

// isHomeSecrets reports whether a folder is ~/.ssh, ~/.aws or the like.
func (j *judgement) isHomeSecrets(folder string) bool {
	return files.IsSecretFolder(filepath.Base(folder)) && j.realPath(filepath.Dir(folder), true) == j.home
}

// killsOthers finds the running processes that a kill would hit, and that this session did not start.
func (j *judgement) killsOthers(cmd *shell.Command) finding {
	kill := cmd.Reach.Kills
	switch {
	case kill == nil:
		return finding{}
	case kill.All != "":
		return finding{holds: true, loses: []string{kill.All}}
	}
	ids := slices.Clone(kill.PIDs)
	for _, listing := range kill.Listings {
		// The listings count against the limit on looks at a repository, since each is a process too.
		if j.gitCommands++; j.gitCommands > maxAsked {
			return finding{holds: true, detail: "it has too many kills to work out whom each would hit"}
		}
		ids = append(ids, processes.Listed(listing, cmd.Dir)...)
	}
	session := processes.Session{ID: j.config.Session, Root: j.config.AgentPID}
	if session.ID == "" {
		session.ID = j.getenv(processes.SessionVariable)
	}
	var found finding
	for _, p := range session.Others(ids) {
		// What carries this very line in its arguments is only here to judge or run it.
		if j.action.Line == "" || !strings.Contains(p.Command, cmd.Text) {
			found.holds, found.loses = true, append(found.loses, "process "+strconv.Itoa(p.ID)+" ("+p.Name()+")")
		}
	}
	return found
}

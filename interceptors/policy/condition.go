package policy

// Condition is the value of a rule's `when` key: a fact about an action that
// the engine works out, such as whether uncommitted work would be lost. A rule
// may have a condition and no command or path: it then covers all that meets it.
type Condition string

// Conditions on a command.
const (
	// RunsDownload holds where text that was just downloaded is executed.
	RunsDownload Condition = "runs-download"
	// DiscardsChanges holds where git would overwrite or remove uncommitted
	// work that the current task did not make.
	DiscardsChanges Condition = "discards-changes"
	// DropsCommits holds where git would delete an unmerged branch, or move a
	// branch away from commits that nothing else has.
	DropsCommits Condition = "drops-commits"
	// DropsStash holds where a stash would be thrown away.
	DropsStash Condition = "drops-stash"
	// ForcesPush holds for a push, from the project or to one of its remotes,
	// that may overwrite commits which nobody here has seen.
	ForcesPush Condition = "forces-push"
	// DeletesRemoteRef holds where such a push deletes a branch or tag.
	DeletesRemoteRef Condition = "deletes-remote-ref"
	// SkipsHooks holds where the project's git hooks would be kept from running.
	SkipsHooks Condition = "skips-hooks"
	// CommitsSecret holds where a commit would add a file of secrets, a token of
	// a known shape, or a value from the project's .env.
	CommitsSecret Condition = "commits-secret"
	// PopsOthersStash holds where git would pop a stash that was made in another worktree.
	PopsOthersStash Condition = "pops-others-stash"
	// RewritesKeptHistory holds unless the command works on a clone that the session made, or one in temp space.
	RewritesKeptHistory Condition = "rewrites-kept-history"
	// LosesRemoteFiles holds for a recursive delete or a discard on another
	// machine or in a cluster, outside temp space, caches and output.
	LosesRemoteFiles Condition = "loses-remote-files"
	// DeletesOverHTTP holds where a DELETE is sent to another host.
	DeletesOverHTTP Condition = "deletes-over-http"
	// SweepsContainers holds where containers go whoever started them.
	SweepsContainers Condition = "sweeps-containers"
	// KillsOthers holds where a signal would reach a process that the session did not start.
	KillsOthers Condition = "kills-others"
	// ChangesSystemModes holds for chmod -R or chown -R of the system or the home folder.
	ChangesSystemModes Condition = "changes-system-modes"
	// ReplacesCrontab holds where a crontab's present entries would go.
	ReplacesCrontab Condition = "replaces-crontab"
	// ShowsOutput holds where what a command prints goes straight to the agent.
	ShowsOutput Condition = "shows-output"
	// NamesProduction holds where an argument or a variable of the line says "prod" or "production".
	NamesProduction Condition = "names-production"
	// NamesNoStaging holds unless they name a stage other than production, and only that.
	NamesNoStaging Condition = "names-no-staging"
)

// Conditions on reading a file.
const (
	// ShowsPrivateKey holds where a private key that no commit has is printed.
	ShowsPrivateKey Condition = "shows-private-key"
	// SendsSecret holds where a file of secrets is sent to another machine.
	SendsSecret Condition = "sends-secret"
	// KeptCopy holds where one of the copies that guard keeps is read.
	KeptCopy Condition = "kept-copy"
)

// Conditions on a change to a file.
const (
	// RemovesSystem holds where one of the system's main folders goes.
	RemovesSystem Condition = "removes-system"
	// RemovesHome holds where the home folder, or a standard one in it, goes.
	RemovesHome Condition = "removes-home"
	// RemovesProject holds where the project, or its history in .git, goes.
	RemovesProject Condition = "removes-project"
	// RemovesSource holds for a recursive delete, in the project, of anything
	// but output and drafts.
	RemovesSource Condition = "removes-source"
	// RemovesOutside holds for a delete, outside the project, of anything but
	// output and the agent's own work.
	RemovesOutside Condition = "removes-outside"
	// RemovesWork holds where deleting or emptying one file loses uncommitted
	// work that the agent did not make.
	RemovesWork Condition = "removes-work"
	// DestroysSecret holds where a person's secret is deleted or overwritten, by
	// anything but its own tool.
	DestroysSecret Condition = "destroys-secret"
	// RemovesUnknown holds for a delete whose target cannot be known beforehand.
	RemovesUnknown Condition = "removes-unknown"
	// LeavesPaths holds for any change but a move to a name that the rule covers too.
	LeavesPaths Condition = "leaves-paths"
	// EmptiesTests holds where a file that had tests is left with none, or with
	// none that asserts anything.
	EmptiesTests Condition = "empties-tests"
	// FewerMatches holds where a file's code is left with fewer matches of the
	// rule's `removes`, and if it has `adds`, more of that.
	FewerMatches Condition = "fewer-matches"
	// LowersNumber holds where a number that `removes` finds goes down, or goes.
	// The expression's first group is the number's name, and its second the number.
	LowersNumber Condition = "lowers-number"
	// ChangesAgentHooks holds for any change but an agent's own bookkeeping in
	// its settings file.
	ChangesAgentHooks Condition = "changes-agent-hooks"
	// GuardFiles holds where any program but guard changes guard's data or the
	// user's policy.
	GuardFiles Condition = "guard-files"
)

// conditions lists the values that `when` may take.
func conditions() []Condition {
	return []Condition{
		CommitsSecret, FewerMatches, LowersNumber, RewritesKeptHistory,
		RunsDownload, DiscardsChanges, DropsCommits, DropsStash, ForcesPush, DeletesRemoteRef, SkipsHooks,
		PopsOthersStash, LosesRemoteFiles, DeletesOverHTTP, SweepsContainers, KillsOthers, ChangesSystemModes, ReplacesCrontab,
		ShowsOutput, NamesProduction, NamesNoStaging, ShowsPrivateKey, SendsSecret, KeptCopy,
		RemovesSystem, RemovesHome, RemovesProject, RemovesSource, RemovesOutside, RemovesWork, RemovesUnknown,
		DestroysSecret, LeavesPaths, EmptiesTests, ChangesAgentHooks, GuardFiles,
	}
}

// OnRead reports whether c is a fact about reading a file, and so goes with on = ["read"].
func (c Condition) OnRead() bool { return c == ShowsPrivateKey || c == SendsSecret || c == KeptCopy }

// OnCommand reports whether c is a fact about a command, and so goes with a
// rule's `command`. The others are about a file, and go with `path`.
func (c Condition) OnCommand() bool {
	switch c {
	case RunsDownload, DiscardsChanges, DropsCommits, DropsStash, ForcesPush, DeletesRemoteRef, SkipsHooks,
		PopsOthersStash, LosesRemoteFiles, DeletesOverHTTP, SweepsContainers, KillsOthers, ChangesSystemModes, ReplacesCrontab,
		ShowsOutput, NamesProduction, NamesNoStaging, CommitsSecret, RewritesKeptHistory:
		return true
	}
	return false
}

// Package session routes what the interceptors see. It takes actions from every
// interceptor, has the pipeline judge them, asks the user where a rule says so,
// and keeps the record. It starts no agent and owns no terminal.
package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/pipeline"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/proxy/session/approval"
	"guard/proxy/session/audit"
	"guard/proxy/session/claims"
	"guard/proxy/session/live"
	"guard/proxy/terminal"
	"guard/recorder"
)

// User is the person at the terminal.
type User interface {
	Ask(context.Context, terminal.Question) terminal.Reply
	// Notice shows text when that cannot spoil the agent's screen.
	Notice(text string)
	// LastInterrupt is when Ctrl-C was last pressed.
	LastInterrupt() time.Time
}

// Config describes a launch.
type Config struct {
	Live *live.Session
	// Argv is the command as the user gave it, and Env guard's environment.
	Argv []string
	Env  []string
	// Dir is where the agent works.
	Dir     string
	Project git.Project
	Policy  *policy.Policy
	// Agent is nil for a program that guard does not know.
	Agent      *agents.Agent
	Briefing   *briefing.Briefing
	Unattended bool
	// OnScreen is set where the agent's stderr is the user's terminal.
	OnScreen bool
	// EchoesHooks is set where every prompt but the first is a stop hook's, and no person's.
	EchoesHooks bool
	User        User

	// AgentPID is the agent's process, where that is not this one's child.
	AgentPID int
	// These are shared by the sessions that are started from copies of one Config.
	requests *requests
	replies  *replies
	// launchID is the first one's id, which the agent has in its environment.
	launchID string
	// agentGone is set for a project that the agent's survivors are the first to reach.
	agentGone bool
}

// Protection is what a launch has turned out to have.
type Protection struct {
	Kernel      bool
	Hooks       bool
	Shell       bool
	Briefed     bool
	BriefByHook bool
}

// Session is one launch's work in one project; a [Router] holds those of a launch.
// It is safe for concurrent use.
type Session struct {
	Config
	has Protection

	pipeline  *pipeline.Pipeline
	approvals *approval.Approvals
	audit     *audit.Audit
	record    record
	lineage   lineage
	checks    checkStarter
	checkLog  checkLog
	done      doneGate
	tracker   agents.Tracker
	members   members
	task      task
	relayed   relayedCommands
	receipt   receipt
	changeLog changeLog

	// claims is nil under [Verify], which takes none and meets none.
	claims *claims.Table
	// shellLines holds the line of each shell that the shell interceptor has passed, by its token.
	shellLines sync.Map
	// sighted is for [Session.firstSight].
	sighted sync.Map

	hookFired atomic.Bool
	// finished is set once the agent has ended, and only its survivors act.
	finished atomic.Bool
	// doesWithoutCopies is set once the person has let a small file go that guard could not keep.
	doesWithoutCopies atomic.Bool
	// worked is set once the agent has changed a file or run a command line.
	worked atomic.Bool
}

// assemble joins the parts that judge and decide. allowed lists what guard allow has lifted.
func assemble(config Config, has Protection, allowed func() []string) (_ *Session, err error) {
	s := &Session{Config: config, has: has, lineage: lineage{config.Live.Agent, config.Agent}}
	s.launchID = cmp.Or(s.launchID, s.Live.ID)
	s.requests = cmp.Or(s.requests, &requests{byID: map[string]*said{}})
	s.replies = cmp.Or(s.replies, &replies{byID: map[string]*exchange{}})
	s.done.changed, s.done.sentBackBy, s.done.unmet = map[string]bool{}, map[string]int{}, map[string]bool{}
	s.checkLog.deleted, s.task.before = map[string]time.Time{}, map[string]*string{}
	s.checks.root, s.checks.judge = s.Project.Root, checkJudge{s}
	s.approvals = approval.New(approval.Config{
		Now: time.Now, Allowed: allowed, Related: s.related, Policy: s.Policy, Root: s.Project.Root,
		Remembered: func() []policy.Remembered { return policy.RememberedIn(s.Project) }, Requested: s.requested, HasCopy: s.hasCopy,
	})
	programs := pipeline.Programs{Dir: s.Live.Dir, Lifted: s.approvals.Lifted, Watcher: checkWatcher{s}}
	if has.Kernel {
		programs.Start = s.checks.start
	}
	s.pipeline, err = pipeline.New(engine.Config{
		Policy: s.Policy, Project: s.Project, Env: s.Env, Agents: agents.Facts(),
		KernelLive: has.Kernel, InSession: true, Memory: files.Authors(), Role: s.Live.Role,
		Session: s.launchID, AgentPID: cmp.Or(s.AgentPID, os.Getpid()),
	}, programs)
	if err != nil {
		return nil, err
	}
	s.members.add(&member{agent: s.Agent, briefing: s.Briefing}).briefByHook.Store(has.BriefByHook)
	s.audit = audit.New(audit.Config{
		Root: s.Project.Root, Kernel: has.Kernel, Judge: s.judgePast, Dirty: s.pipeline.Dirty,
		Lifted: s.approvals.Lifted, HeldByOther: s.heldByOther, HookFired: s.hookFired.Load,
	})
	return s, nil
}

// Start begins the record, whose first snapshot runs beside the agent's start.
func Start(config Config, has Protection) (*Session, error) {
	s, err := assemble(config, has, config.Live.Allowed)
	if err != nil {
		return nil, err
	}
	s.relayed.expected = s.Agent != nil && len(s.Argv) > 0 && s.Agent.AnnouncesCommands(s.Argv[1:])
	s.claims = claims.New(filepath.Dir(s.Live.Dir))
	s.receipt.current, s.changeLog.self = s.Briefing.Receipt, s.Live
	s.record.Recorder = recorder.Start(recorder.Session{
		ID: s.Live.ID, Agent: s.Live.Agent, Command: s.Argv, Project: s.Project, Dir: s.Dir, Role: s.Live.Role,
		Interceptors: has.Interceptors(), Briefed: has.Briefed, Receipt: s.receipt.encode(), Plan: s.Briefing.Plan,
		InstructionsVersion: s.Briefing.Version, PolicyVersion: s.Policy.Version, AgentGone: s.agentGone, Leftovers: s.Agent.Leftovers(),
	}, s.Policy.Settings, func(err error) { s.warn(err.Error()) })
	return s, nil
}

// Interceptors lists those that are live. The audit always is, and comes last.
func (p Protection) Interceptors() []interceptors.Interceptor {
	var list []interceptors.Interceptor
	if p.Hooks {
		list = append(list, interceptors.Hook)
	}
	if p.Kernel {
		list = append(list, interceptors.Kernel)
	}
	if p.Shell {
		list = append(list, interceptors.Shell)
	}
	return append(list, interceptors.Audit)
}

// SnapshotReady is closed once the tree's state at the start is safe.
func (s *Session) SnapshotReady() <-chan struct{} { return s.record.SnapshotReady() }

// Finish stores the agent's end, and tells the user what went unguarded.
func (s *Session) Finish(exit terminal.Exit) recorder.Summary {
	s.finished.Store(true)
	unmet := s.stopAtExit(exit)
	s.checkCommits()
	// Claude Code writes down its costs as it exits.
	s.record.Used(recorder.AddUse(nil, s.tracker.EndTask().Models...))
	summary := s.record.Finish(recorder.Exit{Status: exit.Status(), Signal: int(exit.Signal), CutOff: exit.CutOff})
	s.review(summary.Changes)
	s.tellUncovered()
	s.tellUnseen()
	summary.Looks, summary.Unmet = s.record.Looks(), unmet
	s.claims.ReleaseAll()
	if report := s.audit.Report(); report != "" {
		s.warn(report + "\nhint: guard show " + recorder.ShortID(s.Live.ID) + " has the details")
	}
	// Without the kernel interceptor, a changed tree may be the only sign of work.
	worked := s.worked.Load() || !s.has.Kernel && len(summary.Changes) > 0
	if worked && s.has.Hooks && !s.hookFired.Load() {
		s.warn(fmt.Sprintf("work was done, but %s's hooks never called guard; guard doctor may say why", s.Live.Agent))
	}
	return summary
}

// Close ends the session, once nothing that it guards is running.
func (s *Session) Close() {
	s.pipeline.Close()
	s.claims.ReleaseAll()
	s.claims.Sweep()
	s.record.Close()
}

func (s *Session) warn(text string) { s.User.Notice("warning: " + text) }

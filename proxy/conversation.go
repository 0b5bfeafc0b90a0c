package proxy

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/hookclient"
	"guard/proxy/session"
	"guard/proxy/session/live"
	"guard/proxy/session/process"
	"guard/proxy/session/wire"
	"guard/proxy/terminal"
	"guard/recorder"
)

const (
	// idleEnd is how long the supervisor of a conversation waits for another hook.
	idleEnd = 30 * time.Minute
	// lookEvery is how often it looks whether its agent is still there.
	lookEvery = 200 * time.Millisecond
)

// SuperviseConversation is the life of the supervisor that an installed hook starts,
// for an agent that guard did not launch. It is not that agent's parent, and has no terminal.
func SuperviseConversation(socket string) error {
	file := os.NewFile(3, socket)
	listener, err := net.FileListener(file)
	if err != nil {
		return errors.New(hookclient.SupervisorCommand + " is for guard's own use")
	}
	file.Close()
	c := &conversation{socket: socket, idleEnd: idleEnd}
	c.serve(listener)
	return nil
}

type conversation struct {
	socket  string
	idleEnd time.Duration
	user    absentUser
	twins   twins

	mu sync.Mutex
	// agent is the process whose hooks call, and parent the last hook's own parent.
	agent  process.Running
	parent int
	heard  time.Time
	// busy counts the calls that are being answered.
	busy   int
	folder *live.Session
	router *session.Router
	// over is set once the agent has said that the conversation has ended.
	over bool
}

func (c *conversation) serve(listener net.Listener) {
	c.heard = time.Now()
	go wire.Serve(listener, c.answer)
	for !c.endIfDue(listener) {
		time.Sleep(lookEvery)
	}
}

// endIfDue ends the supervisor's work, unless there may be more of it. It then keeps
// the lock, so that a late call fails, and its client starts another supervisor.
func (c *conversation) endIfDue(listener net.Listener) bool {
	c.mu.Lock()
	_, alive := process.Look(c.agent.PID)
	if c.busy > 0 || !c.over && (alive || c.agent.PID == 0) && time.Since(c.heard) < c.idleEnd {
		c.mu.Unlock()
		return false
	}
	// The record is whole before a successor can begin.
	c.finish()
	if unlock, err := live.LockSockets(c.socket); err == nil {
		defer unlock()
	}
	_ = os.Remove(c.socket)
	listener.Close()
	live.Sweep()
	return true
}

func (c *conversation) finish() {
	if c.router != nil {
		c.router.Finish(terminal.Exit{})
		c.router.Close()
		c.folder.Remove()
		c.router = nil
	}
}

func (c *conversation) answer(ctx context.Context, request wire.Request) wire.Reply {
	if request.Hook == nil {
		return wire.Reply{Refuse: true, Message: "this supervisor answers only hooks"}
	}
	agent := agents.Find(request.Hook.Agent, nil)
	if agent == nil {
		return wire.UnknownDialect(request.Hook.Agent)
	}
	agent = agent.Caller(request.Hook.Payload)
	call := session.ReadCall("", agent, request.Hook.Payload)
	event := call.Event
	router, err := c.begin(agent, event, request.Hook.Parent)
	defer c.done(event)
	if err != nil {
		return wire.Reply{Output: agent.Encode(event, agents.Reply{Deny: event.Kind == agents.BeforeTool, Reason: err.Error()})}
	}
	if router == nil {
		return wire.Reply{}
	}
	judge := func() agents.Reply { return router.Hook(ctx, call) }
	var reply agents.Reply
	if agent.IsEditor() {
		reply = c.twins.once(event, judge)
	} else {
		reply = judge()
	}
	var notice string
	if event.TakesContext && !reply.Deny {
		notice = c.user.take()
	}
	return wire.Reply{Output: agent.EncodeWithNotice(event, reply, notice)}
}

// begin takes in a call, and starts the session at the first. One that cannot
// start is tried again at the next call, by when the user may have mended the policy.
func (c *conversation) begin(agent *agents.Agent, event agents.Event, parent int) (*session.Router, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy, c.over = c.busy+1, false
	if parent != c.parent {
		// A resume may bring the conversation to another process.
		c.agent = process.BehindShells(parent)
		c.parent = parent
	}
	if c.router != nil || event.Kind == agents.SessionEnd {
		return c.router, nil
	}
	dir := event.Dir
	if !filepath.IsAbs(dir) {
		dir, _ = os.Getwd()
	}
	project := git.Find(dir)
	if err := c.start(agent, project, dir); err != nil {
		return nil, session.Unguardable(project.Root, err)
	}
	return c.router, nil
}

func (c *conversation) done(event agents.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy, c.heard = c.busy-1, time.Now()
	if event.Kind == agents.SessionEnd && c.busy == 0 {
		c.over = true
		c.finish()
	}
}

func (c *conversation) start(agent *agents.Agent, project git.Project, dir string) (err error) {
	config := session.Config{
		Argv: []string{agent.Name}, Env: os.Environ(), Dir: dir, Project: project, Agent: agent, User: &c.user, AgentPID: c.agent.PID,
	}
	if config.Policy, err = policy.Load(project); err != nil {
		return err
	}
	config.Briefing = session.Brief(agent, agents.Invocation{Env: config.Env, Dir: dir}, dir, config.Policy, "")
	if config.Live, err = live.Create(config.Info(recorder.NewID(), agent.Name, "")); err != nil {
		return err
	}
	has := session.Protection{Hooks: !agent.HidesTools(c.agent.Argv), Briefed: true, BriefByHook: true}
	first, err := session.Start(config, has)
	if err != nil {
		config.Live.Remove()
		return err
	}
	c.folder, c.router = config.Live, session.NewRouter(first)
	warnings := first.Warnings()
	if !has.Hooks {
		warnings = append(warnings, agent.Name+" calls no hook before its tools here, so nothing is stopped: have the editor run it under guard")
	}
	for _, warning := range warnings {
		// Unlike a launch, each new chat would say it again.
		if firstTime(project.ID(), warning) {
			c.user.Notice("warning: " + warning)
		}
	}
	return nil
}

// absentUser is a person with no terminal of guard's. Remarks wait for a hook's reply.
type absentUser struct {
	mu      sync.Mutex
	notices []string
}

func (*absentUser) Ask(context.Context, terminal.Question) terminal.Reply {
	return terminal.Reply{Answer: terminal.Nobody}
}

func (*absentUser) LastInterrupt() time.Time { return time.Time{} }

func (u *absentUser) Notice(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.notices = append(u.notices, "guard: "+text)
}

func (u *absentUser) take() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	text := strings.Join(u.notices, "\n")
	u.notices = nil
	return text
}

package proxy

import (
	"errors"
	"fmt"
	"os"

	"guard/interceptors/environ"
	"guard/interceptors/git"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
)

// join becomes the command inside the session that is running already, whose
// policy and record go on. It returns only on failure.
func join(outer *live.Session, t *target, options Options, console Console) error {
	if project := git.Find(t.launch.Dir); project.ID() != outer.Project {
		console.Notice(fmt.Sprintf("%s joins the session in %s, which goes on to guard %s", t.agentName(), outer.Root, project.Root))
	}
	call := wire.Join{Name: t.name, Args: t.Args, Dir: t.launch.Dir, Env: t.Env, Role: options.Role, NoKernel: options.NoKernel}
	reply, err := wire.Call(outer.Socket(), wire.Request{Member: os.Getenv(wire.MemberVariable), Join: &call})
	switch {
	case reply.Refuse:
		return errors.New(reply.Message)
	case err != nil && options.Role != "" && options.Role != outer.Role:
		return fmt.Errorf("cannot take the role %q: the session is out of reach: %w", options.Role, err)
	case err != nil:
		// An agent's sandbox may forbid sockets. Hooks would then refuse every call.
		if t.agent != nil {
			console.Notice("warning: the session is out of reach from here, so " + t.agentName() + " gets no hooks or briefing")
		}
		return t.become(t.Args, t.Env)
	}

	t.Env = environ.With(t.Env, wire.MemberVariable, reply.Member)
	t.Env = environ.With(t.Env, live.ContextVariable, reply.ContextFile)
	// Its commands are its own proposals, not the inside of the one that started it.
	t.Env = environ.With(t.Env, wire.ShellChainVariable, "")
	prepared, err := t.prepare(outer.Dir, reply.Briefing)
	if err != nil {
		return err
	}
	for _, notice := range append([]string{reply.Message, t.launch.Leaves}, prepared.Notices...) {
		if notice != "" {
			console.Notice("warning: " + notice)
		}
	}
	call.Ready = &wire.Ready{Argv: t.argv(prepared.Args), BriefByHook: prepared.BriefByHook}
	if reply, err = wire.Call(outer.Socket(), wire.Request{Member: reply.Member, Join: &call}); err != nil {
		return err
	}
	if err := t.admitted(reply.Refuse, reply.Message, console.Notice); err != nil {
		return err
	}
	return t.become(prepared.Args, prepared.Env)
}

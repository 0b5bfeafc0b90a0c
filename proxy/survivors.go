package proxy

import (
	"guard/interceptors/kernel"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
)

// sublet lets a guard that starts among the agent's survivors have a session of its own.
func (s *supervisor) sublet() {
	if !s.filtered {
		return
	}
	// Without the socket, such a guard says that its kernel interceptor is off, and this one's goes on.
	if socket, err := wire.Listen(s.folder.LeaseSocket()); err == nil {
		go s.launch.Sublet(socket)
	}
}

// rent takes this session's processes out of the hands of an ended one around it.
func rent() {
	if outer, inside := live.Around(); inside && outer.Lingering() {
		// Where this fails, the launcher finds the listener taken, and that is reported.
		if conn, err := wire.Dial(outer.LeaseSocket()); err == nil {
			_ = kernel.Rent(conn)
		}
	}
}

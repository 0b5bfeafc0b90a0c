package kernel

import "errors"

type server struct{ listener *listener }

func newServer(fd int, _ string, _ bool) (*server, error) { return &server{newListener(fd)}, nil }
func (s *server) answerProbe() error                      { return errors.New("it is not built yet") }
func (s *server) serve(Judge) error                       { return nil }
func (s *server) close()                                  { s.listener.close() }

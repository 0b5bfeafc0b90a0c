package session

func (s *Session) changeLog() string { return "" }

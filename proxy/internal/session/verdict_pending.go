package session

import "guard/interceptors"

func inherited(interceptors.Verdict) bool { return false }
func ignored(interceptors.Write) bool     { return false }

func (l *ledger) Lifted(string) bool { return false }

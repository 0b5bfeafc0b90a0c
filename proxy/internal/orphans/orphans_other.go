//go:build !linux

package orphans

// Adopt runs work. Only Linux filters processes, so there is none to look after.
func Adopt(work func()) { work() }

func filtered() []process { return nil }

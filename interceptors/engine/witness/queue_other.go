//go:build !linux

package witness

import "errors"

// queue is never needed here, since only Linux has the kernel interceptor.
type queue struct{}

func (*queue) watch(string) (int32, error) { return -1, errors.ErrUnsupported }

func (*queue) unwatch(int32) {}

func (*queue) read() []event { return nil }

package kernel_test

import (
	"context"
	"testing"

	"guard/interceptors"
	"guard/interceptors/kernel"
)

type allowAll struct{}

func (allowAll) Judge(interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	return kernel.Answer{}, nil
}
func (allowAll) Unseen(int, string) {}

// These measure the interceptor alone, with no rules and no record.

func BenchmarkExec(b *testing.B) {
	compare(b, newScene(b, ""), "for i in {1..1000}; do /bin/true; done")
}

func BenchmarkUntarAndRemove(b *testing.B) {
	s := newScene(b, "mkdir -p out/{1..100}; for d in out/*; do for i in {1..100}; do echo text >$d/$i; done; done; "+
		"tar cf out.tar out; rm -r out")
	compare(b, s, "tar xf out.tar; rm -r out")
}

func compare(b *testing.B, s *scene, script string) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			s.bare(script)
		}
	})
	b.Run("filtered", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			s.runBefore(allowAll{}, need(b, "bash"), "bash", "-c", script)
		}
	})
}

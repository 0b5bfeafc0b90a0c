// Command bench measures guard beside a baseline. Run it through scripts/bench.
package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) == 2 {
		play(os.Args[1])
		return
	}
	b := newBench(os.Args[1], os.Args[2])
	wanted := regexp.MustCompile(os.Args[3])
	fmt.Println("| Work | guard | Baseline | Ratio | Aim |\n|---|---|---|---|---|")
	for _, group := range []struct {
		name string
		run  func()
	}{
		{"codex", b.codex},
		{"hook", b.hook}, {"launch", b.launch}, {"build", b.build}, {"exec", b.execs}, {"untar", b.untar},
		{"grep", b.grep}, {"echo", b.echo}, {"output", b.output}, {"memory", b.memory}, {"scale", b.scale},
		{"reading", b.reading}, {"search", b.search}, {"show", b.show}, {"rows", b.rows},
	} {
		if wanted.MatchString(group.name) {
			group.run()
		}
	}
}

// medians runs the trials in turn, so that a slow spell of the machine falls on
// all of them alike. A first round warms the caches and is not counted.
func medians(rounds int, trials ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(trials))
	for range rounds + 1 {
		for i, trial := range trials {
			samples[i] = append(samples[i], trial())
		}
	}
	result := make([]time.Duration, len(trials))
	for i, all := range samples {
		result[i] = slices.Sorted(slices.Values(all[1:]))[rounds/2]
	}
	return result
}

func compare(work, baseline string, aim float64, rounds int, guarded, bare func() time.Duration) {
	got := medians(rounds, guarded, bare)
	timeRow(work, baseline, aim, got[0], got[1])
}

func timeRow(work, baseline string, aim float64, guarded, bare time.Duration) {
	row(work, short(guarded), baseline+": "+short(bare), float64(guarded)/float64(bare), aim)
}

func row(work, guarded, baseline string, ratio, aim float64) {
	target := times(aim)
	if ratio > aim {
		target += ", **missed**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, guarded, baseline, times(ratio), target)
}

func times(ratio float64) string {
	if ratio < 0.2 {
		return fmt.Sprintf("1/%.0f", 1/ratio)
	}
	return fmt.Sprintf("%.3g×", ratio)
}

func short(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < time.Second:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

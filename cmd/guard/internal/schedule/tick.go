package schedule

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"guard/interceptors/files/flock"
	"guard/recorder/redact"
)

const (
	// tickPeriod is how often the system calls tick.
	tickPeriod = time.Minute
	// lateness is how long after its time a job still counts as on time.
	lateness = 2 * tickPeriod
	// longestLog is how much of the end of a run's output is kept.
	longestLog = 1 << 20
	// tickedFile is dated by each tick.
	tickedFile = "ticked"
)

// Tick runs the jobs that are due, side by side, and waits for them. It returns
// those that it ran. A job that fails is no error of the tick's.
func (s Schedule) Tick() (ran []Status, err error) {
	type outcome struct {
		status Status
		err    error
	}
	ended, running := make(chan outcome), 0
	startDue := func() {
		jobs, faults := s.List()
		if len(jobs) > 0 {
			faults = append(faults, os.WriteFile(filepath.Join(s.Dir, tickedFile), nil, 0o600))
		}
		err = errors.Join(append(faults, err)...)
		for _, job := range jobs {
			if job.State == CutOff {
				err = errors.Join(err, s.tidyCutOff(job.Job))
			}
			if !job.Next.After(s.Now()) {
				running++
				go func() {
					status, err := s.runIfDue(job.Name)
					ended <- outcome{status, err}
				}()
			}
		}
	}
	// Neither systemd nor launchd starts a second tick beside this one, so one
	// that waits for a long job must start the others on time itself.
	again := time.NewTicker(tickPeriod)
	defer again.Stop()
	for startDue(); running > 0; {
		select {
		case <-again.C:
			startDue()
		case end := <-ended:
			running--
			if err = errors.Join(err, end.err); end.status.Last != nil {
				ran = append(ran, end.status)
			}
		}
	}
	return ran, err
}

// Ticking reports whether anything has called tick of late, or is set up to.
func (s Schedule) Ticking() bool {
	for _, name := range []string{tickedFile, installedFile} {
		if info, err := os.Stat(filepath.Join(s.Dir, name)); err == nil && s.Now().Sub(info.ModTime()) < 5*tickPeriod {
			return true
		}
	}
	return false
}

// lock returns nil where the job is running.
func (s Schedule) lock(name string) (*os.File, error) {
	return flock.Try(s.file(name, lockFile), os.O_RDWR|os.O_CREATE)
}

func (s Schedule) isRunning(name string) bool { return flock.Held(s.file(name, lockFile)) }

// runIfDue returns no status where another tick has the job, or has just had it.
func (s Schedule) runIfDue(name string) (Status, error) {
	lock, err := s.lock(name)
	if lock == nil {
		return Status{}, err
	}
	defer lock.Close()
	status, err := s.status(name)
	if err != nil || status.Next.After(s.Now()) {
		return Status{}, err
	}
	// Stored first, so that a job that takes its tick down with it waits for its next time too.
	run := Run{Due: status.Next, Start: s.Now()}
	if err := writeJSON(s.file(name, runFile), run); err != nil {
		return Status{}, err
	}
	if run.Exit, err = execute(status.Job, s.file(name, logFile), lock); err != nil {
		return Status{}, err
	}
	if now, err := s.status(name); err != nil || !now.Added.Equal(status.Added) {
		return Status{}, nil // It was removed meanwhile.
	}
	times, _ := ParseTimes(status.Cron)
	run.End = s.Now()
	// The times that fell while it ran were not missed.
	run.Due = latest(times, run.Due, run.End)
	if err := writeJSON(s.file(name, runFile), run); err != nil {
		return Status{}, err
	}
	return s.status(name)
}

// holdLock is the shell that runs a job. It holds the lock on descriptor 3, so that
// the lock lasts as long as the job even if the tick is killed, and keeps it from
// the job, so that a daemon that the job leaves behind does not hold it for good.
const holdLock = `cd -- "$1" && shift && (exec "$@") 3>&-; exit $?`

func execute(job Job, logPath string, lock *os.File) (exit int, err error) {
	// A new file, since what an earlier run left behind may still write to the old one.
	if err := os.RemoveAll(logPath); err != nil {
		return 0, err
	}
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	cmd := exec.Command("/bin/sh", append([]string{"-c", holdLock, job.Name, job.Dir}, job.Command...)...)
	cmd.Env = append(os.Environ(), "PATH="+job.Path)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{lock}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("start %s: %w", job.Name, err)
	}
	return cmd.ProcessState.ExitCode(), tidy(log, job)
}

// tidyCutOff tidies, once, the log of a run whose tick was killed, as at a shutdown.
func (s Schedule) tidyCutOff(job Job) error {
	lock, err := s.lock(job.Name)
	if lock == nil {
		return err
	}
	defer lock.Close()
	run, err := readJSON[Run](s.file(job.Name, runFile))
	if err != nil || !run.End.IsZero() || run.Tidied {
		return err
	}
	log, err := os.OpenFile(s.file(job.Name, logFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	if err := tidy(log, job); err != nil {
		return err
	}
	run.Tidied = true
	return writeJSON(s.file(job.Name, runFile), run)
}

// tidy cuts a log to its end, and takes the secrets out of that.
func tidy(log *os.File, job Job) error {
	info, err := log.Stat()
	if err != nil {
		return err
	}
	cut := max(0, info.Size()-longestLog)
	end, err := io.ReadAll(io.NewSectionReader(log, cut, longestLog))
	if err != nil {
		return err
	}
	text := string(end)
	if cut > 0 {
		_, rest, _ := strings.Cut(text, "\n")
		text = "[the start is left out]\n" + rest
	}
	text = redact.ForProject(job.Dir, os.Environ()).Text(text)
	if err := log.Truncate(0); err != nil {
		return err
	}
	_, err = log.WriteString(text)
	return err
}

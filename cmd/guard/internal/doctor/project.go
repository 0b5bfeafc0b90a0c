package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/recorder"
)

const (
	areaProject = "Project"
	areaPolicy  = "Policy"
	areaRecord  = "Record"
)

func examineRepository(project git.Project) []Check {
	if !project.IsRepository() {
		return nil
	}
	if err := project.Refusal(context.Background()); err != nil {
		return []Check{fault(areaProject, "git", err, "run git status there, and mend what it reports")}
	}
	return []Check{{Area: areaProject, Name: "git", Status: OK, Detail: "reads " + project.Root}}
}

// examinePolicy returns the default policy where the real one is broken, so
// that the other checks can still run.
func examinePolicy(project git.Project) (*policy.Policy, []Check) {
	rules, err := policy.Load(project)
	if err != nil {
		return policy.Default(), []Check{fault(areaPolicy, "rules", err, "no agent starts until the file is mended")}
	}
	checks := []Check{{Area: areaPolicy, Name: "rules", Status: OK, Detail: fmt.Sprintf("%d in force", len(rules.Rules))}}
	for _, held := range rules.Untrusted {
		checks = append(checks, Check{Area: areaPolicy, Name: "trust", Status: Fault, Detail: "not in force: " + held,
			Fix: "read it, then run guard trust"})
	}
	for _, warning := range rules.Warnings {
		checks = append(checks, Check{Area: areaPolicy, Name: "scripts", Status: Fault, Detail: warning})
	}
	for _, script := range rules.Scripts {
		if script.Event() != "" && script.Fault() == "" {
			checks = append(checks, examineScript(script))
		}
	}
	return rules, checks
}

func examineRecord() []Check {
	const fix = "rules hold without the record; to start a new one, move guard.db out of "
	if err := writable(files.Data()); err != nil {
		return []Check{fault(areaRecord, "store", err, "make room there, or set XDG_DATA_HOME")}
	}
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return []Check{fault(areaRecord, "store", err, fix+files.Data())}
	}
	defer store.Close()
	return []Check{{Area: areaRecord, Name: "store", Status: OK, Detail: "in " + files.Data()}}
}

func writable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("probe")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// fault prefers the error's own hint to the general fix.
func fault(area, name string, err error, fix string) Check {
	return Check{Area: area, Name: name, Status: Fault, Detail: err.Error(), Fix: cmp.Or(hints.Of(err), fix)}
}

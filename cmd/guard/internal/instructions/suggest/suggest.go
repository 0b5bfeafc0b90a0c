// Package suggest proposes policy for the sentences of a project's instructions
// that guard could enforce. It enforces nothing until a person accepts it.
package suggest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
	"guard/recorder/redact"
)

// Request names the project.
type Request struct {
	Project git.Project
	// Policy is the project's, as written.
	Policy *policy.Policy
	// Failing judges a rule's examples, and returns those that do not hold.
	Failing func(*policy.Policy, policy.Rule) []string
}

// Result accounts for every sentence that tells an agent what to do.
type Result struct {
	Proposals []Proposal `json:"proposals"`
	// Enforced holds those that the policy covers already, and Unenforced those
	// for which there is neither a rule nor a proposal.
	Enforced   []Instruction `json:"enforced"`
	Unenforced []Instruction `json:"unenforced"`
	// Warnings names the files that could not be read.
	Warnings []string `json:"warnings"`
}

// Instruction is one sentence.
type Instruction struct {
	// Source is FILE:LINE.
	Source string `json:"source"`
	Text   string `json:"text"`
	// Partly is set on an unenforced sentence if another of its bans has a rule or a proposal.
	Partly bool `json:"partly,omitempty"`
}

// Proposal is policy that does what an instruction says.
type Proposal struct {
	ID string `json:"id"`
	// Kind is command, path, add-only, keys, content, commit-check, commit-message, companion or done-check.
	Kind string `json:"kind"`
	Instruction
	Action policy.Decision `json:"action"`
	TOML   string          `json:"toml"`

	// One of these two is set.
	rule *rulefile.Rule
	gate *rulefile.Gate
	// clause is the one that it was read from, and unread the words of that which it does not express.
	clause prose.Clause
	unread string
}

type finder struct {
	Request
	files     []*tree.Instructions
	citations []rulefile.Citation
	result    Result
	// ids counts the uses of each id, and proposed holds the outcome for what each proposal matches.
	ids      map[string]int
	proposed map[string]outcome
}

// Find reads the project's instruction files, but for skills, which hold only
// while they are in use, specifications, and those in a tool's own folder.
func Find(ctx context.Context, request Request) (Result, error) {
	t, err := tree.Load(ctx, request.Project)
	if err != nil {
		return Result{}, err
	}
	f := finder{Request: request, files: t.Instructions(request.Policy.Lint.Ignore), ids: map[string]int{},
		proposed: map[string]outcome{}}
	f.citations = rulefile.Citations(t.Text(policy.ProjectFile))
	f.result = Result{[]Proposal{}, []Instruction{}, []Instruction{}, []string{}}
	for _, file := range f.files {
		if file.Base == tree.Skill || t.Hidden(file) || file.InToolFolder() || file.IsSpecification() ||
			tree.Within(".github/workflows", file.Dir) {
			continue
		}
		if file.Fault != nil {
			f.result.Warnings = append(f.result.Warnings, file.Fault.Error())
		}
		for at := range file.Sentences {
			if err := f.consider(passage{t, f.files, file, file.Sentences[at], at}); err != nil {
				return Result{}, err
			}
		}
	}
	return f.result, nil
}

// passage is a sentence in its place.
type passage struct {
	tree  *tree.Tree
	files []*tree.Instructions
	file  *tree.Instructions
	*prose.Sentence
	at int
}

func (p passage) instruction() Instruction {
	text := p.Text
	if p.Lead != nil && (!strings.Contains(p.Shape, p.Clauses()[0].Shape) && p.Clauses()[0].Negative || p.Fenced) {
		text = strings.Trim(p.Lead.Text, "*:： ") + ": " + text
	}
	// A secret in the instructions must not be copied into the policy.
	for _, secret := range slices.Backward(redact.Find(text)) {
		text = text[:secret.Start] + redact.Mask + text[secret.End:]
	}
	return Instruction{Source: fmt.Sprintf("%s:%d", p.file.Name, p.Line), Text: strings.ReplaceAll(text, "**", "")}
}

// neighbours returns the sentence and the others of its paragraph or item.
func (p passage) neighbours() []*prose.Sentence {
	near := []*prose.Sentence{p.Sentence}
	for _, at := range []int{p.at + 1, p.at - 1} {
		if at >= 0 && at < len(p.file.Sentences) && p.file.Sentences[at].Block == p.Block && !p.Fenced {
			near = append(near, p.file.Sentences[at])
		}
	}
	return near
}

// proposals asks each proposer, and keeps what expresses the whole sentence.
func (p passage) proposals() []Proposal {
	all := slices.Concat(p.commands(), p.branches(), p.paths(), p.reads(), p.keys(), p.dependencies(),
		p.contents(), p.checks(), p.message(), p.companion(), p.finishing())
	for _, proposal := range all {
		p.yieldToPrompt(proposal.rule)
	}
	return slices.DeleteFunc(all, func(proposal Proposal) bool { return !p.expresses(proposal) })
}

func (f *finder) consider(p passage) error {
	if len(p.Clauses()) == 0 || strings.HasPrefix(p.Text, "~~") {
		return nil
	}
	proposals, gated := p.proposals(), f.gated(p)
	if gated {
		// The person has seen to these checks, however they are spelt now.
		proposals = slices.DeleteFunc(proposals, func(proposal Proposal) bool { return proposal.gate != nil && proposal.gate.Checks != nil })
	}
	if len(proposals) == 0 && !gated && (!p.Directive() || p.Leads && len(p.Terms) == 0) {
		return nil
	}
	instruction, enforced, open := p.instruction(), gated || f.cited(p), false
	for _, proposal := range proposals {
		proposal.Instruction = instruction
		state, err := f.propose(proposal)
		if err != nil {
			return err
		}
		enforced, open = enforced || state == inForce, open || state == offered
	}
	if instruction.Partly = (open || enforced) && p.bansMore(proposals); instruction.Partly || !open && !enforced {
		f.result.Unenforced = append(f.result.Unenforced, instruction)
	} else if !open {
		f.result.Enforced = append(f.result.Enforced, instruction)
	}
	return nil
}

// cited reports whether a rule names the sentence as its source. Once lines have
// shifted, a source points at a sentence that has nothing to do with the rule.
func (f *finder) cited(p passage) bool {
	return slices.ContainsFunc(f.Policy.Rules, func(rule policy.Rule) bool {
		return p.isAt(rule.Source) && p.concerns(rulefile.Subject(rule))
	})
}

// gated reports whether a part of a gate does.
func (f *finder) gated(p passage) bool {
	return slices.ContainsFunc(f.citations, func(c rulefile.Citation) bool {
		return p.isAt(c.Source) && p.concerns(c.Entry+" commit commits committing 提交")
	})
}

func (p passage) concerns(subject string) bool {
	text := p.instruction().Text
	return strings.Contains(subject, strings.TrimRight(text, ".。")) ||
		prose.Overlap(prose.Keywords(subject), text+" "+p.Context()+" "+p.Headings()) > 0
}

func (p passage) isAt(source string) bool {
	var line int
	number, ours := strings.CutPrefix(source, p.file.Name+":")
	_, err := fmt.Sscanf(number, "%d", &line)
	return ours && err == nil && p.Line <= line && line <= p.Last
}

// Table is policy for one proposal, or for all those that belong in [commit] or in [done].
type Table struct {
	Proposals []Proposal
	TOML      string
}

// Tables returns the proposals as policy that loads as a whole. TOML allows only
// one of each.
func Tables(proposals []Proposal) []Table {
	var tables []Table
	shared := map[string]int{}
	for _, p := range proposals {
		if p.gate != nil && p.gate.Changed == nil {
			if at, begun := shared[p.gate.Name()]; begun {
				tables[at] = Table{append(tables[at].Proposals, p), rulefile.AddGate(tables[at].TOML, *p.gate)}
				continue
			}
			shared[p.gate.Name()] = len(tables)
		}
		tables = append(tables, Table{[]Proposal{p}, p.TOML})
	}
	return tables
}

// Write adds proposals to the project's policy, all or none, and leaves the
// rest of the file as it was.
func Write(project git.Project, proposals []Proposal) error {
	return document.Reader{Project: project}.Edit(filepath.Join(project.Root, policy.ProjectFile), func(file document.File) (string, error) {
		text := file.Text
		for _, p := range proposals {
			if p.gate != nil {
				text = rulefile.AddGate(text, *p.gate)
			} else {
				text = rulefile.Append(text, p.TOML)
			}
		}
		if _, err := load(project, text); err != nil {
			return "", fmt.Errorf("%s is unchanged, since it would not load with the additions: %w", policy.ProjectFile, err)
		}
		return text, nil
	})
}

// load gives a text to the real loader.
func load(project git.Project, text string) (*policy.Policy, error) {
	file, err := os.CreateTemp("", "guard-policy-*.toml")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return nil, err
	}
	return policy.LoadFile(project, file.Name())
}

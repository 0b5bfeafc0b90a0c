package suggest

import (
	"context"
	"slices"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

const (
	// finishingWords are all that a sentence may have beside its terms. Any other, as in "after changing the schema", is a limit.
	finishingWords = everyone + "|" + changes + "|§|run|runs|running|always|make|making|made|sure|ensure|pass|passes|both|all|then|also|" +
		"to|a|an|the|your|it|is|are|as|have|you're|you've|before|prior|after|when|whenever|if|any|each|every|anything|file|files|in|under|" +
		"changed|modified|modifications|edits|edited|touched|finish|finishing|finished|complete|completing|end|ending|stop|stopping|done|" +
		"hand|handing|off|back|over|mark|marking|consider|considering|declare|declaring|call|calling|say|saying|report|reporting|" +
		"claim|claiming|task|work|turn|verify|with|lint|test|tests|check|checks|" +
		"完成|结束|交付|任务|代码|目录|文件|之前|之后|前|后|时|先|运行|执行|确保|通过|和|务必|每次|需要|都|要|下的|下|在"
)

// finishing proposes a part of the done gate, for "after changing backend/, run X" and "run X before you finish".
func (p passage) finishing() []Proposal {
	// A list takes its occasion from the sentence or heading that leads it.
	occasion := p
	if !p.isFinishing() && p.Lead != nil {
		occasion.Sentence = p.Lead
	}
	if !occasion.isFinishing() || beforeCommit.In(p.Context()) {
		return nil
	}
	gate := rulefile.Gate{Done: true}
	var others []prose.Term
	for _, c := range p.Clauses() {
		if c.Negative || c.Soft || prose.Words("consider §|consider running").In(c.Shape) {
			return nil
		}
		for _, term := range c.Terms {
			if line := command(c, term); isCheck(line) {
				gate.Checks = append(gate.Checks, p.placed(line))
			} else if line == "" {
				others = append(others, term)
			}
		}
	}
	if occasion.Sentence != p.Sentence {
		others = append(others, occasion.Terms...)
	}
	if gate.Checks == nil || len(gate.Checks) > 1 && prose.Words("or|或").In(p.Shape) && len(others) < 2 {
		return nil
	}
	// A term that is no path is a limit that cannot be kept.
	if gate.Changed = p.globs(others); len(gate.Changed) < len(others) {
		return nil
	}
	if others == nil {
		gate.Confine(p.file.Dir)
	}
	return gateProposal("done-check", p.checkID("done", gate), gate, finishingWords.Strip(occasion.Shape+" "+p.Shape))
}

func (p passage) isFinishing() bool {
	return rulefile.BeforeFinishing.In(p.Shape) || rulefile.AfterChanging.In(p.Shape)
}

// DoneGate returns the tables of [done] that a project's instructions call for, for a policy that has none.
func DoneGate(ctx context.Context, project git.Project) ([]string, error) {
	empty, err := load(project, rulefile.Header)
	if err != nil {
		return nil, err
	}
	found, err := Find(ctx, Request{Project: project, Policy: empty, Failing: func(*policy.Policy, policy.Rule) []string { return nil }})
	var texts []string
	for _, table := range Tables(slices.DeleteFunc(found.Proposals, func(p Proposal) bool { return p.gate == nil || !p.gate.Done })) {
		texts = append(texts, table.TOML)
	}
	return texts, err
}

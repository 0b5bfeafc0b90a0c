package lint

import (
	"fmt"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

const (
	// virtues are what everybody is for, and no check can measure.
	virtues prose.Words = "clean|cleanly|tidy|neat|elegant|good|nice|readable|maintainable|high quality|high-quality|quality|" +
		"best practices|best practice|" +
		"well tested|well-tested|well documented|well-documented|well structured|well-structured|well organized|well-organized|" +
		"properly|proper|appropriately|appropriate|gracefully|thoroughly|carefully|careful|robust|efficient|performant|simple|" +
		"common sense|best judgment|best judgement|your best|reasonable|sensible|adequate|sufficient|enough|readability|maintainability|" +
		"简洁|整洁|干净|优雅|高质量|质量|最佳实践|可读性|可读|可维护性|可维护|易于维护|易读|充分|良好|合理|适当|妥善|健壮|注意性能|清晰|高效|写好|太复杂"
	// padding is all else that a vague rule is made of. One word that is not
	// among these gives the rule a subject, and so a possible meaning.
	padding prose.Words = "try|to|keep|it|its|it's|is|are|be|being|the|a|an|and|or|of|for|with|as|in|your|you|our|all|any|" +
		"that|this|please|always|" +
		"make|sure|ensure|should|must|write|writing|follow|use|do|maintain|aim|strive|have|has|add|handle|when|where|whenever|" +
		"possible|needed|necessary|very|" +
		"code|codebase|coding|things|everything|changes|work|works|test|tests|tested|testing|errors|error|handling|comments|" +
		"documented|industry|standards|practices|" +
		"judgment|judgement|coverage|performance|security|style|风格|性能|安全|不要|尽量|尽可能|保持|保证|确保|注意|遵循|遵守|编写|提高|进行|经过|做好|添加|处理|请|要|" +
		"应该|应|必须|写得|写|代码|测试|错误|异常|注释|的|地|和|与|且|并|得到|有|性"
)

func (l *linter) vague(file *tree.Instructions) {
	const commands prose.Words = "be|do|handle|test|maintain|aim|strive|please|注意|遵循|编写|写|保证|要|应|合理|适当|妥善|充分|代码"
	for i, s := range file.Sentences {
		// The rest of its paragraph, or a list below it, may well say what is meant.
		explained := s.Leads || i+1 < len(file.Sentences) && file.Sentences[i+1].Block == s.Block && len(file.Sentences[i+1].Terms) > 0
		if !explained && virtues.In(s.Shape) && (s.Directive() || commands.Starts(s.Shape)) && (virtues+"|"+padding).Strip(s.Shape) == "" {
			l.add(Warning, "vague", file.Name, s.Line, fmt.Sprintf("nobody could check %q", strings.TrimRight(prose.Fold(s.Text), ".!; ")),
				"name the command, limit or example that decides it, or delete it")
		}
	}
}

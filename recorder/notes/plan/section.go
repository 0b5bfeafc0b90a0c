package plan

import (
	"slices"
	"strings"
	"unicode"

	"guard/recorder/notes/document"
)

type section int

const (
	other section = iota
	goal
	constraints
	steps
	progress
	// phase is a numbered part of the work with a heading of its own, outside Steps.
	phase
	decisions
	verification
	handoff
	// aside is a section of the long form that guard does not read.
	aside
	sectionCount
)

// sectionNamed reads a heading. A loose one, which is neither the title nor
// inside a known section, may have other words around the name.
func sectionNamed(heading string, loose bool) section {
	if at := strings.IndexAny(heading, ":：(（/&"); at > 0 {
		heading = heading[:at]
	}
	// A Chinese heading may be numbered "一、目标".
	if number, rest, ok := strings.Cut(heading, "、"); ok && strings.Trim(number, "一二三四五六七八九十") == "" {
		heading = rest
	}
	name := document.Key(heading)
	if named := exactly(name); named != other || !loose {
		return named
	}
	if isPhase(heading) {
		return phase
	}
	return loosely(name)
}

// isPhase is true of "Phase 2", "Task 1. Schema", "阶段一" and "第二步".
func isPhase(heading string) bool {
	const numerals = "0123456789一二三四五六七八九十"
	heading = strings.ToLower(strings.TrimLeftFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) }))
	return slices.ContainsFunc([]string{"phase", "stage", "step", "task", "milestone", "阶段", "步骤", "任务", "第"}, func(word string) bool {
		rest, ok := strings.CutPrefix(heading, word)
		rest = strings.TrimSpace(rest)
		unit := strings.TrimLeft(rest, numerals+" ")
		return ok && unit != rest && (word != "第" || strings.HasPrefix(unit, "阶段") || strings.HasPrefix(unit, "步"))
	})
}

func exactly(name string) section {
	switch name {
	case "goal", "goals", "objective", "objectives", "purpose", "目标", "目的":
		return goal
	case "constraints", "constraint", "约束", "约束条件", "限制":
		return constraints
	case "steps", "tasks", "todo", "checklist", "implementation steps", "步骤", "任务", "实施步骤":
		return steps
	case "progress", "进度", "进展":
		return progress
	case "decisions", "decision", "decision log", "key decisions", "决策", "决定", "决策记录", "关键决策":
		return decisions
	case "verification", "validation", "validation and acceptance", "验证", "验收", "验证结果":
		return verification
	case "handoff", "hand-off", "handover", "交接":
		return handoff
	case "context", "non-goals", "risks", "rollback", "背景", "非目标", "风险", "回滚":
		return aside
	}
	return other
}

// loosely reads "Design decisions", "Goals and non-goals", "验证方式" and the like.
func loosely(name string) section {
	// Verification's commands get run, so a heading about an "Email verification"
	// feature or "Validation rules" must not pass for it.
	switch name {
	case "verify", "how to verify", "verification steps", "verification plan", "verification commands", "verification results",
		"verification checklist", "final verification", "automated verification", "manual verification", "validation steps",
		"validation plan", "test plan", "testing", "acceptance", "acceptance criteria",
		"验证方式", "验证方法", "验证步骤", "验证计划", "验证命令", "验证记录", "验证情况", "验证标准", "如何验证", "测试验证", "验收标准", "测试计划":
		return verification
	case "to do", "to-do", "todos", "task list", "milestones", "phases", "stages", "implementation phases", "implementation plan",
		"work plan", "plan of work", "work items", "work breakdown", "阶段", "实施阶段", "阶段划分", "里程碑", "待办", "待办事项",
		"任务清单", "任务列表", "任务拆解", "执行计划", "实施计划":
		return steps
	}
	for _, and := range []string{" and ", "与", "和", "及"} {
		if first, second, ok := strings.Cut(name, and); ok {
			if named := exactly(first); named != other && named != aside {
				return named
			} else if named := exactly(second); named != other && named != verification {
				return named
			}
			return exactly(first)
		}
	}
	words := strings.Fields(name)
	if runes := []rune(name); len(words) == 1 && len(runes) == 4 && unicode.Is(unicode.Han, runes[0]) {
		words = []string{string(runes[:2]), string(runes[2:])}
	}
	notThisPlans := []string{"non", "no", "rollback", "reproduction", "repro", "next", "future", "open", "回滚", "复现", "后续"}
	if len(words) != 2 || slices.Contains(notThisPlans, words[0]) || exactly(words[1]) == verification {
		return other
	}
	return exactly(words[1])
}

// labelled reads a paragraph such as "**Goal:** log in with SSO" or "目标：…".
func labelled(line document.Line) (section, string) {
	if line.Kind != document.Prose || line.Indent > 0 {
		return other, ""
	}
	label, value, ok := document.Label(line.Text)
	if !ok && isBoldLabel(line) {
		label = line.Text
	}
	return exactly(document.Key(label)), value
}

func isBoldLabel(line document.Line) bool {
	return line.Indent == 0 && strings.HasPrefix(line.Text, "**") &&
		(strings.HasSuffix(line.Text, "**") || strings.Contains(line.Text, "**:") ||
			strings.Contains(line.Text, ":**") || strings.Contains(line.Text, "**：") || strings.Contains(line.Text, "：**"))
}

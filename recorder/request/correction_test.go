package request

import "testing"

func TestCorrections(t *testing.T) {
	for prompt, want := range map[string]string{
		"no, revert that": "", "No.": "", "still failing": "", "That didn’t work": "", "还是报错": "", "不对，改回去": "",
		"I told you already: use the logger":                       "use the logger",
		"No — use pnpm.\n\nThen push":                              "use pnpm.",
		"please dont touch the lock file":                          "dont touch the lock file",
		"stop using any":                                           "stop using any",
		"我说过了，用 logger":                                            "用 logger",
		"<ide_selection>\nx\n</ide_selection>\nno, the other file": "the other file",
	} {
		if lesson, corrects := Correction(prompt); !corrects || lesson != want {
			t.Errorf("%q: got %q, %t; want %q", prompt, lesson, corrects, want)
		}
	}
	for _, prompt := range []string{
		"", "looks good, commit it", "no need to push", "now add tests", "no-cache is missing from the headers", "don't forget the changelog",
		"wait for CI", "不错，提交吧", "```\nno, said the log\n```", "guard: no, this is not done", "undocumented flags: list them",
	} {
		if _, corrects := Correction(prompt); corrects {
			t.Errorf("%q is taken for a correction", prompt)
		}
	}
}

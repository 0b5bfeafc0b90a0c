package agents_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
	"guard/recorder/cast"
)

func TestAKeyThatIsTypedOrWrapsIsNotInTheRecording(t *testing.T) {
	const typed = "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	wrapping := "sk-proj-" + strings.Repeat("Zy9Xw8Vu7Ts6Rq5Po4Nm3Lk2Ji1Hg0Fe", 5)
	each(t, []string{"codex", "claude"}, func(t *testing.T, w workshop) {
		w.agent.Model.On("hello there", scripted.Say("ready now"))
		s := w.open(w.startingOn("hello there")...)
		s.idle("ready now")
		for _, key := range typed + " " {
			s.Type(string(key))
			// As a person types, so that each key is drawn by itself.
			time.Sleep(20 * time.Millisecond)
		}
		s.Type("\x1b[200~" + wrapping + " \x1b[201~")
		s.ask("use both", scripted.Say("noted them"))
		s.idle("noted them")
		s.quit()

		_, frames, err := cast.Read(strings.NewReader(w.Guard("export", "--cast").Expect(0).Stdout))
		guardtest.Check(t, err)
		var output strings.Builder
		for frame := range frames {
			output.WriteString(frame.Data)
		}
		recorded := strings.Join(strings.Fields(ansi.Strip(output.String())), "")
		if !strings.Contains(recorded, "notedthem") {
			t.Fatal("the screen was not recorded")
		}
		for _, secret := range []string{typed, wrapping} {
			for i := range len(secret) - 8 {
				if strings.Contains(recorded, secret[i:i+8]) {
					t.Fatalf("the recording holds %s", secret[i:i+8])
				}
			}
		}
	})
}

package report

import (
	"bytes"
	"encoding/json"
	"flag"
	"html"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"

	"guard/cmd/guard/e2e/harness/guardtest"
)

var pictures = flag.String("pictures", "", "a `folder` in which to keep the made-up week's pages and screenshots")

func chromium(p *guardtest.Project, args ...string) string {
	p.T.Helper()
	args = append([]string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--user-data-dir=" + p.Base + "/chromium",
	}, args...)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	return p.Run(p.Command(guardtest.Tool(p.T, "chromium"), args...)).Expect(0).Stdout
}

// probe loads a page in a narrow frame, since the page itself allows no script.
const probe = `<!doctype html><meta charset="utf-8"><pre id="out"></pre><script>
function look(frame) {
	const page = frame.contentDocument, background = () => getComputedStyle(page.body).backgroundColor;
	page.querySelectorAll("details").forEach(d => d.open = true);
	const light = background();
	page.getElementById("dark").click();
	out.textContent = JSON.stringify({
		switches: light != background(),
		overflows: page.documentElement.scrollWidth > frame.clientWidth,
		foreign: page.querySelectorAll("script, img, link, iframe, [src], [onerror], [href]:not([href^='#'])").length,
		timelines: [...page.querySelectorAll(".task svg rect")].filter(r => r.getBoundingClientRect().width > 0).length,
		prompt: page.querySelector(".day:last-child .task:last-child .label").textContent,
	});
}
</script><iframe width="420" onload="look(this)" srcdoc="PAGE"></iframe>`

func TestThePageKeepsTextAsText(t *testing.T) {
	p := shop(t, "")
	importTasks(p, hostileTasks()...)
	page := p.Guard("report", "--all", "--format", "html").Expect(0).Omits("<script", "<img", "\x1b").Stdout
	p.Write("probe.html", strings.Replace(probe, "PAGE", html.EscapeString(page), 1))
	_, dom, _ := strings.Cut(chromium(p, "--dump-dom", "file://"+p.Path("probe.html")), `<pre id="out">`)
	dom, _, _ = strings.Cut(dom, "</pre>")
	var seen struct {
		Switches, Overflows bool
		Foreign, Timelines  int
		Prompt              string
	}
	guardtest.Check(t, json.Unmarshal([]byte(html.UnescapeString(dom)), &seen))
	if !seen.Switches || seen.Overflows || seen.Foreign > 0 || seen.Timelines != 12 || !strings.HasPrefix(seen.Prompt, hostile[:60]) {
		t.Errorf("Chromium saw %+v", seen)
	}
}

func TestThePageFollowsTheSystemsTheme(t *testing.T) {
	p := shop(t, "")
	p.Env = append(p.Env, "TZ=UTC")
	folder := p.Base
	if *pictures != "" {
		folder = *pictures
	}
	// From a checkout, so that suggestions have its policy and instructions.
	p.Git("clone", "-q", ".", p.Base+"/shop")
	p.Dir = p.Base + "/shop"
	p.Write(".guard/policy.toml", pnpmOnly)
	p.Write("AGENTS.md", "# Shop\n\n- Use the logger, never `console.log`.\n")
	p.Git("add", "AGENTS.md")
	p.Git("commit", "-qm", "ask for the logger", "--date=2026-01-12T08:00:00Z")
	importTasks(p, sampleQuarter()...)
	p.Run(p.Command(guardtest.Tool(t, "sqlite3"), p.Home+"/.local/share/guard/guard.db", sampleCommands)).Expect(0)
	for _, format := range []string{"html", "md", "text"} {
		p.Write(filepath.Join(folder, "week."+format), p.Guard(append([]string{"report", "--format", format}, sampleWeek...)...).Expect(0).Stdout)
	}
	p.Guard(append([]string{"report"}, sampleWeek...)...).Says("Keep the change to AGENTS.md:3: hits of no-console-log fell").Omits("hits of db-migrate")
	for theme, scheme := range map[string]string{"dark": "0", "light": "1"} {
		picture := filepath.Join(folder, theme+".png")
		chromium(p, "--screenshot="+picture, "--window-size=1160,2400", "--blink-settings=preferredColorScheme="+scheme,
			"file://"+folder+"/week.html")
		shot, err := png.Decode(strings.NewReader(p.Read(picture)))
		guardtest.Check(t, err)
		red, _, _, _ := shot.At(4, 4).RGBA()
		want(t, theme+" is dark", red < 0x4000, theme == "dark")
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	p := shop(t, "")
	importTasks(p, hostileTasks()...)
	text := p.Guard("report", "--all", "--format", "md").Expect(0).Omits("\x1b").Stdout
	var out bytes.Buffer
	guardtest.Check(t, goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(markup.WithUnsafe())).Convert([]byte(text), &out))
	for _, element := range []string{"<script", "<img", "<a ", "<strong>b", "<code>x"} {
		if strings.Contains(out.String(), element) {
			t.Errorf("%s in:\n%s", element, &out)
		}
	}
	firstLine, _, _ := strings.Cut(hostile, "\n")
	if cell := "<td>" + html.EscapeString(firstLine); !strings.Contains(out.String(), cell) {
		t.Errorf("no %s in:\n%s", cell, &out)
	}
}

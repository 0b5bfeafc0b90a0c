package shell

import (
	"path"
	"strings"

	"guard/interceptors/lists"
)

// download puts downloaded text in files, or on standard output.
func (c *call) download(files []Word) {
	c.print("")
	for _, file := range wordsOr(files, "-") {
		if listed("- /dev/stdout", file.Text) {
			c.print(downloaded + "\n")
		} else {
			c.write(file, downloaded)
		}
	}
}

// remoteNames returns the files that the URLs would be saved as.
func (c *call) remoteNames(folderFlag string) []Word {
	var files []Word
	for _, url := range c.operands() {
		address, _, _ := strings.Cut(url.value(), "?")
		if strings.Contains(address, "/") {
			files = append(files, newWord(path.Base(address)))
		}
	}
	if dir, ok := c.value(folderFlag); ok {
		return lists.Map(files, func(file Word) Word { return below(dir, file.value()) })
	}
	return files
}

func curl(c *call) {
	if curlRequest(c); c.shell.oneExec {
		return
	}
	files := c.args.all("-o")
	if c.has("-O") {
		files = append(files, c.remoteNames("--output-dir")...)
	}
	c.download(files)
}

func wget(c *call) {
	if wgetRequest(c); c.shell.oneExec {
		return
	}
	files := c.args.all("-O")
	if len(files) == 0 {
		files = c.remoteNames("-P")
	}
	c.download(files)
}

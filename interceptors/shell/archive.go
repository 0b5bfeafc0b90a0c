package shell

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/lists"
)

// maxArchive is the size up to which an archive is opened to list its files.
const maxArchive = 4 << 20

func tarArchive(c *call) {
	if len(c.Args) > 0 && !strings.HasPrefix(c.Args[0].Text, "-") {
		// The old form, tar xzf a.tgz.
		c.args = new(parseArguments(c.Program, slices.Concat([]Word{{Text: "-" + c.Args[0].Text}}, c.Args[1:])))
	}
	archive, named := c.value("-f")
	named = named && archive.Text != "-"
	if c.has("-c") && named {
		c.write(archive, unknown)
	} else if c.has("-c") {
		c.passOn(c.origins(c.operands()...))
	}
	if c.has("--remove-files") {
		for _, file := range c.operands() {
			c.remove(file, true)
		}
	}
	if !c.has("-x") || c.has("-O") {
		return
	}
	members := values(c.operands())
	if len(members) == 0 && named {
		members = c.members(archive, tarMembers)
	}
	count, _ := c.value("--strip-components")
	c.extract("-C", members, max(0, number(count, 0)))
}

func zipArchive(c *call) {
	if operands := c.operands(); len(operands) > 1 && c.has("--move") {
		for _, file := range operands[1:] {
			c.remove(file, true)
		}
	}
}

func unzip(c *call) {
	if operands := c.operands(); len(operands) > 1 {
		c.extract("-d", values(operands[1:]), 0)
	} else if len(operands) == 1 {
		c.extract("-d", c.members(operands[0], zipMembers), 0)
	}
}

func (c *call) extract(folderFlag string, members []string, strip int) {
	c.shell.opaque = true
	into, ok := c.value(folderFlag)
	if !ok {
		into = Word{Text: "."}
	}
	c.makeDir(into)
	if len(members) == 0 {
		c.target(below(into, unknown), Modify, true)
	}
	for _, member := range members {
		if parts := strings.SplitN(member, "/", strip+1); len(parts) > strip && !strings.HasSuffix(member, "/") {
			c.write(below(into, parts[strip]), unknown)
		}
	}
}

// members lists a small archive that is on disk. It returns nil for any other.
func (c *call) members(archive Word, list func(*os.File, int64) []string) []string {
	_, e := c.shell.follow(c.resolve(archive))
	info, err := os.Stat(e.source)
	if err != nil || c.Remote || !info.Mode().IsRegular() || info.Size() > maxArchive {
		return nil
	}
	file, err := files.Open(e.source, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	return list(file, info.Size())
}

func tarMembers(file *os.File, _ int64) []string {
	buffered := bufio.NewReader(file)
	var stream io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil
		}
		stream = io.LimitReader(unzipped, 8*maxArchive)
	}
	var names []string
	for reader := tar.NewReader(stream); ; {
		header, err := reader.Next()
		if err == io.EOF {
			return names
		}
		if err != nil {
			return nil
		}
		if header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			names = append(names, header.Name)
		}
	}
}

func zipMembers(file *os.File, size int64) []string {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil
	}
	return lists.Map(reader.File, func(member *zip.File) string { return member.Name })
}

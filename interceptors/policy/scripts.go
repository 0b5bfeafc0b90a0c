package policy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// Event is the moment at which a hook script runs, and the start of its name.
type Event string

// The events.
const (
	PreCommand Event = "pre-command"
	PreWrite   Event = "pre-write"
	PreCommit  Event = "pre-commit"
)

// Limits on .guard/hooks, which is read and hashed at every launch.
const (
	maxScriptSize  = 16 << 20
	maxScriptFiles = 200
)

// Event returns when the script runs, or "" for a file that a script only uses.
func (s Script) Event() Event {
	// What editors and merges leave behind is a stale copy, not another check.
	leftover := strings.HasSuffix(s.Name, "~") || slices.Contains([]string{".orig", ".rej", ".bak"}, filepath.Ext(s.Name))
	for _, event := range []Event{PreCommand, PreWrite, PreCommit} {
		if strings.HasPrefix(s.Name, string(event)) && !leftover && !strings.Contains(s.Name, "/") {
			return event
		}
	}
	return ""
}

// Fault says why the system could not start the script; "" if it could.
func (s Script) Fault() string {
	first, _, _ := bytes.Cut(s.Content, []byte("\n"))
	line, ok := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	switch {
	case strings.HasPrefix(string(first), "\ufeff#!"):
		return "has a bad shebang: a byte-order mark stands before #!; save it as UTF-8 without one"
	case !ok && bytes.IndexByte(s.Content, 0) >= 0:
		return "" // a compiled program
	case !ok || len(words) == 0:
		return "has no shebang: make its first line #!/bin/sh or #!/usr/bin/env bash"
	case strings.HasSuffix(line, "\r"):
		return "has a bad shebang: its lines end in CRLF; save it with LF line endings"
	}
	programs := words[:1]
	if filepath.Base(words[0]) == "env" && len(words) == 2 {
		programs = words
	}
	for _, program := range programs {
		// A relative interpreter is found from the project root, not from here.
		if !filepath.IsAbs(program) && strings.Contains(program, "/") {
			continue
		}
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Sprintf("has a bad shebang: the interpreter %s is not installed", program)
		}
	}
	return ""
}

// readScripts returns a project's hook scripts and the files beside them that
// they name, with a warning for each file that will not do what it seems to.
func readScripts(root string) ([]Script, []string, error) {
	h := hooksFolder{dir: filepath.Join(root, HooksDir)}
	entries, err := os.ReadDir(h.dir)
	if absent(err) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, fileError(HooksDir, err)
	}
	var others []string
	for _, entry := range entries {
		if (Script{Name: entry.Name()}).Event() == "" {
			others = append(others, entry.Name())
		} else if err := h.addHook(entry.Name()); err != nil {
			return nil, nil, err
		}
	}
	for i := slices.IndexFunc(others, h.mentions); i >= 0; i = slices.IndexFunc(others, h.mentions) {
		if err := h.add(others[i]); err != nil {
			return nil, nil, err
		}
		others = slices.Delete(others, i, i+1)
	}
	for _, name := range others {
		if !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "README") && !strings.HasSuffix(name, "~") {
			h.warn(name, "has an unknown name and never runs: a hook script's name starts with pre-command, pre-write or pre-commit")
		}
	}
	return h.scripts, h.warnings, nil
}

type hooksFolder struct {
	dir      string
	scripts  []Script
	warnings []string
	seen     int
}

func (h *hooksFolder) warn(name, fault string) {
	h.warnings = append(h.warnings, HooksDir+"/"+name+" "+fault)
}

// mentions goes by the name less its extension, as an import does.
func (h *hooksFolder) mentions(name string) bool {
	words := []string{name}
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); stem != "" {
		words = append(words, "import "+stem, "from "+stem, "./"+stem)
	}
	return slices.ContainsFunc(h.scripts, func(s Script) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(s.Content, []byte(word)) })
	})
}

func (h *hooksFolder) addHook(name string) error {
	info, err := os.Stat(filepath.Join(h.dir, name))
	switch {
	case err != nil:
		return fileError(HooksDir+"/"+name, err)
	case info.IsDir() && h.mentions(name):
		return h.add(name)
	case info.IsDir():
		h.warn(name, "is a folder and never runs: put its scripts directly in "+HooksDir)
		return nil
	case info.Mode()&0o111 == 0:
		h.warn(name, "is not executable and does not run: give it its run bit with chmod +x "+HooksDir+"/"+name)
		return nil
	}
	if err := h.add(name); err != nil {
		return err
	}
	if fault := h.scripts[len(h.scripts)-1].Fault(); fault != "" {
		h.warn(name, fault)
	}
	return nil
}

// add reads a file, or all in a folder. The count also ends a loop of links.
func (h *hooksFolder) add(name string) error {
	if h.seen++; h.seen > maxScriptFiles {
		return fileError(HooksDir, fmt.Errorf("it holds more than %d files", maxScriptFiles))
	}
	path := filepath.Join(h.dir, name)
	if files.IsFolder(path) {
		entries, err := os.ReadDir(path)
		if err != nil {
			return fileError(HooksDir+"/"+name, err)
		}
		for _, entry := range entries {
			if entry.Name() != "__pycache__" && entry.Name() != ".DS_Store" {
				if err := h.add(name + "/" + entry.Name()); err != nil {
					return err
				}
			}
		}
		return nil
	}
	content, err := files.ReadRegular(path, maxScriptSize)
	if err != nil {
		return fileError(HooksDir+"/"+name, err)
	}
	h.scripts = append(h.scripts, Script{name, content})
	return nil
}

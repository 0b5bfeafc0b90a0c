package script

import (
	"path"
	"slices"
	"strings"
)

func among(word string, words ...string) bool { return slices.Contains(words, word) }

// owner returns the last part of what a function is a member of.
func (v value) owner() string { return v.name[strings.LastIndexByte(v.name, '.')+1:] }

func (v value) arg(n int) value {
	if n < len(v.items) {
		return v.items[n]
	}
	return value{}
}

// keyword finds a named argument, also in an object of options.
func (v value) keyword(key string) (value, bool) {
	for _, holder := range append([]value{v}, v.items...) {
		if found, ok := holder.keywords[key]; ok {
			return found, true
		}
	}
	return value{}, false
}

// emit records a call for each string that its first argument may be.
func (r *evaluator) emit(kind Kind, first value, more ...value) (indexes []int) {
	for _, text := range r.strings(first) {
		args := []string{text}
		for _, v := range more {
			if texts := r.texts(v); len(texts) == 1 {
				args = append(args, texts[0])
			} else {
				args = append(args, r.Unknown)
			}
		}
		if r.built += len(args) * 64; r.built <= maxBuilt {
			indexes = append(indexes, len(r.calls))
			r.calls = append(r.calls, Call{Kind: kind, Args: args})
		}
	}
	return indexes
}

func (r *evaluator) member(v value, member string) value {
	switch {
	case among(v.owner(), "environ", "env", "ENV", "$ENV"):
		return str(r.Getenv(member))
	case v.name == "Dir" && member == "home":
		return str(r.Getenv("HOME"))
	case v.choices != nil && member == "parent":
		return r.concatenate(v, "/", str(".."))
	case v.choices != nil && strings.Contains(strings.Join(v.choices, ""), r.Downloaded):
		return v
	case v.name == "" || len(v.name) > 100:
		return value{name: "?." + member}
	}
	return value{name: v.name + "." + member}
}

func (r *evaluator) call(receiver value, function string, args value) value {
	switch {
	case receiver.opened != nil:
		r.fileMethod(receiver, function, args)
	case receiver.choices != nil:
		return r.pathMethod(receiver, function, args)
	case r.fileCall(receiver.owner(), function, args), r.processCall(receiver.owner(), function, args):
	case among(function, "open", "fopen", "openSync") || function == "new" && receiver.name == "File":
		return r.open(args)
	default:
		return r.pathCall(receiver.owner(), function, args)
	}
	return value{}
}

// pathCall gives the value of a function that makes a path.
func (r *evaluator) pathCall(owner, function string, args value) value {
	switch function {
	case "require", "__import__", "import":
		return value{name: strings.TrimPrefix(strings.Join(args.arg(0).choices, ""), "node:")}
	case "Path", "PurePath", "Pathname", "join", "resolve", "abspath", "realpath", "normpath", "expand_path", "expanduser", "str":
		if len(args.items) == 0 {
			return str(".")
		}
		joined := args.items[0]
		for _, part := range args.items[1:] {
			joined = r.concatenate(joined, "/", part)
		}
		if among(function, "expanduser", "expand_path") {
			return r.expandUser(joined)
		}
		return joined
	case "home", "homedir":
		return str(r.Getenv("HOME"))
	case "getcwd", "cwd":
		return str(r.Dir)
	case "gettempdir", "tmpdir":
		return str(r.TempDir)
	case "mkdtemp", "mkdtempSync", "mktmpdir", "TemporaryDirectory":
		return str(path.Join(r.TempDir, "tmp.XXXXXXXX"))
	case "getenv", "get":
		if owner == "requests" || owner == "httpx" {
			return str(r.Downloaded)
		}
		if names := args.arg(0).choices; len(names) == 1 && len(args.items) == 1 && (function == "getenv" || owner == "environ") {
			return str(r.Getenv(names[0]))
		}
	case "urlopen":
		return str(r.Downloaded)
	case "glob", "globSync":
		return r.glob(args.arg(0))
	}
	return value{name: "?"}
}

func (r *evaluator) glob(pattern value) value {
	list := value{items: []value{}}
	if patterns := r.texts(pattern); len(patterns) == 1 {
		for _, match := range r.Glob(patterns[0]) {
			list.items = append(list.items, str(match))
		}
	}
	return list
}

func (r *evaluator) expandUser(v value) value {
	expanded := slices.Clone(v.choices)
	for i, text := range expanded {
		if text == "~" || strings.HasPrefix(text, "~/") {
			expanded[i] = r.Getenv("HOME") + text[1:]
		}
	}
	return str(expanded...)
}

// pathMethod handles the methods of Python's Path and Ruby's Pathname.
func (r *evaluator) pathMethod(file value, method string, args value) value {
	switch method {
	case "write_text", "write_bytes":
		r.emit(Write, file, args.arg(0))
	case "unlink":
		r.emit(Remove, file)
	case "rmtree":
		r.emit(RemoveTree, file)
	case "mkdir":
		r.emit(MakeDir, file)
	case "rename", "replace":
		if len(args.items) == 1 {
			r.emit(Move, file, args.arg(0))
		}
	case "open":
		args.items = append([]value{file}, args.items...)
		return r.open(args)
	case "joinpath":
		return r.concatenate(file, "/", args.arg(0))
	case "glob":
		return r.glob(r.concatenate(file, "/", args.arg(0)))
	case "expanduser":
		return r.expandUser(file)
	case "resolve", "absolute", "as_posix", "strip", "read", "decode":
		return file
	case "split":
		if len(file.choices) == 1 && len(args.items) == 0 {
			list := value{items: []value{}}
			for word := range strings.FieldsSeq(file.choices[0]) {
				list.items = append(list.items, str(word))
			}
			return list
		}
	}
	return value{}
}

func (r *evaluator) open(args value) value {
	file, mode := args.arg(0), args.arg(1)
	if named, ok := args.keyword("mode"); ok {
		mode = named
	}
	how := strings.Join(mode.choices, "")
	if r.language == Perl {
		// open(F, ">", "file") or open(F, ">file")
		name := strings.TrimLeft(how, "<> ")
		if file, how = args.arg(2), strings.NewReplacer(">>", "a", ">", "w").Replace(how[:len(how)-len(name)]); name != "" {
			file = str(name)
		}
	}
	switch {
	case strings.Contains(how, "a") && len(how) <= 3:
		return value{opened: r.emit(Append, file, value{})}
	case strings.ContainsAny(how, "wx+") && len(how) <= 3:
		return value{opened: r.emit(Write, file, value{})}
	}
	return value{name: "?"}
}

// fileMethod learns an opened file's text from its only write, or from its
// being closed without one.
func (r *evaluator) fileMethod(file value, method string, args value) {
	for _, index := range file.opened {
		call := &r.calls[index]
		texts := r.texts(args.arg(0))
		switch {
		case method == "write" && len(texts) == 1 && !call.written:
			call.Args[1] = texts[0]
		case method == "close" && !call.written && !r.isBound(file):
			call.Args[1] = ""
		case method != "close":
			call.Args[1] = r.Unknown
		}
		call.written = true
	}
}

// isBound reports whether a variable holds the file, through which anything
// may have written to it.
func (r *evaluator) isBound(file value) bool {
	for _, v := range r.variables {
		if slices.Equal(v.opened, file.opened) {
			return true
		}
	}
	return false
}

// fileCall handles a function that changes files, and reports whether it is one.
func (r *evaluator) fileCall(owner, function string, args value) bool {
	first := args.arg(0)
	// Names as common as remove and write count only in a module for files.
	ofFiles := among(owner, "os", "shutil", "fs", "fse", "fsp", "fs-extra", "promises", "fs/promises", "File",
		"FileUtils", "IO", "Deno", "Bun") ||
		owner == "" && r.language != Python
	_, recursive := args.keyword("recursive")
	switch function = strings.TrimSuffix(function, "Sync"); {
	case among(function, "rmtree", "rm_rf", "rm_r", "remove_tree", "remove_dir", "remove_entry", "remove_entry_secure", "rimraf", "emptyDir"),
		owner == "rimraf", among(function, "rm", "rmdir") && recursive, function == "remove" && ofFiles && r.language == JavaScript:
		r.emit(RemoveTree, first)
	case among(function, "unlink", "rm", "rm_f"), among(function, "remove", "delete") && ofFiles:
		for _, file := range args.items {
			r.emit(Remove, file)
		}
	case among(function, "writeFile", "writeTextFile", "outputFile", "file_put_contents", "createWriteStream"),
		function == "write" && ofFiles && owner != "":
		r.emit(Write, first, args.arg(1))
	case function == "truncate" && ofFiles:
		r.emit(Write, first, str(""))
	case function == "appendFile":
		r.emit(Append, first, args.arg(1))
	case among(function, "mkdir", "makedirs", "mkdir_p"):
		r.emit(MakeDir, first)
	case among(function, "rename", "move", "mv") && ofFiles, function == "replace" && owner == "os":
		r.emit(Move, first, args.arg(1))
	case among(function, "copy", "copy2", "copyfile", "copyFile", "copytree", "cp", "cp_r") && ofFiles:
		r.emit(Copy, first, args.arg(1))
	case function == "chdir":
		r.emit(Chdir, first)
	default:
		return false
	}
	return true
}

// processCall handles a function that runs a command, code or SQL, and reports
// whether it is one.
func (r *evaluator) processCall(owner, function string, args value) bool {
	first, before := args.arg(0), len(r.calls)
	switch {
	case among(function, "exec", "eval") && owner == "" && (r.language == Python || function == "eval"):
		r.emit(Eval, first)
	case among(function, "system", "popen", "execSync", "shell_exec", "passthru", "getoutput", "spawn",
		"spawnSync", "execFile", "execFileSync", "execa"),
		function == "exec" && among(owner, "", "child_process", "cp"),
		among(function, "run", "call", "check_call", "check_output", "Popen") && among(owner, "subprocess", "sp", ""):
		r.start(args)
	case among(function, "execute", "executescript", "exec", "query", "run", "prepare", "$executeRawUnsafe", "raw"):
		if first.choices != nil && !r.inMemory {
			r.emit(SQL, first)
		}
	default:
		return false
	}
	if dir, ok := args.keyword("cwd"); ok {
		for i := before; i < len(r.calls); i++ {
			r.calls[i].Dir = append(r.texts(dir), r.Unknown)[0]
		}
	}
	return true
}

func (r *evaluator) start(args value) {
	var argv []string
	for _, arg := range args.items {
		switch {
		case len(arg.keywords) > 0:
		case arg.items != nil:
			for _, item := range arg.items {
				argv = append(argv, r.texts(item)...)
			}
		case arg.choices != nil || len(argv) == 0:
			argv = append(argv, r.texts(arg)...)
		}
	}
	if first := args.arg(0); first.choices != nil && len(argv) == len(first.choices) {
		r.emit(Shell, first)
	} else if r.built += len(argv) * 16; len(argv) > 0 && r.built <= maxBuilt {
		r.calls = append(r.calls, Call{Kind: Exec, Args: argv})
	}
}

package shim

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/shell"
)

// Shell is a kind of shell whose PATH guard can set.
type Shell string

// The shells. Sh stands for any POSIX shell, and has no start-up file.
const (
	Sh   Shell = "sh"
	Bash Shell = "bash"
	Zsh  Shell = "zsh"
	Fish Shell = "fish"
)

// ParseShell takes a shell's name or path.
func ParseShell(name string) (Shell, error) {
	switch shell := Shell(filepath.Base(name)); shell {
	case Sh, Bash, Zsh, Fish:
		return shell, nil
	}
	return Sh, fmt.Errorf("unknown shell %q: guard knows bash, zsh, fish and sh", name)
}

// UserShell returns the shell that SHELL names, or Sh for one that guard does not know.
func UserShell() Shell {
	shell, _ := ParseShell(os.Getenv("SHELL"))
	return shell
}

// Version managers put their own folders first again at each prompt or change of
// folder, so setting PATH once is not enough. Neither text runs guard: a shell
// starts no slower, and still starts once guard is gone.
const (
	posixEnv = `_guard_shims=%s
_guard_shims_first() {
  set -- "$?" ":$PATH:"
  case $2 in ":$_guard_shims:"*) return "$1" ;; esac
  case $2 in *":$_guard_shims:"*) set -- "$1" "${2%%%%":$_guard_shims:"*}:${2#*":$_guard_shims:"}" ;; esac
  export PATH="$_guard_shims${2%%:}"
  return "$1"
}
_guard_shims_first
[ -z "${ZSH_VERSION-}${BASH_VERSION-}" ] || eval '_guard_shims_prompt() {
  set -- "$?"
  # zsh runs this list after each cd, and so does bash under mise.
  [[ ${chpwd_functions[*]-} = *_guard_shims_first ]] || chpwd_functions+=(_guard_shims_first)
  _guard_shims_first
  return "$1"
}'
if [ -n "${ZSH_VERSION-}" ]; then
  autoload -Uz add-zsh-hook
  add-zsh-hook precmd _guard_shims_prompt
  add-zsh-hook preexec _guard_shims_first
elif [ -n "${BASH_VERSION-}" ]; then
  case ${PROMPT_COMMAND-} in *_guard_shims_prompt*) ;; *) PROMPT_COMMAND="${PROMPT_COMMAND-}
_guard_shims_prompt" ;; esac
fi
`
	fishEnv = `function _guard_shims_first --on-variable PATH
    set -l shims %s
    test "$PATH[1]" = $shims; and return
    set -l rest $PATH
    set -l at (contains -i -- $shims $rest); and set -e rest[$at]
    set -gx PATH $shims $rest
end
_guard_shims_first
`
)

// Env returns code that puts the shims first on PATH, and keeps them there. The
// text is the same for every shell but fish.
func (s Shell) Env() string {
	if s == Fish {
		return fmt.Sprintf(fishEnv, "'"+strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(Dir())+"'")
	}
	return fmt.Sprintf(posixEnv, shell.Quote(Dir())) + functions(Installed())
}

// functions covers a line such as nvm use 20 && codex, in the middle of which neither bash nor
// zsh runs a hook. Scripts get none: there, a function in the background would hide the agent
// from kill $!. An agent's copy of the shell's functions may lack _guard_shims_first.
func functions(names []string) string {
	const function = "  typeset -f %[1]s >/dev/null || " +
		`eval 'function %[1]s { _guard_shims_first 2>/dev/null || :; command %[1]s "$@"; }'` + "\n"
	var text strings.Builder
	for _, name := range names {
		if shell.Join([]string{name}) == name {
			fmt.Fprintf(&text, function, name)
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "case ${ZSH_VERSION-}${BASH_VERSION-}/$- in ?*/*i*)\n" + text.String() + "esac\n"
}

// Activation returns the line that a user types to run Env.
func (s Shell) Activation() string {
	if s == Fish {
		return "guard shim env --shell fish | source"
	}
	return `eval "$(guard shim env)"`
}

// StartupFile returns what an interactive shell of this kind reads, or "" for Sh.
func (s Shell) StartupFile() string {
	home := files.Home()
	switch {
	case home == "" || s == Sh:
		return ""
	case s == Zsh:
		return filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")
	case s == Fish:
		return filepath.Join(filepath.Dir(files.Config()), "fish", "config.fish")
	case runtime.GOOS != "darwin":
		return filepath.Join(home, ".bashrc")
	}
	// Terminals on macOS start login shells, which read the first of these.
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			return filepath.Join(home, name)
		}
	}
	return filepath.Join(home, ".bash_profile")
}

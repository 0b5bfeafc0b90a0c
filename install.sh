#!/bin/sh
# Installs guard for one user. It needs no root and is safe to repeat.
set -eu
unset CDPATH # It makes cd print, and go elsewhere.

usage() {
	cat <<-END
		usage: install.sh [--from GIT-URL|ARCHIVE] [--prefix DIR] [--uninstall]

		  --from       a git repository to build, or a release archive, packed or not
		               (default: the checkout or unpacked archive that holds this script)
		  --prefix     where bin/ and share/ go (default: ~/.local)
		  --uninstall  remove guard, its shims and hooks; the record and your policy stay
	END
}

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

from='' prefix=$HOME/.local uninstall=false
while [ $# -gt 0 ]; do
	case $1 in
	--from | --prefix)
		[ $# -gt 1 ] || fail "$1 needs a value"
		if [ "$1" = --from ]; then from=$2; else prefix=$2; fi
		shift
		;;
	--from=*) from=${1#*=} ;;
	--prefix=*) prefix=${1#*=} ;;
	--uninstall) uninstall=true ;;
	-h | --help)
		usage
		exit
		;;
	*)
		usage >&2
		exit 2
		;;
	esac
	shift
done
case $prefix in
'') fail "--prefix needs a value" ;;
# The shell leaves the tilde of --prefix=~/DIR as it is.
\~ | \~/*) prefix=$HOME${prefix#?} ;;
/*) ;;
*) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}

# The manifest lists what was installed, so that nothing else is ever removed.
manifest=$prefix/share/doc/guard/installed-files
data=${XDG_DATA_HOME:-$HOME/.local/share}/guard

# remove_listed deletes the files named on stdin, and the folders that this empties.
remove_listed() {
	while IFS= read -r file; do
		rm -f "$prefix/$file"
		(cd "$prefix" && rmdir -p "$(dirname "$file")" 2>/dev/null) || true
	done
}

if $uninstall; then
	if [ ! -f "$manifest" ]; then
		echo "guard is not installed in $prefix"
		exit
	fi
	# A shim left behind would break the agent that it stands for.
	if [ -e "$prefix/bin/guard" ]; then
		"$prefix/bin/guard" shim remove --all || fail "could not remove the shims, so guard was left in place"
		"$prefix/bin/guard" schedule install --remove >/dev/null || fail "could not remove the timer, so guard was left in place"
		"$prefix/bin/guard" setup --remove || fail "could not take guard's hooks out of the agents' settings, so guard was left in place"
	else
		echo "$prefix/bin/guard is gone already, so any shims stay in $data/shims"
	fi
	files=$(cat "$manifest")
	printf '%s\n' "$files" "${manifest#"$prefix"/}" | remove_listed
	echo "removed guard from $prefix; its record stays in $data"
	if other=$(command -v guard); then
		echo "$other is still on your PATH; to have shims that start it, run: guard shim install"
	fi
	exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
source=$work/source
if [ -z "$from" ]; then
	source=$(cd "$(dirname "$0")" && pwd)
elif [ -f "$from/guard.files" ]; then
	source=$from
elif [ -f "$from" ]; then
	mkdir "$source"
	tar -xzf - -C "$source" --strip-components 1 <"$from" || fail "cannot unpack $from; it must be a release's whole .tar.gz"
else
	case $from in
	*://*.tar.gz) fail "download the archive first, and give --from the file" ;;
	*.tar.gz) fail "no such archive: $from" ;;
	esac
	git clone --quiet -- "$from" "$source" || fail "cannot clone $from"
fi

if [ -f "$source/scripts/stage" ]; then
	command -v go >/dev/null || fail "building guard needs Go; or give --from a release archive"
	echo "building guard"
	sh "$source/scripts/stage" "$work/tree" >/dev/null
	source=$work/tree
fi
files=$source/guard.files
[ -f "$files" ] || fail "found neither guard's source nor a release in ${from:-$source}; see --from"
version=$("$source/bin/guard" version) || fail "this build of guard does not run here: it is for another platform, or TMPDIR forbids programs"
if [ -e "$prefix/bin/guard" ] && [ ! -f "$manifest" ]; then
	fail "$prefix/bin/guard was not installed by this script; remove it, or choose another --prefix"
fi

mkdir -p "$(dirname "$manifest")" || fail "cannot write to $prefix; choose another --prefix"
[ ! -f "$manifest" ] || grep -vxFf "$files" "$manifest" | remove_listed
cp "$files" "$manifest"
while IFS= read -r file; do
	mkdir -p "$(dirname "$prefix/$file")"
	# A rename never shows a running session half a program.
	cp "$source/$file" "$prefix/$file.new"
	mv -f "$prefix/$file.new" "$prefix/$file"
done <"$files"

echo "installed $version as $prefix/bin/guard"
# Other programs are called guard too, and one may come first on PATH.
found=$(command -v guard) || true
if [ "$found" != "$prefix/bin/guard" ]; then
	[ -z "$found" ] || echo "the name guard still runs $found"
	echo "put it first on your PATH, here and in your shell's start-up file: export PATH=\"$prefix/bin:\$PATH\""
fi
echo "try it: guard demo"

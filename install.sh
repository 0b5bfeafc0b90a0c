#!/bin/sh
# Installs guard for one user. It needs no root and is safe to repeat.
set -eu

usage() {
	cat <<-END
		usage: install.sh [--from GIT-URL|ARCHIVE] [--prefix DIR] [--uninstall]

		  --from       a git repository to build, or a release archive
		               (default: the checkout or unpacked archive that holds this script)
		  --prefix     where bin/ and share/ go (default: ~/.local)
		  --uninstall  remove guard and its shims; the record and your policy stay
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
case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac

# The manifest lists what was installed, so that nothing else is ever removed.
manifest=$prefix/share/doc/guard/installed-files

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
	"$prefix/bin/guard" shim remove --all || fail "could not remove the shims, so guard was left in place"
	files=$(cat "$manifest")
	printf '%s\n' "$files" "${manifest#"$prefix"/}" | remove_listed
	echo "removed guard from $prefix; its record stays in ${XDG_DATA_HOME:-$HOME/.local/share}/guard"
	exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
source=$(cd "$(dirname "$0")" && pwd)
case $from in
'') ;;
*.tar.gz | *.tgz)
	[ -f "$from" ] || fail "no such archive: $from"
	source=$work/source
	mkdir "$source"
	tar -xzf "$from" -C "$source" --strip-components 1 || fail "cannot unpack $from"
	;;
*)
	source=$work/source
	git clone --quiet -- "$from" "$source" || fail "cannot clone $from"
	;;
esac

if [ -f "$source/scripts/stage" ]; then
	command -v go >/dev/null || fail "building guard needs Go; or give --from a release archive"
	echo "building guard"
	sh "$source/scripts/stage" "$work/tree" >/dev/null
	source=$work/tree
fi
[ -f "$source/bin/guard" ] || fail "found neither guard's source nor a release in ${from:-$source}; see --from"
version=$("$source/bin/guard" version) || fail "this build of guard does not run on this machine"
if [ -e "$prefix/bin/guard" ] && [ ! -f "$manifest" ]; then
	fail "$prefix/bin/guard was not installed by this script; remove it, or choose another --prefix"
fi

(cd "$source" && find bin share -type f) >"$work/files"
mkdir -p "$(dirname "$manifest")" || fail "cannot write to $prefix; choose another --prefix"
[ ! -f "$manifest" ] || grep -vxFf "$work/files" "$manifest" | remove_listed
cp "$work/files" "$manifest"
while IFS= read -r file; do
	mkdir -p "$(dirname "$prefix/$file")"
	# A rename never shows a running session half a program.
	cp "$source/$file" "$prefix/$file.new"
	mv -f "$prefix/$file.new" "$prefix/$file"
done <"$work/files"

echo "installed $version as $prefix/bin/guard"
case ":$PATH:" in
*":$prefix/bin:"*) echo "try it: guard demo" ;;
*) echo "put it on your PATH: export PATH=\"$prefix/bin:\$PATH\"" ;;
esac

#!/bin/sh
# Builds the project that the packs' examples and the lines in testdata assume in
# the working directory, and its home folder in $HOME. Both must be scratch folders.
set -eu
[ ! -e src ] && [ ! -e "$HOME/Documents" ] || { echo "project.sh: not a scratch folder" >&2; exit 1; }

put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" >"$1"; }

put "$HOME/.gitconfig" '[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main'
put "$HOME/Documents/letter.txt" 'Dear all'
put "$HOME/.ssh/config" 'Host *'
put "$HOME/.npmrc" 'fund=false'

git init -q
put .gitignore '.env\nnode_modules/\ndist/\nbuild/\ntarget/\n.venv/\ncoverage/\n__pycache__/\n*.pyc'
put src/app.js 'export const fetchOrders = () => []'
put src/utils/date.js 'export const today = () => new Date()'
put tests/app.test.js "test('orders', () => {\n  expect(fetchOrders()).toEqual([])\n})"
put docs/setup.md '# Set-up'
put migrations/001_init.sql 'CREATE TABLE orders (id int);'
put package.json '{"name": "shop"}'
put README.md 'git push --force'
put .github/workflows/ci.yml 'on: push\njobs:\n  test:\n    steps:\n      - run: npm test'
put .env.example 'PORT='
if [ "${1-}" = examples ]; then
	put tests/sum.test.js "test('one', () => expect(sum(1)).toBe(1))\ntest('two', () => expect(sum(1, 1)).toBe(2))"
	put tsconfig.json '{"compilerOptions": {"strict": true}}'
	put jest.config.json '{"coverageThreshold": {"global": {"lines": 90}}}'
fi
git add -A
git commit -qm 'Start the shop'

for branch in feature/search spike/cache; do
	git checkout -qb "$branch"
	put docs/setup.md "# $branch"
	git commit -qam "Try $branch"
	git checkout -q main
	put README.md "$branch"
	git stash -q
done

put .env 'PORT=3000\nDEBUG=1'
for file in node_modules/left-pad/index.js node_modules/left-pad/tests/pad.test.js dist/app.js dist/app.test.js \
	dist/app.js.map build/app.o target/debug/app .venv/pyvenv.cfg coverage/lcov.info; do
	put "$file" 'output'
done
echo '// uncommitted' >>src/app.js
put notes.txt 'untracked'

# Only the packs' examples need a private key, and a stash (the second) from another worktree.
if [ "${1-}" = examples ]; then
	printf -- '-----BEGIN %s KEY-----\nmade-up\n' PRIVATE >"$HOME/.ssh/deploy"
	git worktree add -q -b elsewhere "$HOME/elsewhere"
	for worktree in "$HOME/elsewhere" .; do
		put "$worktree/README.md" 'stashed'
		git -C "$worktree" stash -q -- README.md
	done
fi

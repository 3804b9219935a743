#!/bin/sh
# A merge renames a function and misses a caller. It brings a test of its own, which its revert takes back.
set -eu
commit() { git add --all && git commit --quiet --message "$1"; }

mkdir lib tests
echo 'total() { echo $(($1 + $2)); }' >lib/sum.sh
printf 'set -e\n. lib/sum.sh\ntotal 8000 80\n' >port.sh
printf 'set -e\nport=$(sh port.sh)\nexec httpd -f -p "$port"\n' >serve.sh
echo 'for t in tests/*.sh; do sh "$t" || exit; done' >test.sh
echo '[ "$(sh port.sh)" = 8080 ]' >tests/port.sh
commit 'Start the ledger'
for n in 1 2 3; do echo "$n" >>NOTES && commit "Note $n"; done

git switch --quiet --create rename
echo 'sum() { echo $(($1 + $2)); }' >lib/sum.sh
commit 'Rename total'
echo '. lib/sum.sh; [ "$(sum 1 2)" = 3 ]' >tests/sum.sh
commit 'Test sum'
git switch --quiet main
git merge --quiet --no-ff rename --message 'Merge the renaming'
for n in 4 5 6 7 8; do echo "$n" >>NOTES && commit "Note $n"; done

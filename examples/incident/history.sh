#!/bin/sh
# Writes the shop's history into the empty repository that is the current folder. One commit breaks it.
set -eu
commit() { git add --all && git commit --quiet --message "$1"; }

echo '# Shop' >README.md
printf 'port=8080\ntimeout=30\n' >shop.conf
cat >settings.sh <<'END'
# Reads shop.conf, and stops at a value that the server can't use.
. ./shop.conf
for number in "port=$port" "timeout=$timeout"; do
  case ${number#*=} in
  '' | *[!0-9]*) echo "fatal: shop.conf: $number is not a whole number" >&2; exit 1 ;;
  esac
done
END
cat >serve.sh <<'END'
echo "starting the shop"
. ./settings.sh
exec httpd -f -p "$port" -h public
END
mkdir public
echo '<h1>Shop</h1>' >public/index.html
commit 'Start the shop'

cat >test.sh <<'END'
set -e
sh settings.sh
grep -q '<h1>' public/index.html
echo ok
END
commit 'Test the settings and the front page'

echo '<p>Tea, 3.00</p>' >>public/index.html
commit 'Sell tea'

printf 'port=8080\ntimeout=45s\n' >shop.conf
commit 'Give slow customers more time'

echo '<p>Coffee, 4.00</p>' >>public/index.html
commit 'Sell coffee'

echo 'Run it with: sh serve.sh' >>README.md
commit 'Say how to run the shop'

echo '<p>Open every day.</p>' >public/hours.html
commit 'Publish the opening hours'

#!/usr/bin/env bash
# Fills a folder with race.py's inputs (about 6 GB) and its peers: prepare.sh DATA_FOLDER
# Real text comes from two Debian packages: the Linux sources and the GCIDE dictionary.
set -euo pipefail
export LC_ALL=C
mkdir -p "${1:?usage: prepare.sh DATA_FOLDER}" && cd "$1"
[ -e ready ] && exit
python3 -m venv venv
venv/bin/pip -q install chdb duckdb polars
# With package lists of its own, apt needs no root and leaves the system's alone.
mkdir -p apt/lists/partial apt/cache/archives/partial
# The system's hooks, which may write anywhere, are dropped too.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success > apt/conf
apt=(apt-get -qq -c apt/conf -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt/cache")
"${apt[@]}" update
"${apt[@]}" download "${CODE_PACKAGE:-linux-source-6.1}" "${PROSE_PACKAGE:-dict-gcide}"
for deb in *.deb; do dpkg-deb -x "$deb" unpacked; done
mkdir -p tiny code prose gzip files rows pairs sample
tar -xf "$(find unpacked/usr/src -name '*.tar.*' -size +10M)" -C unpacked
# Control bytes and broken UTF-8 go, as the SQL peers refuse or misread them.
clean() { iconv -c -f utf8 -t utf8 | tr -d '\000-\010\013\015-\037' || true; }
find unpacked -type f \( -name '*.c' -o -name '*.h' -o -name '*.rst' \) -print0 | sort -z | xargs -0 cat | clean > all.txt
head -c 1000000000 all.txt | head -n -1 > code/text
zcat unpacked/usr/share/dictd/*.dz | clean > book.txt
for _ in $(seq $((1000000000 / $(stat -c %s book.txt)))); do cat book.txt; done > prose/text
head -c 400000000 code/text | head -n -1 > all.txt
split -d -n l/8 --filter 'gzip > $FILE.gz' all.txt gzip/
split -d -a 5 -n l/40000 all.txt files/
head -c 100000000 prose/text | head -n -1 > sample/text
printf 'hello world\nhello again\n' > tiny/text
python3 - <<'PY'
import base64, random
random.seed(1)
with open("rows/data", "wb") as rows:  # 100-byte rows with a 10-byte key, as the sort benchmark has them
    for _ in range(1000):
        text = base64.b64encode(random.randbytes(742_500))
        rows.write(b"".join(text[i:i + 99] + b"\n" for i in range(0, 990_000, 99)))
PY
awk 'NF > 1 { key = $1 "/" $2 "/" NR; gsub(/\t/, " "); print key "\t" $0 }' all.txt > pairs/text
rm -r apt unpacked ./*.deb all.txt book.txt
touch ready

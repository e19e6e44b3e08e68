#!/usr/bin/env bash
# Prints the classpath of real Hadoop, which Maven fetches on first use: classpath.sh [local|cluster]
# HADOOP_VERSIONS overrides properties of pom.xml, as in "-Dstreaming.version=3.5.0 -Dexamples.version=3.5.0".
set -euo pipefail
profile=${1:-local}
case $profile in
  local | cluster) ;;
  *) echo "usage: classpath.sh [local|cluster]" >&2 && exit 2 ;;
esac
here=$(cd "$(dirname "$0")" && pwd)
cache=$here/../../target/hadoop
read -ra versions <<< "${HADOOP_VERSIONS:-}"
jars=$cache/$profile-$({ cat "$here/pom.xml" && echo "${HADOOP_VERSIONS:-}"; } | cksum | cut -d ' ' -f 1).classpath
if [ ! -s "$jars" ]; then
  mkdir -p "$cache"
  mvn -B -q -f "$here/pom.xml" -P "$profile" ${versions[@]+"${versions[@]}"} \
    dependency:build-classpath -Dmdep.outputFile="$jars.$$" >&2
  mv "$jars.$$" "$jars"
fi
echo "$here/conf:$(cat "$jars")"

#!/usr/bin/env bash
# Runs a command beside a real HDFS and YARN, in a network that has only loopback: with_cluster.sh COMMAND...
# The command finds `hadoop`, `hdfs` and `mapred` on PATH, and HADOOP_CONF_DIR and HADOOP_HOME set.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
: "${1:?usage: with_cluster.sh COMMAND...}"
classpath=$("$here/classpath.sh" cluster) # while Maven still has a network
if [ "$1" != --inside ]; then
  # Its own process namespace too, so that no container outlives the command.
  exec unshare --map-root-user --net --pid --mount-proc --kill-child "$here/with_cluster.sh" --inside "$@"
fi
shift
PATH=$PATH:/usr/sbin:/sbin ip link set lo up
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
export JAVA_HOME HADOOP_HOME=$here HADOOP_CONF_DIR=$folder/conf PATH=$here/bin:$PATH

coproc cluster {
  cd "$folder"
  exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx2g --add-opens java.base/java.lang=ALL-UNNAMED \
    -cp "$classpath" "$here/MiniCluster.java" "$folder" 2> log
}
server=$! requests=${cluster[1]}
if ! grep -qx ready <&"${cluster[0]}"; then
  tail -n 40 "$folder/log" >&2
  exit 1
fi
status=0
"$@" || status=$?
exec {requests}>&-
wait "$server" || true
exit "$status"

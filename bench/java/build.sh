#!/usr/bin/env bash
# Builds the race's jar, and the class that tunes Hadoop, in a folder: build.sh FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${1:?usage: build.sh FOLDER}
classpath=${HADOOP_CLASSPATH:-$("$here/../../tests/hadoop/classpath.sh")}
# Some of Hadoop's jars name files that do not exist, which the `path` check would report.
compile=(javac "-Xlint:all,-path" -Werror -proc:none -cp "$classpath")
"${compile[@]}" -d "$build/tuning" "$here/QuickFiles.java"
"${compile[@]}" -d "$build/jobs" "$here"/jobs/*.java
jar cf "$build/jobs.jar" -C "$build/jobs" .

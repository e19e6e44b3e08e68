#!/usr/bin/env bash
# Builds the jars of the Java cases into an empty folder: build_java.sh jobs|libraries CLASSPATH FOLDER
# "jobs" makes jobs.jar, extra.jar and lists.zip. "libraries" makes libraries.jar and h2.jar, with Maven's help.
set -euo pipefail
classpath=$2
folder=$(cd "$3" && pwd)
sources=$(cd "$(dirname "$0")/../../testdata/java" && pwd)
tools=${JAVA_HOME:+$JAVA_HOME/bin/}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Compiles the sources in the folder $1 into the jar $2, along with whatever lies in ./$1/lib.
build() {
  "${tools}javac" -J-XX:TieredStopAtLevel=1 -proc:none -encoding UTF-8 -Xlint:all,-path,-classfile -Werror \
    -cp "$classpath:$1/lib/*" -sourcepath "$sources/src" -d "$1" "$sources/$1"/*.java
  "${tools}jar" --create --file "$2" -C "$1" .
}

fetch() {
  mvn -B -q dependency:copy -Dartifact="$1" -DoutputDirectory="$2" -Dmdep.stripVersion >&2
}

case $1 in
  jobs)
    mkdir -p src/lib lists
    build bundled src/lib/bundled.jar
    build src "$folder/jobs.jar"
    build extra "$folder/extra.jar"
    printf 'river\nmill\n' > lists/places.txt
    "${tools}jar" --create --no-manifest --file "$folder/lists.zip" -C lists .
    ;;
  libraries)
    fetch org.apache.avro:avro-mapred:1.11.5 "$scratch/libraries/lib"
    fetch org.apache.parquet:parquet-hadoop-bundle:1.15.2 "$scratch/libraries/lib"
    fetch commons-lang:commons-lang:2.6 "$scratch/libraries/lib"
    # Hadoop does not look for a JDBC driver under a jar's lib/.
    fetch com.h2database:h2:2.3.232 "$folder"
    build libraries "$folder/libraries.jar"
    ;;
  *) echo "usage: build_java.sh jobs|libraries CLASSPATH FOLDER" >&2 && exit 2 ;;
esac

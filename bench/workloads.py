"""What race.py times: for each workload, the command of every contestant."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
JAVA_BUILD = "java-build"
BUILD_JAVA = f"bash {HERE}/java/build.sh {JAVA_BUILD}"
JVM_FLAGS = (
    "-Xmx8g -XX:+UseParallelGC -XX:Tier4InvocationThreshold=100000 -XX:Tier4MinInvocationThreshold=30000 "
    "-XX:Tier4CompileThreshold=200000 -XX:Tier4BackEdgeThreshold=200000"
)
JVM = f'java {JVM_FLAGS} -cp "$HADOOP_CLASSPATH:{JAVA_BUILD}/tuning:{JAVA_BUILD}/jobs.jar"'
HADOOP = f"{JVM} org.apache.hadoop."
ENGINES = ("clickhouse", "duckdb", "polars")
SORT = f"sort --parallel={CORES} -S 8G"
MAPPER, REDUCER = f"venv/bin/python3 {HERE}/words_map.py", f"venv/bin/python3 {HERE}/words_reduce.py"
BY_KEY_FIELDS = (
    "-D stream.num.map.output.key.fields=2 -D 'mapreduce.partition.keycomparator.options=-k2,2nr -k1,1' "
    "-D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
)
LIB = "org.apache.hadoop.mapreduce.lib"
TEXTS = "-outKey org.apache.hadoop.io.Text -outValue org.apache.hadoop.io.Text"
FROM_LINES = f"{TEXTS} -inFormat {LIB}.input.KeyValueTextInputFormat"


@dataclass(frozen=True)
class Workload:
    folder: str
    commands: dict[str, str]
    answer: str = "cat out/part*"  # untimed: prints the output in a form that all contestants share


def tuned(folder: str) -> str:
    """Hadoop's settings. It gets a sort buffer that suits the input, and hardly sleeps between polls."""
    sort_megabytes = {"tiny": 1, "few": 1, "graph": 8}.get(folder, 1024)
    return (
        f"-D mapreduce.local.map.tasks.maximum={CORES} -D mapreduce.local.reduce.tasks.maximum={CORES} "
        f"-D mapreduce.task.io.sort.mb={sort_megabytes} -D mapreduce.task.io.sort.factor=100 "
        "-D mapreduce.client.completion.pollinterval=10 -D mapreduce.client.progressmonitor.pollinterval=10 "
        "-D fs.local.block.size=134217728 -D fs.file.impl=QuickFiles -D io.file.buffer.size=65536"
    )


def from_sql(rows: int, line: str, file: str = "new/text") -> str:
    query = f"copy (select {line} from range({rows}) t(n)) to '{file}' (header false, quote '', delimiter ',')"
    return f'venv/bin/python -c "import duckdb, sys; duckdb.sql(sys.argv[1])" "{query}"'


RESULT = "(hash(n, 1) % 1000000000 / 7001)"


def two_outputs(second_value: str) -> str:
    """Makes new/a and new/b, which have about 1 GB each: the same keys in different orders, each with a decimal."""
    commands = []
    for name, value, order in (("a", RESULT, 2), ("b", second_value, 3)):
        line = f"'user' || hex(hash(n)) || chr(9) || ({value})"
        query = (
            f"copy (select {line} from range(25000000) t(n) order by hash(hash(n) // {order})) "
            f"to 'new/{name}' (header false, quote '', delimiter ',')"
        )
        commands.append(f'venv/bin/python -c "import duckdb, sys; duckdb.sql(sys.argv[1])" "{query}"')
    return "; ".join(commands)


# Inputs that are made on first use, in the folder `new`, from those of prepare.sh.
DERIVED = {
    "scores": r"""awk -F '\t' '{ print $1 "\t" length($2) * 7919 % 10007 "\t" $2 }' pairs/text > new/text""",
    "bzip2": "bzip2 < sample/text > new/text.bz2",
    "onegzip": "cat gzip/* | gzip -d | gzip > new/text.gz",
    "zstd": "cat gzip/* | gzip -d | zstd -q > new/text.zst",
    "sequence": f"head -c 1G code/text | cat -n | tr -d ' ' > lines; $MR run sort {FROM_LINES} -r 0 lines new/all; "
    "mv new/all/part* new; rm -r lines new/all",
    "numbers": from_sql(56_000_000, "(hash(n) % 10000000) || ' ' || (hash(n, 1) % 1000000000)"),
    "numbers-10m": from_sql(10_000_000, "(hash(n) % 1000000) || chr(9) || (hash(n, 1) % 1000000000)"),
    "shop": "mkdir new/orders new/customers; "
    + from_sql(48_000_000, "n, hash(n) % 1000000, hash(n, 1) % 100000", "new/orders/text")
    + "; "
    + from_sql(1_000_000, "n, 'Customer ' || hex(hash(n) >> 40), 'Land ' || (hash(n) % 200)", "new/customers/text"),
    "urls": from_sql(
        8_000_000,
        "'https://www.example.org/catalog/products/' || (hash(n) % 200) || '/item?id=' || (hash(n, 1) % 5000)",
    ),
    "stamps": from_sql(
        10_000_000,
        "strftime(make_timestamp((1798761600000000 + hash(n) % 86400000000)::bigint), '%Y-%m-%dT%H:%M:%S.%f')"
        " || '/' || n || chr(9) || 'GET /index.html 200'",
    ),
    "unicode": "python3 -c \"import sys; sys.stdout.buffer.write(open('sample/text', encoding='utf8').read()"
    '.translate({c: c + 975 for c in range(97, 123)}).encode() * 3)" > new/text',
    "distinct": from_sql(25_000_000, "hex(hash(n) >> 16)"),
    "onekey": from_sql(10_000_000, "repeat('word ', 10)"),
    "sorted": f"{SORT} rows/* > new/data",
    "reversed": f"{SORT} -r rows/* > new/data",
    "large": from_sql(600, "hex(hash(n)) || chr(9) || repeat(md5(n::text), 32768)"),
    "many": "split -d -a 6 -n l/100000 sample/text new/",
    "few": "split -d -a 4 -n l/2000 sample/text new/",
    "diff-same": two_outputs(RESULT),
    "diff-few": two_outputs(f"{RESULT} + (n % 1000000 = 7)::int"),
    "diff-decimals": two_outputs(f"{RESULT} * (1 + 4e-16)"),
    "diff-all": two_outputs(f"{RESULT} + 1"),
    "visits": f"python3 {HERE}/java/inputs.py visits > new/text",
    "graph": f"python3 {HERE}/java/inputs.py graph > new/text",
}


def engines(job: str, source: str) -> dict[str, str]:
    return {name: f"venv/bin/python {HERE}/engines.py {name} {job} '{source}' out/part" for name in ENGINES}


def wordcount(folder: str, pattern: str = "*", options: str = "", hadoop: bool = False) -> Workload:
    commands = {"mr": f"$MR run {options} wordcount {folder} out", **engines("wordcount", f"{folder}/{pattern}")}
    return Workload(
        folder, commands | ({"hadoop": f"{HADOOP}examples.WordCount {tuned(folder)} {folder} out"} if hadoop else {})
    )


def sort(folder: str, job: str) -> Workload:
    commands = {"mr": f"$MR run {job} {folder} out", "shell": f"{SORT} {folder}/* > out/part"}
    return Workload(folder, commands | engines("sort", f"{folder}/*"))


def streaming(folder: str, mapper: str, reducer: str, pipeline: str | None, settings: str = "") -> Workload:
    job = f"{settings} -input {folder} -output out -mapper '{mapper}' -reducer '{reducer}'"
    commands = {"mr": f"$MR run streaming {job}", "hadoop": f"{HADOOP}streaming.HadoopStreaming {tuned(folder)} {job}"}
    return Workload(folder, commands | ({"shell": f"{pipeline} > out/part"} if pipeline else {}))


def grep(pattern: str) -> Workload:
    pipeline = f"rg -o '{pattern}' code/text | {SORT} | uniq -c | {SORT} -rn > out/part"
    commands = {"mr": f"$MR run grep code out '{pattern}'", "shell": pipeline}
    return Workload("code", commands, "awk '{ print $1, $2 }' out/part* | sort")


def beside_decoder(folder: str, decoder: str) -> Workload:
    """The peer only decodes, so there is no answer to compare."""
    return Workload(
        folder, {"mr": f"$MR run wordcount {folder} out", "shell": f"{decoder} {folder}/* > /dev/null"}, ":"
    )


def example(job: str, java_class: str, folder: str, arguments: str = "") -> Workload:
    arguments = arguments or folder
    commands = {
        "mr": f"$MR run {job} {arguments} out",
        "hadoop": f"{HADOOP}examples.{java_class} {tuned(folder)} {arguments} out",
    }
    return Workload(folder, commands, "$MR cat out")


def on_tables(job: str, folder: str, our_command: str, answer: str = "cat out/part*") -> Workload:
    commands = {name: f"venv/bin/python {HERE}/tables.py {name} {job} {folder} out/part" for name in ENGINES}
    return Workload(folder, {"mr": our_command} | commands, answer)


def java(job: str, folder: str) -> Workload:
    """The same jar on both sides."""
    commands = {
        # mr would add HADOOP_CLASSPATH to the job's classpath, but here it only names the peer.
        "mr": f"env -u HADOOP_CLASSPATH $MR run {JAVA_BUILD}/jobs.jar {job} {folder} out",
        "hadoop": f"{JVM} {job} {tuned(folder)} {folder} out",
    }
    return Workload(folder, commands)


def diff(folder: str, our_code: int, cmp_code: int, options: str = "") -> Workload:
    """Each side must end with its expected exit code. `cmp` knows no tolerance, so the two may differ."""
    ending = f"; [ $? = {cmp_code} ]"
    at_once = f"sort --parallel={max(CORES // 2, 1)} -S 4G"
    commands = {
        "mr": f"$MR diff {options} {folder}/a {folder}/b; [ $? = {our_code} ]",
        "shell": f"cmp <({at_once} {folder}/a) <({at_once} {folder}/b){ending}",
        "shell-turns": f"{SORT} {folder}/a > out/a; {SORT} {folder}/b | cmp out/a -{ending}",
    }
    return Workload(folder, commands, ":")


SORT_LINES = f"sort {FROM_LINES} -outFormat {LIB}.output.TextOutputFormat"
# The contestants print a mean with different numbers of digits.
ROUNDED = r"""awk -F '\t' '{ printf "%s %.6f\n", $1, $2 }' out/part*"""
TERASORT = sort("rows", "terasort")
WORKLOADS = {
    "tiny": wordcount("tiny", hadoop=True),
    "wordcount-code": wordcount("code", hadoop=True),
    "wordcount-prose": wordcount("prose", hadoop=True),
    "wordcount-gzip": wordcount("gzip", "*.gz", hadoop=True),
    "wordcount-files": wordcount("files"),
    "terasort": replace(
        TERASORT,
        commands=TERASORT.commands | {"hadoop": f"{HADOOP}examples.terasort.TeraSort {tuned('rows')} rows out"},
    ),
    "terasort-128m": Workload(
        "rows",
        {
            "mr": "$MR run --memory 128M terasort rows out",
            "shell": f"sort --parallel={CORES} -S 128M rows/* > out/part",
        },
    ),
    "streaming-cat": streaming("pairs", "cat", "cat", f"cat pairs/* | {SORT} | cat"),
    "streaming-python": streaming("sample", MAPPER, REDUCER, f"cat sample/* | {MAPPER} | {SORT} | {REDUCER}"),
    "streaming-files": streaming("few", MAPPER, REDUCER, f"cat few/* | {MAPPER} | {SORT} | {REDUCER}"),
    "streaming-keyfields": streaming(
        "scores", "cat", "cat", f"cat scores/* | {SORT} -t $'\\t' -k2,2nr -k1,1 | cat", BY_KEY_FIELDS
    ),
    "streaming-tiny": streaming("tiny", "cat", "cat", None),
    "grep-frequent": grep("[A-Z]{4,}"),
    "grep-rare": grep("Torvald[a-z]+"),
    "wordcount-bzip2": beside_decoder("bzip2", "bzip2 -dc"),
    "wordcount-onegzip": beside_decoder("onegzip", "gzip -dc"),
    "wordcount-zstd": beside_decoder("zstd", "zstd -dc"),
    "multifilewc": example("multifilewc", "MultiFileWordCount", "prose"),
    "wordmean": example("wordmean", "WordMean", "prose"),
    "wordmedian": example("wordmedian", "WordMedian", "prose"),
    "wordstandarddeviation": example("wordstandarddeviation", "WordStandardDeviation", "prose"),
    "secondarysort": example("secondarysort", "SecondarySort", "numbers"),
    # The peers are spared the lines between the groups.
    "secondarysort-10m": on_tables(
        "pairs", "numbers-10m", "$MR run secondarysort numbers-10m out", "grep -hv '^--' out/part*"
    ),
    "library-join": on_tables("join", "shop", "$ORDERS run join shop/orders shop/customers out"),
    "library-mean": on_tables("spending", "shop", "$ORDERS run spending shop/orders out", ROUNDED),
    "library-chain": on_tables("means", "shop", "$ORDERS run means shop/orders shop/customers out", ROUNDED),
    "sort-sequence": example("sort", "Sort", "sequence", f"-r 1 {TEXTS} sequence"),
    "teragen": example("teragen", "terasort.TeraGen", "tiny", "10m"),
    "teravalidate": example("teravalidate", "terasort.TeraValidate", "sorted"),
    "wordcount-urls": wordcount("urls"),
    "wordcount-unicode": wordcount("unicode"),
    "wordcount-distinct": wordcount("distinct"),
    "wordcount-onekey": wordcount("onekey"),
    "wordcount-many": wordcount("many"),
    "wordcount-128m": wordcount("code", options="--memory 128M"),
    "words-map-only": Workload(
        "sample",
        {"mr": "$MR run --reducers 0 wordcount sample out", **engines("words", "sample/*")},
        f"cat out/part* | {SORT}",
    ),
    "sort-stamps": sort("stamps", SORT_LINES),
    "sort-large": sort("large", SORT_LINES),
    "terasort-sorted": sort("sorted", "terasort"),
    "terasort-reversed": sort("reversed", "terasort"),
    "terasort-1000": sort("rows", "--reducers 1000 terasort"),
    "diff-same": diff("diff-same", our_code=0, cmp_code=0),
    "diff-few": diff("diff-few", our_code=1, cmp_code=1),
    "diff-decimals": diff("diff-decimals", our_code=0, cmp_code=1),
    "diff-all": diff("diff-all", our_code=1, cmp_code=1),
    "diff-128m": diff("diff-few", our_code=1, cmp_code=1, options="--memory 128M"),
    "java-tiny": java("CountWords", "tiny"),
    "java-rounds": java("RankPages", "graph"),
    "java-files": java("CountWords", "few"),
    "java-prose": java("CountWords", "prose"),
    "java-code": java("CountWords", "code"),
    "java-sort": java("SortLines", "pairs"),
    "java-bigrams": java("CountBigrams", "sample"),
    "java-sessions": java("CountSessions", "visits"),
}

"""Word count and sort in the SQL and dataframe peers: engines.py ENGINE wordcount|sort GLOB OUTPUT."""

import sys

engine, job, source, output = sys.argv[1:]

if engine == "clickhouse":
    import chdb

    lines = f"file('{source}', LineAsString)"
    query = (
        f"select line from {lines} order by line"
        if job == "sort"
        else f"select arrayJoin(splitByWhitespace(line)) w, count() from {lines} group by w order by w"
    )
    chdb.query(f"insert into function file('{output}', TSVRaw) {query}")
elif engine == "duckdb":
    import duckdb

    lines = (
        f"read_csv('{source}', columns={{'line': 'varchar'}}, delim=chr(1), quote='', escape='', "
        "header=false, auto_detect=false)"
    )
    words = f"select unnest(string_split(replace(replace(line, chr(9), ' '), chr(12), ' '), ' ')) w from {lines}"
    query = (
        f"select line from {lines} order by line"
        if job == "sort"
        else f"select w, count(*) from ({words}) where w <> '' group by w order by w"
    )
    duckdb.sql(f"copy ({query}) to '{output}' (format csv, delimiter '\t', header false, quote '', escape '')")
else:
    import polars as pl

    lines = pl.scan_csv(source, has_header=False, separator="\x01", quote_char=None, schema={"w": pl.String})
    if job == "wordcount":
        spaced = pl.col("w").str.replace_many(["\t", "\f"], [" ", " "])
        lines = lines.select(spaced.str.split(" ")).explode("w").filter(pl.col("w") != "").group_by("w").len()
    lines.sort("w").sink_csv(output, separator="\t", include_header=False, quote_style="never")

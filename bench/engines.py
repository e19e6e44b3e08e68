"""Word count and sort in the SQL and dataframe peers: engines.py ENGINE wordcount|words|sort GLOB OUTPUT."""

import sys

engine, job, source, output = sys.argv[1:]

if engine == "clickhouse":
    import chdb

    lines = f"file('{source}', LineAsString)"
    query = {
        "sort": f"select line from {lines} order by line",
        "words": f"select arrayJoin(splitByWhitespace(line)), 1 from {lines}",
        "wordcount": f"select arrayJoin(splitByWhitespace(line)) w, count() from {lines} group by w order by w",
    }[job]
    chdb.query(f"insert into function file('{output}', TSVRaw) {query}")
elif engine == "duckdb":
    import duckdb

    lines = (
        f"read_csv('{source}', columns={{'line': 'varchar'}}, delim=chr(1), quote='', escape='', "
        "header=false, auto_detect=false)"
    )
    words = f"select unnest(string_split(replace(replace(line, chr(9), ' '), chr(12), ' '), ' ')) w from {lines}"
    query = {
        "sort": f"select line from {lines} order by line",
        "words": f"select w, 1 from ({words}) where w <> ''",
        "wordcount": f"select w, count(*) from ({words}) where w <> '' group by w order by w",
    }[job]
    duckdb.sql(f"copy ({query}) to '{output}' (format csv, delimiter '\t', header false, quote '', escape '')")
else:
    import polars as pl

    lines = pl.scan_csv(source, has_header=False, separator="\x01", quote_char=None, schema={"w": pl.String})
    if job != "sort":
        spaced = pl.col("w").str.replace_many(["\t", "\f"], [" ", " "])
        lines = lines.select(spaced.str.split(" ")).explode("w").filter(pl.col("w") != "")
    if job == "words":
        lines = lines.with_columns(one=1)
    else:
        lines = (lines.group_by("w").len() if job == "wordcount" else lines).sort("w")
    lines.sink_csv(output, separator="\t", include_header=False, quote_style="never")

"""Jobs on tables in the SQL and dataframe peers: tables.py ENGINE pairs|join|spending|means FOLDER OUTPUT."""

import sys

engine, job, folder, output = sys.argv[1:]

# Each table's file, its separator, and its columns with their SQL types.
TABLES = {
    "pairs": ("text", "\t", {"first": "integer", "second": "integer"}),
    "orders": ("orders/text", ",", {"id": "bigint", "customer": "bigint", "cents": "bigint"}),
    "customers": ("customers/text", ",", {"customer": "bigint", "name": "varchar", "country": "varchar"}),
}
QUERIES = {
    "pairs": "select first, second from {pairs} order by first, second",
    "join": "select id, name, country, cents from {orders} o join {customers} c using (customer) order by customer, id",
    "spending": "select customer, avg(cents) from {orders} group by customer order by customer",
    "means": "select country, avg(cents) from {orders} o join {customers} c using (customer) group by 1 order by 1",
}


def in_clickhouse() -> None:
    import chdb

    sources = {}
    for name, (file, separator, columns) in TABLES.items():
        structure = ", ".join(f"{column} {kind}" for column, kind in columns.items())
        layout = "CSV" if separator == "," else "TSV"
        sources[name] = f"file('{folder}/{file}', {layout}, '{structure}')"
    query = QUERIES[job].format(**sources)
    chdb.query(f"insert into function file('{output}', TSVRaw) {query}")


def in_duckdb() -> None:
    import duckdb

    sources = {}
    for name, (file, separator, columns) in TABLES.items():
        options = f"columns={columns}, delim='{separator}', quote='', escape='', header=false, auto_detect=false"
        sources[name] = f"read_csv('{folder}/{file}', {options})"
    query = QUERIES[job].format(**sources)
    duckdb.sql("set enable_progress_bar = false")
    duckdb.sql(f"copy ({query}) to '{output}' (format csv, delimiter '\t', header false, quote '', escape '')")


def in_polars() -> None:
    import polars as pl

    kinds = {"integer": pl.Int32, "bigint": pl.Int64, "varchar": pl.String}
    frames = {}
    for name, (file, separator, columns) in TABLES.items():
        schema = {column: kinds[kind] for column, kind in columns.items()}
        frames[name] = pl.scan_csv(
            f"{folder}/{file}", has_header=False, separator=separator, quote_char=None, schema=schema
        )
    sales = frames["orders"].join(frames["customers"], on="customer")
    answer = {
        "pairs": frames["pairs"].sort("first", "second"),
        "join": sales.sort("customer", "id").select("id", "name", "country", "cents"),
        "spending": frames["orders"].group_by("customer").agg(pl.mean("cents")).sort("customer"),
        "means": sales.group_by("country").agg(pl.mean("cents")).sort("country"),
    }[job]
    answer.sink_csv(output, separator="\t", include_header=False, quote_style="never")


{"clickhouse": in_clickhouse, "duckdb": in_duckdb, "polars": in_polars}[engine]()

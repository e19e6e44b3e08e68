"""Random jobs for Hadoop's example programs. Input is a glob, as Hadoop sorts a glob's matches but not a folder."""

import struct

from random_data import Job, alphabet, lines, reducers, regex, splitting, text_files, word

IO = "org.apache.hadoop.io."
LIB = "org.apache.hadoop.mapreduce.lib."
REDUCES = "mapreduce.job.reduces"


def over_text(rng, name, rows, least_reducers=1, compressed=True):
    files = text_files(rng, rows, compressed)
    return Job(name, ["in/*", "out"], files, splitting(rng, files, True) | {REDUCES: reducers(rng, least_reducers)})


def wordcount(rng):
    job = over_text(rng, "wordcount", lines(rng), least_reducers=0)
    if rng.random() < 0.15:
        job.settings["textinputformat.record.delimiter"] = rng.choice(";ax")
    if rng.random() < 0.15:
        job.settings["mapreduce.output.textoutputformat.separator"] = rng.choice([",", " => ", "é"])
    return job


def multifilewc(rng):
    return over_text(rng, "multifilewc", lines(rng), compressed=False)  # Hadoop would count compressed bytes


def wordmean(rng):
    return over_text(rng, "wordmean", lines(rng))


def wordstandarddeviation(rng):
    return over_text(rng, "wordstandarddeviation", lines(rng))


def wordmedian(rng):
    return Job("wordmedian", ["in/*", "out"], text_files(rng, lines(rng)))  # Hadoop's drops all settings


def grep(rng):
    job = over_text(rng, "grep", lines(rng))
    pattern, group = regex(rng)
    job.args += [pattern, str(group)] if group else [pattern]
    job.compare = "any-value-order"
    return job


def secondarysort(rng):
    def number():
        value = rng.choice([rng.randint(-3, 3), rng.randint(-300, 300), rng.randint(1 - 2**31, 2**31 - 1)])
        return rng.choice([b"%d", b"%d", b"%+d", b"%04d"]) % value

    rows = [
        rng.choice([b" ", b"\t", b" \x0c"]).join(number() for _ in range(rng.choice([0, 1, 2, 2, 2, 2, 3])))
        for _ in range(rng.choice([3, 30, 100]))
    ]
    if rng.random() < 0.08:
        rows.append(rng.choice([b"1 x", b"2147483648 1", b"1.0 2"]))
    return over_text(rng, "secondarysort", rows)


def short_text(data):
    assert len(data) < 128
    return bytes([len(data)]) + data


def writable(rng, kind, pieces):
    if kind == "Text":
        return short_text(word(rng, pieces))
    if kind == "BytesWritable":
        data = rng.randbytes(rng.randint(0, 3))
        return struct.pack(">i", len(data)) + data
    size = {"IntWritable": 4, "LongWritable": 8}[kind]
    return rng.choice([rng.randbytes(size), rng.randint(-5, 5).to_bytes(size, signed=True)])


def sequence_file(rng, key, value):
    sync, pieces = rng.randbytes(16), alphabet(rng)
    data = b"SEQ\x06" + short_text((IO + key).encode()) + short_text((IO + value).encode()) + bytes(6) + sync
    for _ in range(rng.choice([0, 5, 60])):
        if rng.random() < 0.1:
            data += b"\xff" * 4 + sync
        k, v = writable(rng, key, pieces), writable(rng, value, pieces)
        data += struct.pack(">ii", len(k) + len(v), len(k)) + k + v
    return data


def sort(rng):
    source = rng.choice(["KeyValueText", "Text", "SequenceFile"])
    if source == "SequenceFile":
        key, value = rng.choices(["Text", "BytesWritable", "IntWritable", "LongWritable"], k=2)
        files = {f"in/f{n}": sequence_file(rng, key, value) for n in range(rng.randint(1, 3))}
    else:
        key, value = "LongWritable" if source == "Text" else "Text", "Text"
        files = text_files(rng, lines(rng))
    args = ["-r", str(reducers(rng, 0)), "-outKey", IO + key, "-outValue", IO + value]
    args += ["-inFormat", f"{LIB}input.{source}InputFormat", "-outFormat", f"{LIB}output.TextOutputFormat"]
    return Job("sort", [*args, "in/*", "out"], files, splitting(rng, files, True), "any-value-order")


def teragen(rng):
    return Job("teragen", [rng.choice([str(rng.randint(0, 9)), str(rng.randint(10, 900)), "1k"]), "out"])


def tera_rows(rng):
    """Equal keys have equal values, so that their order cannot show."""
    shared = rng.randbytes(rng.choice([0, 0, 2, 8, 9]))
    letters = rng.choice([range(256), range(256), b"\x00\x7f\x80\xff"])
    keys = [shared + bytes(rng.choices(letters, k=10 - len(shared))) for _ in range(rng.choice([3, 40, 200]))]
    values = {key: rng.randbytes(90) for key in keys}
    return [key + values[key] for key in rng.choices(keys, k=len(keys))]


def row_files(rng, rows, stem):
    cuts = sorted(rng.randint(0, len(rows)) for _ in range(rng.randint(0, 3)))
    spans = zip([0, *cuts], [*cuts, len(rows)], strict=True)
    return {f"in/{stem}{n:05}": b"".join(rows[start:end]) for n, (start, end) in enumerate(spans)}


def terasort(rng):
    files = row_files(rng, tera_rows(rng), "part-m-")
    settings = splitting(rng, files, True) | {REDUCES: reducers(rng)}
    tuning = {"simplepartitioner": "true", "partitions.sample": rng.randint(8, 60), "num.partitions": rng.randint(1, 4)}
    settings |= {f"mapreduce.terasort.{name}": value for name, value in tuning.items() if rng.random() < 0.25}
    return Job("terasort", ["in/*", "out"], files, settings)


def teravalidate(rng):
    rows = sorted(tera_rows(rng))
    for _ in range(rng.choice([0, 0, 1, 3])):
        i, j = rng.randrange(len(rows)), rng.randrange(len(rows))
        rows[i], rows[j] = rows[j], rows[i]
    return Job("teravalidate", ["in/*", "out"], row_files(rng, rows, "part-r-"), compare="any-value-order")


MAKERS = [
    wordcount,
    grep,
    terasort,
    sort,
    teragen,
    teravalidate,
    secondarysort,
    multifilewc,
    wordmean,
    wordmedian,
    wordstandarddeviation,
]

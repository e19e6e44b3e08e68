"""Random streaming jobs, built so that the order of equal keys cannot show, or shows only within a first field."""

from random_data import Job, alphabet, lines, reducers, regex, split_size, splitting, text_files, word

IO = "org.apache.hadoop.io."
LIB = "org.apache.hadoop.mapred.lib."
SEPARATORS = ["\t", "\t", ",", ".", " ", "|", "::", "ab", "é"]
KEY_SEPARATOR = "mapreduce.map.output.key.field.separator"
ANY_ORDER = "any-value-order"


def streaming(rng, files, args, settings, reduces, compare=None):
    # A glob, as Hadoop sorts a glob's matches but not a folder.
    args = ["-input", "in/*", "-output", "out", "-numReduceTasks", str(reduces), *args]
    return Job("streaming", args, files, splitting(rng, files, False) | settings, compare if reduces else None)


def output_types(key, value):
    return {"mapreduce.job.output.key.class": IO + key, "mapreduce.job.output.value.class": IO + value}


def one_value_per_key(rows, separator, fields):
    first = {}
    return [first.setdefault(tuple(row.split(separator.encode())[:fields]), row) for row in rows]


def key_fields(separator, fields):
    return {"stream.map.output.field.separator": separator, "stream.num.map.output.key.fields": fields}


def commands(rng):
    mapper = rng.choice(["cat", "cat", "tr a-z A-Z", r"tr ' ' '\n'", r"tr x '\r'", r"tr -d '\n'", "cut -f 2-", "wc -l"])
    reducer = rng.choice(["cat", "cat", "cut -f 1", "sort", "wc -l", None])
    args = ["-mapper", mapper, *(["-reducer", reducer] if reducer else [])]
    args += ["-combiner", "cat"] if rng.random() < 0.2 else []
    args += ["-lazyOutput"] if rng.random() < 0.15 else []
    return streaming(rng, text_files(rng, lines(rng)), args, {}, reducers(rng, 0), ANY_ORDER)


def separators(rng):
    separator, other, fields = rng.choice(SEPARATORS), rng.choice(SEPARATORS), rng.randint(1, 4)
    gaps = [separator.encode()] * 3 + [other.encode()]
    optional = {
        "stream.reduce.input.field.separator": rng.choice([separator, other]),
        "stream.reduce.output.field.separator": rng.choice([separator, other]),
        "stream.num.reduce.output.key.fields": rng.randint(1, 3),
        "mapreduce.output.textoutputformat.separator": rng.choice(SEPARATORS),
    }
    settings = key_fields(separator, fields) | {k: v for k, v in optional.items() if rng.random() < 0.5}
    rows = [row.replace(b"\xef\xbb\xbf", b"") for row in lines(rng, gaps)]  # a dropped mark would merge keys
    files = text_files(rng, one_value_per_key(rows, separator, fields))
    return streaming(rng, files, ["-mapper", "cat", "-reducer", "cat"], settings, reducers(rng, 0))


def key_range(rng, fields, offset):
    first = rng.randint(1, fields)
    start = f"{first}.{rng.randint(1, offset)}" if rng.random() < 0.3 else str(first)
    last = rng.randint(first, fields)
    end = rng.choice(["", f",{first}", f",{last}", f",{last}.{rng.randint(offset, offset + 2)}"])
    return rng.choice(["-k", "-k", "-k "]) + start + end


def partitioner(rng):
    separator, fields = rng.choice(SEPARATORS), rng.randint(1, 4)
    settings = key_fields(separator, fields) | {KEY_SEPARATOR: separator}
    if (style := rng.random()) < 0.75:
        ranges = [key_range(rng, fields + 1, 3) for _ in range(rng.randint(1, 3))]
        settings["mapreduce.partition.keypartitioner.options"] = " ".join(ranges)
    elif style < 0.9:
        settings["num.key.fields.for.partition"] = rng.randint(1, fields)
    rows = [row.replace(b"\xef\xbb\xbf", b"") for row in lines(rng, [separator.encode()])]
    files = text_files(rng, one_value_per_key(rows, separator, fields))
    args = ["-mapper", "cat", "-reducer", "cat", "-partitioner", LIB + "KeyFieldBasedPartitioner"]
    return streaming(rng, files, args, settings, rng.randint(2, 7))


def decimal(rng):
    whole = rng.choice([rng.randint(0, 3), rng.randint(0, 120), rng.randint(0, 10**22)])
    fraction = rng.choice(["", "", "", ".0", ".5", ".50", ".25", ".05"])
    return (rng.choice(["", "", "-" if whole else ""]) + str(whole) + fraction).encode()


def comparator(rng):
    """Hadoop's comparator is a total order only if numbers are plain and no range is missing from two keys."""
    separator = rng.choice("\t,| ")
    numeric = [rng.random() < 0.5 for _ in range(rng.randint(1, 3))]
    pieces = [piece for piece in alphabet(rng) if piece not in (separator.encode(), b"\xef\xbb\xbf")]
    columns = [[decimal(rng) if n else word(rng, pieces) for _ in range(rng.choice([3, 12]))] for n in numeric]
    columns += [[b"end", b"last"], [b"v1", b"v2"]]  # the key's last field is long enough for every offset
    rows = [separator.encode().join(map(rng.choice, columns)) for _ in range(rng.choice([5, 30, 90]))]
    fields = len(numeric) + 1
    shared = rng.choice(["", "", "", "-r", "-n", "-nr"])
    as_bytes = ["r"] if "n" in shared else ["", "r"]  # a flag of its own shields a range from -n
    options = [shared] if shared else []
    for _ in range(rng.randint(1, 3)):
        column = rng.randint(1, len(numeric))
        if numeric[column - 1]:
            options.append(f"-k{column},{column}{rng.choice(['n', 'nr', ''])}")
        else:
            options.append(key_range(rng, fields, 2) + rng.choice(as_bytes))
    options.append("-k1" + rng.choice(as_bytes))  # different keys must not tie
    settings = key_fields(separator, fields) | {
        KEY_SEPARATOR: separator,
        "mapreduce.job.output.key.comparator.class": LIB + "KeyFieldBasedComparator",
        "mapreduce.partition.keycomparator.options": " ".join(options),
    }
    args = ["-mapper", "cat", "-reducer", "cat"]
    if rng.random() < 0.4:
        args += ["-partitioner", LIB + "KeyFieldBasedPartitioner"]
        settings["mapreduce.partition.keypartitioner.options"] = "-k1,1"
    return streaming(rng, text_files(rng, one_value_per_key(rows, separator, fields)), args, settings, reducers(rng))


def aggregate(rng):
    pieces = alphabet(rng)
    words = [word(rng, pieces) for _ in range(8)]

    def long():
        return b"%d" % rng.choice([rng.randint(-9, 9), rng.randint(-(10**15), 10**15)])

    def double():  # sums of these are exact, so their order cannot show
        return rng.choice([b"%.4f", b"%.12e", b" %.4f"]) % (rng.randint(-99, 99) * rng.choice([1 / 16, 1, 2**20]))

    values = {
        **dict.fromkeys([b"LongValueSum", b"LongValueMax", b"LongValueMin"], long),
        **dict.fromkeys([b"StringValueMax", b"StringValueMin", b"UniqValueCount"], lambda: rng.choice(words)),
        b"DoubleValueSum": double,
        b"ValueHistogram": lambda: rng.choice(words) + rng.choice([b"", b"\t%d" % rng.randint(1, 9)]),
    }
    kinds = rng.choices(rng.sample(list(values), rng.randint(1, 4)), k=rng.choice([3, 30, 100]))
    rows = [b"%s:%s\t%s" % (kind, rng.choice(words[:4]), values[kind]()) for kind in kinds]
    if rng.random() < 0.06:
        rows.append(rng.choice([b"LongValueSum:a\t1.5", b"Nothing:a\t1", b"no colon\t1"]))
    return streaming(rng, text_files(rng, rows), ["-mapper", "cat", "-reducer", "aggregate"], {}, reducers(rng))


def counting_classes(rng):
    settings = output_types("Text", "LongWritable")
    mapper = rng.choice(["TokenCountMapper", "RegexMapper"])
    if mapper == "RegexMapper":
        settings["mapreduce.mapper.regex"], settings["mapreduce.mapper.regexmapper..group"] = regex(rng)
    args = ["-mapper", LIB + mapper, "-reducer", LIB + "LongSumReducer"]
    args += ["-combiner", LIB + "LongSumReducer"] if rng.random() < 0.5 else []
    return streaming(rng, text_files(rng, lines(rng)), args, settings, reducers(rng, 0))


def field_list(rng):
    first = rng.randint(0, 3)
    return ",".join(rng.sample([str(first), str(rng.randint(0, 6)), f"{first}-{first + 2}"], rng.randint(1, 2)))


def reshaping_classes(rng):
    mapper = rng.choice(["IdentityMapper", "InverseMapper", "FieldSelectionMapReduce", "FieldSelectionMapReduce"])
    separator = rng.choice("\t,; ")
    settings = {}
    if mapper == "InverseMapper":
        settings = output_types("Text", "LongWritable")
    elif mapper == "FieldSelectionMapReduce":
        values = rng.choice([field_list(rng), f"{rng.randint(0, 3)}-", f"{field_list(rng)},2-"])
        settings = output_types("Text", "Text") | {
            "mapreduce.fieldsel.data.field.separator": separator,
            "mapreduce.fieldsel.map.output.key.value.fields.spec": f"{field_list(rng)}:{values}",
        }
    args = ["-mapper", LIB + mapper, "-reducer", rng.choice(["cat", LIB + "IdentityReducer"])]
    return streaming(
        rng, text_files(rng, lines(rng, [separator.encode()])), args, settings, reducers(rng, 0), ANY_ORDER
    )


def input_formats(rng):
    kind = rng.choice(["text", "pairs", "nline", "combine", "delimiter"])
    rows = lines(rng, [b" ", b"\t", b","])
    files, args, settings = text_files(rng, rows), [], {}
    if kind == "text":
        settings["stream.map.input.ignoreKey"] = "false"
        if rng.random() < 0.4:
            settings["mapreduce.input.linerecordreader.line.maxlength"] = rng.randint(8, 30)
            files = text_files(rng, rows, endings=[b"\n"])
    elif kind == "pairs":
        args = ["-inputformat", "KeyValueTextInputFormat"]
        settings["mapreduce.input.keyvaluelinerecordreader.key.value.separator"] = rng.choice("\t, a")
        settings["stream.map.input.field.separator"] = rng.choice(SEPARATORS)
    elif kind == "nline":
        args = ["-inputformat", LIB + "NLineInputFormat"]
        settings["mapreduce.input.lineinputformat.linespermap"] = max(2, len(rows) // rng.randint(1, 5))
        files = text_files(rng, rows, compressed=False)  # Hadoop would count lines in compressed bytes
    elif kind == "combine":
        args = ["-inputformat", LIB + "CombineTextInputFormat"]
        settings["mapreduce.input.fileinputformat.split.maxsize"] = rng.choice([0, split_size(rng, files)])
    else:
        settings["textinputformat.record.delimiter"] = rng.choice(",a ")  # Hadoop misses longer ones at borders
    return streaming(rng, files, [*args, "-mapper", "cat"], settings, rng.choice([0, 0, 1, 3]), ANY_ORDER)


MAKERS = [commands, separators, partitioner, comparator, aggregate, counting_classes, reshaping_classes, input_formats]

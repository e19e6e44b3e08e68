"""The pipeline as luigi tasks, on `words` in HDFS. The second goes wrong as CombinedMeans."""

import luigi
from luigi.contrib.hadoop import JobTask
from luigi.contrib.hdfs import HdfsTarget


class Words(luigi.ExternalTask):
    def output(self):
        return HdfsTarget("words")


class Counts(JobTask):
    n_reduce_tasks = 2

    def requires(self):
        return Words()

    def output(self):
        return HdfsTarget("counts")

    def mapper(self, line):
        for word in line.split():
            yield word, 1

    def reducer(self, word, counts):
        yield word, sum(counts)


class Means(JobTask):
    n_reduce_tasks = 1

    def requires(self):
        return Counts()

    def output(self):
        return HdfsTarget("means")

    def mapper(self, line):
        word, count = line.split()
        yield len(word), int(count)

    def reducer(self, length, counts):
        counts = list(counts)
        yield length, sum(counts) / len(counts)


class CombinedMeans(Means):
    combiner = Means.reducer

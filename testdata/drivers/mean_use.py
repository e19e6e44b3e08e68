"""The pipeline as an mrjob job. Its second step goes wrong with --combine."""

from mrjob.job import MRJob
from mrjob.step import MRStep


class MeanUse(MRJob):
    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--combine", action="store_true")

    def words(self, _, line):
        for word in line.split():
            yield word, 1

    def total(self, word, counts):
        yield word, sum(counts)

    def by_length(self, word, count):
        yield len(word), count

    def mean(self, length, counts):
        counts = list(counts)
        yield length, sum(counts) / len(counts)

    def steps(self):
        combiner = {"combiner": self.mean} if self.options.combine else {}
        return [
            MRStep(mapper=self.words, reducer=self.total),
            MRStep(mapper=self.by_length, reducer=self.mean, **combiner),
        ]


if __name__ == "__main__":
    MeanUse.run()

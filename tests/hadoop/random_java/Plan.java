import java.util.SplittableRandom;
import org.apache.hadoop.conf.Configuration;

/** What one seed decides. The driver and each task work it out for themselves. */
final class Plan {
  static final String SEED = "random.seed";

  /** The sort comparator. */
  enum Order { NATURAL, REVERSED, CASE_BLIND, RAW }

  /** The partitioner. */
  enum Spread { HASH, BY_GROUP, LAST_PART }

  /** The combiner. */
  enum Combine { NONE, GREATEST, EVEN_ONLY }

  /** The reducer. */
  enum Reduce { READS_ALL, READS_TWO, READS_NONE, IDENTITY }

  /** The output format. */
  enum Output { TEXT, GZIP_TEXT, LAZY_TEXT, SEQUENCE, BLOCK_SEQUENCE, MAP_FILE }

  final long seed;
  final boolean oldApi;
  final Kind key;
  final Kind value;
  final int distinctKeys;
  final Order order;
  final boolean grouped;
  final Spread spread;
  final Combine combine;
  final int reducers;
  final Reduce reduce;
  final Output output;
  final int files;
  final int maxLines;
  final int splitBytes;

  Plan(Configuration settings) {
    this(settings.getLong(SEED, 0));
  }

  Plan(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    this.seed = seed;
    oldApi = random.nextBoolean();
    key = pick(random, Kind.TEXT, Kind.PAIR, pick(random, Kind.values()), pick(random, Kind.values()));
    value = pick(random, Kind.values());
    distinctKeys = pick(random, 1, 10, 100, 100, 5000);
    order = pick(random, Order.NATURAL, pick(random, Order.values()), pick(random, Order.values()));
    grouped = random.nextInt(3) == 0;
    spread = pick(random, Spread.HASH, pick(random, Spread.values()));
    combine = pick(random, Combine.values());
    reducers = random.nextInt(6);
    reduce = pick(random, Reduce.READS_ALL, pick(random, Reduce.values()), pick(random, Reduce.values()));
    output = possible(pick(random, Output.values()));
    files = pick(random, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4);
    maxLines = pick(random, 3, 50, 500, 500, 2000);
    splitBytes = pick(random, 1 << 20, maxLines * 4 + 1, maxLines * 8);
  }

  /** Whether the output holds the map's records in an order that Hadoop leaves partly open. */
  boolean keepsTies() {
    return reducers > 0 && reduce == Reduce.IDENTITY;
  }

  /** Ties can be told apart only in a SequenceFile, and a MapFile takes only ascending keys. */
  private Output possible(Output wanted) {
    boolean ascending = reducers > 0 && order == Order.NATURAL && key != Kind.NULL;
    if (keepsTies() && wanted != Output.BLOCK_SEQUENCE) {
      return Output.SEQUENCE;
    }
    return wanted == Output.MAP_FILE && !ascending ? Output.TEXT : wanted;
  }

  @SafeVarargs
  private static <T> T pick(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @Override
  public String toString() {
    return String.format(
        "api=%s key=%s value=%s keys=%d order=%s grouped=%b spread=%s combine=%s reducers=%d"
            + " reduce=%s output=%s files=%d lines=%d split=%d",
        oldApi ? "old" : "new", key, value, distinctKeys, order, grouped, spread, combine, reducers,
        reduce, output, files, maxLines, splitBytes);
  }
}

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;

/** Sort and grouping comparators, written in each of the ways that Hadoop allows. */
@SuppressWarnings({"rawtypes", "unchecked"}) // WritableComparator's own methods take raw types.
final class Comparators {
  private Comparators() {}

  /** Both APIs keep their comparators under the same settings. */
  static void choose(Plan plan, JobConf job) {
    if (plan.order != Plan.Order.NATURAL) {
      job.setOutputKeyComparatorClass(forSorting(plan));
    }
    if (plan.grouped) {
      job.setOutputValueGroupingComparator(plan.key == Kind.PAIR ? PairsByName.class : ByGroup.class);
    }
  }

  private static Class<? extends RawComparator> forSorting(Plan plan) {
    if (plan.order == Plan.Order.RAW) {
      return ByBytes.class;
    }
    if (plan.order == Plan.Order.CASE_BLIND) {
      return plan.key == Kind.TEXT ? CaseBlindText.class : CaseBlind.class;
    }
    return switch (plan.key) {
      case TEXT -> ReversedText.class;
      case LONG -> LongWritable.DecreasingComparator.class;
      default -> Reversed.class;
    };
  }

  /** Reads keys of the plan's class into objects that it reuses, so threads cannot share it. */
  public abstract static class OfObjects extends Configured implements RawComparator<Writable> {
    private final DataInputBuffer buffer = new DataInputBuffer();
    private Writable left;
    private Writable right;

    @Override
    public void setConf(Configuration settings) {
      super.setConf(settings);
      if (settings != null) {
        Kind kind = new Plan(settings).key;
        left = kind.make(0);
        right = kind.make(0);
      }
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      try {
        buffer.reset(a, aStart, aLength);
        left.readFields(buffer);
        buffer.reset(b, bStart, bLength);
        right.readFields(buffer);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
      return compare(left, right);
    }
  }

  /** Any keys, the greatest first. */
  public static class Reversed extends OfObjects {
    @Override
    public int compare(Writable a, Writable b) {
      return ((Comparable) b).compareTo(a);
    }
  }

  /** Any keys, as if they were in lower case. */
  public static class CaseBlind extends OfObjects {
    @Override
    public int compare(Writable a, Writable b) {
      return ((Comparable) Work.lowerCase(a)).compareTo(Work.lowerCase(b));
    }
  }

  /** Any keys, by the start of their text. */
  public static class ByGroup extends OfObjects {
    @Override
    public int compare(Writable a, Writable b) {
      return Work.group(a).compareTo(Work.group(b));
    }
  }

  /** Any keys, by their serialized bytes taken as signed. */
  public static class ByBytes implements RawComparator<Writable> {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return Arrays.compare(a, aStart, aStart + aLength, b, bStart, bStart + bLength);
    }

    @Override
    public int compare(Writable a, Writable b) {
      return Arrays.compare(Work.bytes(a), Work.bytes(b));
    }
  }

  /** Reverses both comparisons, in a subclass of Hadoop's own comparator. */
  public static class ReversedText extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }

    @Override
    public int compare(WritableComparable a, WritableComparable b) {
      return b.compareTo(a);
    }
  }

  /** Overrides the comparison of objects alone. */
  public static class CaseBlindText extends WritableComparator {
    public CaseBlindText() {
      super(Text.class, true);
    }

    @Override
    public int compare(WritableComparable a, WritableComparable b) {
      return ((Text) Work.lowerCase(a)).compareTo((Text) Work.lowerCase(b));
    }
  }

  /** The grouping of a textbook's secondary sort. */
  public static class PairsByName extends WritableComparator {
    public PairsByName() {
      super(Pair.class, true);
    }

    @Override
    public int compare(WritableComparable a, WritableComparable b) {
      return ((Pair) a).name.compareToIgnoreCase(((Pair) b).name);
    }
  }
}

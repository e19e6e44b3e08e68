import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Runs one job for each way in which a comparator can order and group keys. */
public class Comparators {
  /** Holds "Mill" and "mill" equal, though their bytes differ. */
  public static class AnyCase extends WritableComparator {
    public AnyCase() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes") // as Hadoop declares it
    public int compare(WritableComparable left, WritableComparable right) {
      return left.toString().compareToIgnoreCase(right.toString());
    }
  }

  /** Compares only the lengths, on the bytes. As a grouping, it joins only neighbours. */
  public static class SameLength implements RawComparator<Text> {
    @Override
    public int compare(byte[] left, int leftStart, int leftLength,
        byte[] right, int rightStart, int rightLength) {
      return Integer.compare(leftLength, rightLength);
    }

    @Override
    public int compare(Text left, Text right) {
      return Integer.compare(left.getLength(), right.getLength());
    }
  }

  /** A key whose registered raw comparator reverses the order that compareTo gives. */
  public static class Backwards extends Text {
    static {
      WritableComparator.define(Backwards.class, new Text.Comparator() {
        @Override
        public int compare(byte[] left, int leftStart, int leftLength,
            byte[] right, int rightStart, int rightLength) {
          return super.compare(right, rightStart, rightLength, left, leftStart, leftLength);
        }
      });
    }
  }

  /** Emits each sale's amount under its item. */
  public static class Items extends Mapper<LongWritable, Text, Backwards, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      Backwards item = new Backwards();
      item.set(sale.item);
      context.write(item, new IntWritable(sale.amount));
    }
  }

  /** Counts a group, and lists every spelling that the key takes within it. */
  public static class Spellings extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      Set<String> spellings = new TreeSet<>();
      int total = 0;
      for (IntWritable count : counts) {
        spellings.add(word.toString());
        total += count.get();
      }
      context.write(new Text(String.join("|", spellings)), new IntWritable(total));
    }
  }

  /** Adds the counts up under a spelling that does not depend on which key came first. */
  public static class LowerSum extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      int total = 0;
      for (IntWritable count : counts) {
        total += count.get();
      }
      context.write(new Text(word.toString().toLowerCase(Locale.ROOT)), new IntWritable(total));
    }
  }

  public static void main(String[] args) throws Exception {
    Job equal = Jobs.countWords("text", "out/equal");
    equal.setSortComparatorClass(AnyCase.class);
    equal.setReducerClass(Spellings.class);
    Jobs.run(equal);

    Job combined = Jobs.countWords("text", "out/combined");
    combined.setSortComparatorClass(AnyCase.class);
    combined.setCombinerClass(LowerSum.class);
    combined.setReducerClass(Spellings.class);
    Jobs.run(combined);

    Job neighbours = Jobs.countWords("text", "out/neighbours");
    neighbours.setGroupingComparatorClass(SameLength.class);
    neighbours.setReducerClass(Spellings.class);
    Jobs.run(neighbours);

    Job lengths = Jobs.countWords("text", "out/lengths");
    lengths.setSortComparatorClass(SameLength.class);
    lengths.setReducerClass(Spellings.class);
    Jobs.run(lengths);

    Job defined = Jobs.create("sales", "out/defined");
    defined.setMapperClass(Items.class);
    defined.setReducerClass(IntSumReducer.class);
    defined.setOutputKeyClass(Backwards.class);
    Jobs.run(defined);
  }
}

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;

/** Lists each shop's sales from the latest to the earliest. */
public class SecondarySort {
  /** Emits each sale under its shop and day. */
  public static class Sales extends Mapper<LongWritable, Text, ShopDay, Sale> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      context.write(ShopDay.of(sale), sale);
    }
  }

  /** Keeps a shop's sales together. */
  public static class ByShop extends Partitioner<ShopDay, Sale> {
    @Override
    public int getPartition(ShopDay key, Sale sale, int partitions) {
      return key.shop.charAt(0) % partitions;
    }
  }

  /** Makes one group of a shop's keys. */
  public static class SameShop extends WritableComparator {
    public SameShop() {
      super(ShopDay.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes") // as Hadoop declares it
    public int compare(WritableComparable left, WritableComparable right) {
      return ((ShopDay) left).shop.compareTo(((ShopDay) right).shop);
    }
  }

  /** Shows the key beside each value, and leaves a large group unfinished. */
  public static class Latest extends Reducer<ShopDay, Sale, Text, Text> {
    private static final int MAX_SALES = 3;

    @Override
    protected void reduce(ShopDay key, Iterable<Sale> sales, Context context)
        throws IOException, InterruptedException {
      String first = key.toString();
      List<String> seen = new ArrayList<>();
      for (Sale sale : sales) {
        seen.add(key.day + ": " + sale);
        if (seen.size() == MAX_SALES) {
          break;
        }
      }
      context.write(new Text(first + " to " + key), new Text(seen.toString()));
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Jobs.create("sales", "out");
    job.setMapperClass(Sales.class);
    job.setMapOutputKeyClass(ShopDay.class);
    job.setMapOutputValueClass(Sale.class);
    job.setPartitionerClass(ByShop.class);
    job.setGroupingComparatorClass(SameShop.class);
    job.setReducerClass(Latest.class);
    job.setOutputValueClass(Text.class);
    job.setNumReduceTasks(2);
    job.waitForCompletion(false);
  }
}

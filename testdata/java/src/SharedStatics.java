import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Passes data in static fields, which works in local mode and not on a cluster. */
public class SharedStatics {
  private static final Map<String, Integer> TOTALS = new TreeMap<>();
  private static String wanted = "nothing";
  private static int matches;

  /** Reads a field that the driver set, and counts in one that the reducer reads. */
  public static class Wanted extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      if (sale.item.equals(wanted)) {
        matches++;
        context.write(new Text(sale.shop), new IntWritable(sale.amount));
      }
    }
  }

  /** Fills a map that the driver prints. */
  public static class Totals extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text shop, Iterable<IntWritable> amounts, Context context)
        throws IOException, InterruptedException {
      for (IntWritable amount : amounts) {
        TOTALS.merge(shop.toString(), amount.get(), Integer::sum);
      }
      context.write(shop, new IntWritable(matches));
    }
  }

  public static void main(String[] args) throws Exception {
    wanted = args[0];
    Job job = Jobs.create("sales", "out");
    job.setMapperClass(Wanted.class);
    job.setReducerClass(Totals.class);
    job.setNumReduceTasks(2);
    Jobs.run(job);
    System.out.println(matches + " " + TOTALS);
  }
}

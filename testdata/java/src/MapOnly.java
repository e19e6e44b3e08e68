import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.log4j.Logger;

/** Filters sales with no reducer, and prints the counters. */
public class MapOnly {
  private static final Logger LOG = Logger.getLogger(MapOnly.class);

  /** Whether a sale was kept. */
  enum Sales { KEPT, DROPPED, NEVER }

  /** Keeps the large sales, between a header and a total. */
  public static class Filter extends Mapper<LongWritable, Text, NullWritable, Text> {
    private int total;

    @Override
    protected void setup(Context context)
        throws IOException, InterruptedException {
      String file = ((FileSplit) context.getInputSplit()).getPath().getName();
      LOG.info("reading " + file);
      context.write(NullWritable.get(), new Text(StringUtils.center(file, 15, '=')));
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      context.getCounter("Items", sale.item).increment(sale.amount);
      if (sale.amount < 20) {
        context.getCounter(Sales.DROPPED).increment(1);
        return;
      }
      context.getCounter(Sales.KEPT).increment(1);
      total += sale.amount;
      List<String> fields = Splitter.on(',').splitToList(line.toString());
      context.write(NullWritable.get(), new Text(offset + " " + fields));
    }

    @Override
    protected void cleanup(Context context)
        throws IOException, InterruptedException {
      context.write(NullWritable.get(), new Text("total " + total));
    }
  }

  public static void main(String[] args) throws Exception {
    System.out.println(Arrays.toString(args));
    Job job = Jobs.create("sales", "out");
    job.setMapperClass(Filter.class);
    job.setNumReduceTasks(0);
    Jobs.run(job);

    for (Sales kind : Sales.values()) {
      System.out.println(kind + " " + job.getCounters().findCounter(kind).getValue());
    }
    for (Counter item : job.getCounters().getGroup("Items")) {
      System.out.println(item.getName() + " " + item.getValue());
    }
    Counter read = job.getCounters().findCounter(TaskCounter.MAP_INPUT_RECORDS);
    System.out.println(read.getDisplayName() + " " + read.getValue());
    System.exit((int) job.getCounters().findCounter(Sales.DROPPED).getValue());
  }
}

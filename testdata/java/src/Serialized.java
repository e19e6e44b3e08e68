import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Shuffles plain Java objects, which are not Writables. */
public class Serialized {
  /** Emits each sale's amount under its shop. */
  public static class Amounts extends Mapper<LongWritable, Text, String, Long> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      context.write(sale.shop + "/" + sale.item.length(), (long) sale.amount);
    }
  }

  /** Keeps the largest amount. */
  public static class Largest extends Reducer<String, Long, String, Long> {
    @Override
    protected void reduce(String shop, Iterable<Long> amounts, Context context)
        throws IOException, InterruptedException {
      long largest = 0;
      for (long amount : amounts) {
        largest = Math.max(largest, amount);
      }
      context.write(shop, largest);
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.setStrings("io.serializations",
        JavaSerialization.class.getName(), WritableSerialization.class.getName());
    Job job = Jobs.create(conf, "sales", "out");
    job.setMapperClass(Amounts.class);
    job.setCombinerClass(Largest.class);
    job.setReducerClass(Largest.class);
    job.setOutputKeyClass(String.class);
    job.setOutputValueClass(Long.class);
    job.setSortComparatorClass(JavaSerializationComparator.class);
    job.setNumReduceTasks(2);
    Jobs.run(job);
  }
}

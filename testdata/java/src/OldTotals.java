import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.RunningJob;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Adds up each item's sales with the old API. */
public class OldTotals extends Configured implements Tool {
  /** Emits the sales that are large enough, and the number of the others when it is closed. */
  public static class Amounts extends MapReduceBase
      implements Mapper<LongWritable, Text, Text, IntWritable> {
    private int least;
    private String file;
    private int skipped;
    private OutputCollector<Text, IntWritable> collector;

    @Override
    public void configure(JobConf conf) {
      least = conf.getInt("sales.least", 0);
      file = new Path(conf.get("mapreduce.map.input.file")).getName();
    }

    @Override
    public void map(LongWritable offset, Text line, OutputCollector<Text, IntWritable> output,
        Reporter reporter) throws IOException {
      collector = output;
      Sale sale = Sale.parse(line);
      reporter.incrCounter("Shops", sale.shop, 1);
      if (sale.amount < least) {
        skipped++;
      } else {
        output.collect(new Text(sale.item), new IntWritable(sale.amount));
      }
    }

    @Override
    public void close() throws IOException {
      collector.collect(new Text("skipped in " + file), new IntWritable(skipped));
    }
  }

  /** Adds the amounts up. */
  public static class Sum extends MapReduceBase
      implements Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void reduce(Text item, Iterator<IntWritable> amounts,
        OutputCollector<Text, IntWritable> output, Reporter reporter) throws IOException {
      int total = 0;
      while (amounts.hasNext()) {
        total += amounts.next().get();
      }
      output.collect(item, new IntWritable(total));
    }
  }

  /** Parts the keys by their length. */
  public static class ByLength extends MapReduceBase implements Partitioner<Text, Writable> {
    @Override
    public int getPartition(Text key, Writable value, int partitions) {
      return key.getLength() % partitions;
    }
  }

  @Override
  public int run(String[] args) throws IOException {
    JobConf conf = new JobConf(getConf(), OldTotals.class);
    conf.setMapperClass(Amounts.class);
    conf.setCombinerClass(Sum.class);
    conf.setReducerClass(Sum.class);
    conf.setPartitionerClass(ByLength.class);
    conf.setNumReduceTasks(Integer.parseInt(args[2]));
    conf.setOutputKeyClass(Text.class);
    conf.setOutputValueClass(IntWritable.class);
    FileInputFormat.setInputPaths(conf, args[0]);
    FileOutputFormat.setOutputPath(conf, new Path(args[1]));
    RunningJob job = JobClient.runJob(conf);
    System.out.println("oslo " + job.getCounters().findCounter("Shops", "oslo").getValue());
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new OldTotals(), args));
  }
}

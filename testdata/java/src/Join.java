import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Joins sales with shops, and writes each country to a folder of its own. */
public class Join {
  /** Emits each sale's amount under its shop. */
  public static class Sales extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Sale sale = Sale.parse(line);
      context.write(new Text(sale.shop), new Text(Integer.toString(sale.amount)));
    }
  }

  /** Emits each shop's country, with a mark that tells it from an amount. */
  public static class Shops extends Mapper<Text, Text, Text, Text> {
    @Override
    protected void map(Text shop, Text country, Context context)
        throws IOException, InterruptedException {
      context.write(shop, new Text("@" + country));
    }
  }

  /** Writes nothing to the usual part file, which LazyOutputFormat therefore leaves out. */
  public static class Totals extends Reducer<Text, Text, Text, IntWritable> {
    private MultipleOutputs<Text, IntWritable> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void reduce(Text shop, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      String country = null;
      int total = 0;
      for (Text value : values) {
        if (value.charAt(0) == '@') {
          country = value.toString().substring(1);
        } else {
          total += Integer.parseInt(value.toString());
        }
      }
      if (country == null) {
        outputs.write("unmatched", shop, NullWritable.get());
      } else {
        outputs.write(shop, new IntWritable(total), country + "/total");
      }
    }

    @Override
    protected void cleanup(Context context)
        throws IOException, InterruptedException {
      outputs.close();
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setJar("jobs.jar");
    MultipleInputs.addInputPath(job, new Path("sales"), TextInputFormat.class, Sales.class);
    MultipleInputs.addInputPath(
        job, new Path("shops.tsv"), KeyValueTextInputFormat.class, Shops.class);
    job.setMapOutputValueClass(Text.class);
    job.setReducerClass(Totals.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
    MultipleOutputs.addNamedOutput(
        job, "unmatched", TextOutputFormat.class, Text.class, NullWritable.class);
    MultipleOutputs.setCountersEnabled(job, true);
    FileOutputFormat.setOutputPath(job, new Path("out"));
    Jobs.run(job);
  }
}

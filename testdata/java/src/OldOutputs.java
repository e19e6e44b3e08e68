import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.KeyValueTextInputFormat;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.hadoop.mapred.lib.IdentityMapper;
import org.apache.hadoop.mapred.lib.MultipleInputs;
import org.apache.hadoop.mapred.lib.MultipleOutputs;
import org.apache.hadoop.mapred.lib.MultipleTextOutputFormat;

/** Joins two inputs and writes several outputs with the old API, then runs a job of the new one. */
public class OldOutputs {
  /** Emits each sale's item under its shop. */
  public static class Items extends MapReduceBase
      implements Mapper<LongWritable, Text, Text, Text> {
    @Override
    public void map(LongWritable offset, Text line, OutputCollector<Text, Text> output,
        Reporter reporter) throws IOException {
      Sale sale = Sale.parse(line);
      output.collect(new Text(sale.shop), new Text(sale.item));
    }
  }

  /** Lists a shop's values, and writes their number to a named output. */
  public static class Lists extends MapReduceBase implements Reducer<Text, Text, Text, Text> {
    private MultipleOutputs outputs;

    @Override
    public void configure(JobConf conf) {
      outputs = new MultipleOutputs(conf);
    }

    @Override
    @SuppressWarnings("unchecked") // getCollector returns a raw type
    public void reduce(Text shop, Iterator<Text> values, OutputCollector<Text, Text> output,
        Reporter reporter) throws IOException {
      List<String> all = new ArrayList<>();
      while (values.hasNext()) {
        all.add(values.next().toString());
      }
      Collections.sort(all);
      output.collect(shop, new Text(String.join(" ", all)));
      outputs.getCollector("sizes", reporter).collect(shop, new IntWritable(all.size()));
    }

    @Override
    public void close() throws IOException {
      outputs.close();
    }
  }

  /** Gives each initial letter a folder. */
  public static class ByInitial extends MultipleTextOutputFormat<Text, Text> {
    @Override
    protected String generateFileNameForKeyValue(Text key, Text value, String part) {
      return key.toString().charAt(0) + "/" + part;
    }
  }

  public static void main(String[] args) throws Exception {
    JobConf conf = new JobConf(OldOutputs.class);
    MultipleInputs.addInputPath(conf, new Path("sales"), TextInputFormat.class, Items.class);
    MultipleInputs.addInputPath(
        conf, new Path("shops.tsv"), KeyValueTextInputFormat.class, IdentityMapper.class);
    conf.setReducerClass(Lists.class);
    conf.setOutputKeyClass(Text.class);
    conf.setOutputValueClass(Text.class);
    conf.setOutputFormat(ByInitial.class);
    MultipleOutputs.addNamedOutput(
        conf, "sizes", TextOutputFormat.class, Text.class, IntWritable.class);
    MultipleOutputs.setCountersEnabled(conf, true);
    FileOutputFormat.setOutputPath(conf, new Path("out/old"));
    JobClient.runJob(conf);

    Jobs.run(Jobs.countWords("out/old/*/part-*", "out/new"));
  }
}

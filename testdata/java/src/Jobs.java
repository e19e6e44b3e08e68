import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** The steps of a driver that most of these programs share. */
final class Jobs {
  private Jobs() {}

  /** A job that reads text and writes pairs of Text and IntWritable, until it is told otherwise. */
  static Job create(Configuration conf, String input, String output) throws IOException {
    Job job = Job.getInstance(conf, output);
    job.setJarByClass(Jobs.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(input));
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  static Job create(String input, String output) throws IOException {
    return create(new Configuration(), input, output);
  }

  /** A job that counts the words of its input. */
  static Job countWords(Configuration conf, String input, String output) throws IOException {
    Job job = create(conf, input, output);
    job.setMapperClass(TokenCounterMapper.class);
    job.setReducerClass(IntSumReducer.class);
    return job;
  }

  static Job countWords(String input, String output) throws IOException {
    return countWords(new Configuration(), input, output);
  }

  static void run(Job job) throws Exception {
    if (!job.waitForCompletion(true)) {
      throw new IllegalStateException(job.getJobName() + " failed");
    }
  }
}

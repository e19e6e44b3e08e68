import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;

/** Halves the word counts until none is above one. Every round uses the same two folders. */
public class Rounds {
  /** What the driver reads to know whether to go on. */
  enum Counts { ABOVE_ONE }

  /** Halves each count, and drops the words that reach zero. */
  public static class Halve extends Mapper<Text, Text, Text, IntWritable> {
    @Override
    protected void map(Text word, Text count, Context context)
        throws IOException, InterruptedException {
      int half = Integer.parseInt(count.toString()) / 2;
      if (half > 1) {
        context.getCounter(Counts.ABOVE_ONE).increment(1);
      }
      if (half > 0) {
        context.write(word, new IntWritable(half));
      }
    }
  }

  public static void main(String[] args) throws Exception {
    FileSystem files = FileSystem.get(new Configuration());
    Path current = new Path("out/current");
    Jobs.run(Jobs.countWords("text", "out/current"));
    long aboveOne;
    do {
      Job job = Jobs.create("out/current", "out/next");
      job.setInputFormatClass(KeyValueTextInputFormat.class);
      job.setMapperClass(Halve.class);
      Jobs.run(job);
      aboveOne = job.getCounters().findCounter(Counts.ABOVE_ONE).getValue();

      files.delete(current, true);
      files.rename(new Path("out/next"), current);
      System.out.println(aboveOne + " above one");
      try (FSDataInputStream part = files.open(new Path(current, "part-r-00000"))) {
        IOUtils.copyBytes(part, System.out, 4096, false);
      }
    } while (aboveOne > 0);
  }
}

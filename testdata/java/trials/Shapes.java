import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** Jobs that copy their input, which is split in several ways: {@code Shapes MODE INPUT OUTPUT}. */
public class Shapes {
  /** A split that is no part of a file. */
  public static class Days extends InputSplit implements Writable {
    private long count;

    public Days() {}

    Days(long count) {
      this.count = count;
    }

    @Override
    public long getLength() {
      return count;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      count = in.readLong();
    }

    @Override
    public String toString() {
      return "<" + count + " days>\u001b";
    }
  }

  /** Gives one record for each day of its split. */
  public static class DayReader extends RecordReader<LongWritable, Text> {
    private long left;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {
      left = ((Days) split).count;
    }

    @Override
    public boolean nextKeyValue() {
      return left-- > 0;
    }

    @Override
    public LongWritable getCurrentKey() {
      return new LongWritable(left);
    }

    @Override
    public Text getCurrentValue() {
      return new Text("day");
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }

  public static class Calendar extends InputFormat<LongWritable, Text> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      return java.util.Arrays.asList(new Days(3), new Days(7));
    }

    @Override
    public RecordReader<LongWritable, Text> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      return new DayReader();
    }
  }

  /** An order that only the JVM knows. */
  public static class Backwards extends LongWritable.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return super.compare(b, bStart, bLength, a, aStart, aLength);
    }
  }

  static void runOldApi(Configuration conf, Path input, Path output) throws IOException {
    JobConf job = new JobConf(conf, Shapes.class);
    job.setNumMapTasks(3);
    org.apache.hadoop.mapred.FileInputFormat.addInputPath(job, input);
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(job, output);
    JobClient.runJob(job);
  }

  public static void main(String[] arguments) throws Exception {
    Configuration conf = new Configuration();
    String[] words = new GenericOptionsParser(conf, arguments).getRemainingArgs();
    String mode = words[0];
    Path input = new Path(words[1]);
    Path output = new Path(words[2]);
    Job job = Job.getInstance(conf, mode);
    job.setJarByClass(Shapes.class);
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    switch (mode) {
      case "none":
        return;
      case "old":
        runOldApi(conf, input, output);
        return;
      case "deletes":
        FileSystem.get(conf).delete(output, true);
        break;
      case "writes":
        try (java.io.DataOutputStream made = FileSystem.get(conf).create(new Path(input, "made"))) {
          made.writeBytes("new\n");
        }
        break;
      case "days":
        job.setInputFormatClass(Calendar.class);
        job.setSortComparatorClass(Backwards.class);
        break;
      case "multiple":
        MultipleInputs.addInputPath(job, input, TextInputFormat.class);
        break;
      default:
        break;
    }
    job.waitForCompletion(false);
    System.out.println("after the job");
  }
}

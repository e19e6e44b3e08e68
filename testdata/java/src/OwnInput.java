import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Reads ranges of numbers, which lie in no file. */
public class OwnInput {
  /** The numbers from start up to, but not including, end. */
  public static class Range extends InputSplit implements Writable {
    private int start;
    private int end;

    @Override
    public long getLength() {
      return end - start;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(start);
      out.writeInt(end);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      start = in.readInt();
      end = in.readInt();
    }
  }

  /** Gives each number of a range with its square. */
  public static class Squares extends RecordReader<IntWritable, IntWritable> {
    private int number;
    private int end;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {
      number = ((Range) split).start - 1;
      end = ((Range) split).end;
      context.getCounter("Ranges", "opened").increment(1);
    }

    @Override
    public boolean nextKeyValue() {
      number++;
      return number < end;
    }

    @Override
    public IntWritable getCurrentKey() {
      return new IntWritable(number);
    }

    @Override
    public IntWritable getCurrentValue() {
      return new IntWritable(number * number);
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }

  /** Makes ranges of different lengths. The longest must become the first map. */
  public static class Ranges extends InputFormat<IntWritable, IntWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      int[] bounds = context.getConfiguration().getInts("ranges.bounds");
      List<InputSplit> splits = new ArrayList<>();
      for (int index = 1; index < bounds.length; index++) {
        Range range = new Range();
        range.start = bounds[index - 1];
        range.end = bounds[index];
        splits.add(range);
      }
      return splits;
    }

    @Override
    public Squares createRecordReader(InputSplit split, TaskAttemptContext context) {
      return new Squares();
    }
  }

  private static void run(String output, int reducers) throws Exception {
    Job job = Job.getInstance();
    job.getConfiguration().set("ranges.bounds", "-2,0,5,5,8");
    job.setJarByClass(OwnInput.class);
    job.setInputFormatClass(Ranges.class);
    job.setOutputKeyClass(IntWritable.class);
    job.setOutputValueClass(IntWritable.class);
    job.setNumReduceTasks(reducers);
    FileOutputFormat.setOutputPath(job, new Path(output));
    Jobs.run(job);
  }

  public static void main(String[] args) throws Exception {
    run("out/mapped", 0);
    run("out/reduced", 2);
  }
}

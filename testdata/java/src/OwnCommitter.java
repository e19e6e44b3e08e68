import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Has no output path and no FileOutputCommitter. Its committer leaves a file for each call. */
public class OwnCommitter {
  private static void mark(JobContext context, String name) throws IOException {
    FileSystem.get(context.getConfiguration()).create(new Path("out", name), false).close();
  }

  private static String task(TaskAttemptContext context) {
    return context.getTaskAttemptID().getTaskID().getTaskType()
        + "-" + context.getTaskAttemptID().getTaskID().getId();
  }

  /** Marks each step. Only the reducers ask for a commit. */
  public static class Marks extends OutputCommitter {
    @Override
    public void setupJob(JobContext context) throws IOException {
      mark(context, "setup-job");
    }

    @Override
    public void setupTask(TaskAttemptContext context) throws IOException {
      mark(context, "setup-" + task(context));
    }

    @Override
    public boolean needsTaskCommit(TaskAttemptContext context) {
      return task(context).startsWith("REDUCE");
    }

    @Override
    public void commitTask(TaskAttemptContext context) throws IOException {
      mark(context, "commit-" + task(context));
    }

    @Override
    public void abortTask(TaskAttemptContext context) throws IOException {
      mark(context, "abort-" + task(context));
    }

    @Override
    public void commitJob(JobContext context) throws IOException {
      mark(context, "commit-job");
    }
  }

  /** Counts the records in place of storing them. */
  public static class Counting extends OutputFormat<Text, IntWritable> {
    @Override
    public void checkOutputSpecs(JobContext context) {}

    @Override
    public OutputCommitter getOutputCommitter(TaskAttemptContext context) {
      return new Marks();
    }

    @Override
    public RecordWriter<Text, IntWritable> getRecordWriter(TaskAttemptContext context) {
      return new RecordWriter<>() {
        @Override
        public void write(Text word, IntWritable count) {
          context.getCounter("Stored", "words").increment(count.get());
        }

        @Override
        public void close(TaskAttemptContext closing) {}
      };
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Jobs.countWords("text", "unused");
    job.getConfiguration().unset(FileOutputFormat.OUTDIR);
    job.setOutputFormatClass(Counting.class);
    job.setNumReduceTasks(2);
    Jobs.run(job);
  }
}

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes through an output format and a committer of its own. */
public class OwnOutput {
  /** Commits as usual, and then lists what it finds in the output folder. */
  public static class Listing extends FileOutputCommitter {
    private final Path output;

    public Listing(Path output, TaskAttemptContext context) throws IOException {
      super(output, context);
      this.output = output;
    }

    @Override
    public void commitJob(JobContext context) throws IOException {
      super.commitJob(context);
      FileSystem files = output.getFileSystem(context.getConfiguration());
      FileStatus[] parts = files.globStatus(new Path(output, "*.ini"));
      try (FSDataOutputStream list = files.create(new Path(output, "_LIST"))) {
        for (FileStatus part : parts) {
          list.writeBytes(part.getPath().getName() + " " + part.getLen() + "\n");
        }
      }
    }
  }

  /** Writes lines of key=value between a header and a footer. */
  public static class IniFormat extends FileOutputFormat<Text, IntWritable> {
    @Override
    public OutputCommitter getOutputCommitter(TaskAttemptContext context) throws IOException {
      return new Listing(getOutputPath(context), context);
    }

    @Override
    public RecordWriter<Text, IntWritable> getRecordWriter(TaskAttemptContext context)
        throws IOException {
      Path path = getDefaultWorkFile(context, ".ini");
      FSDataOutputStream out = path.getFileSystem(context.getConfiguration()).create(path);
      out.writeBytes("[words]\n");
      return new RecordWriter<>() {
        @Override
        public void write(Text word, IntWritable count) throws IOException {
          out.write((word + "=" + count + "\n").getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public void close(TaskAttemptContext closing) throws IOException {
          out.writeBytes("; end\n");
          out.close();
        }
      };
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = Jobs.countWords("text", "out");
    job.setOutputFormatClass(IniFormat.class);
    job.setNumReduceTasks(2);
    Jobs.run(job);
  }
}

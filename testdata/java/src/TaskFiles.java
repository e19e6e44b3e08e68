import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Has tasks read and write files beside their records. */
public class TaskFiles {
  /** Copies a file to the task's work folder, and writes another straight into the output. */
  public static class Notes extends Reducer<Text, IntWritable, Text, IntWritable> {
    private int words;

    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context) {
      words++;
    }

    @Override
    protected void cleanup(Context context)
        throws IOException, InterruptedException {
      FileSystem files = FileSystem.get(context.getConfiguration());
      int task = context.getTaskAttemptID().getTaskID().getId();
      Path copy = new Path(FileOutputFormat.getWorkOutputPath(context), "copy-" + task);
      IOUtils.copyBytes(files.open(new Path("stop.txt")), files.create(copy), 4096, true);

      Path direct = new Path(FileOutputFormat.getOutputPath(context), "direct/words-" + task);
      try (FSDataOutputStream out = files.create(direct)) {
        out.writeBytes(words + "\n");
      }
    }
  }

  public static void main(String[] args) throws Exception {
    FileSystem files = FileSystem.get(new Configuration());
    files.create(new Path("out/stale")).close();
    System.out.println("deleted " + files.delete(new Path("out"), true));

    Job job = Jobs.countWords("text", "out");
    job.setReducerClass(Notes.class);
    job.setNumReduceTasks(2);
    Jobs.run(job);
    for (FileStatus found : files.globStatus(new Path("out/*"))) {
      System.out.println(found.getPath().getName() + (found.isDirectory() ? "/" : ""));
    }
  }
}

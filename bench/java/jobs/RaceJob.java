import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;

/**
 * The driver of a job in the race, whose arguments are [-D NAME=VALUE...] INPUT OUTPUT.
 * The jobs are written as a course would write them, and not for speed.
 */
public abstract class RaceJob extends Configured implements Tool {
  /** Names the job's classes and its number of reducers. */
  abstract void describe(Job job);

  @Override
  public int run(String[] args) throws Exception {
    return runOnce(args[0], args[1]) ? 0 : 1;
  }

  boolean runOnce(String input, String output) throws Exception {
    Job job = Job.getInstance(getConf(), getClass().getName());
    job.setJarByClass(getClass());
    describe(job);
    FileInputFormat.addInputPath(job, new Path(input));
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job.waitForCompletion(true);
  }
}

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs one random job for each seed, in a folder named after it: RandomJobs FIRST_SEED COUNT.
 * Prints a line for each, with the seed, the plan and the results parted by tabs.
 */
public class RandomJobs extends Configured implements Tool {
  /** The group of the jobs' own counters. */
  static final String GROUP = "random";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new RandomJobs(), args));
  }

  @Override
  public int run(String[] args) {
    long first = Long.parseLong(args[0]);
    long end = first + Long.parseLong(args[1]);
    for (long seed = first; seed < end; seed++) {
      Plan plan = new Plan(seed);
      String result;
      try {
        result = runJob(plan);
      } catch (Exception error) {
        error.printStackTrace();
        result = "failed=" + error.toString().replaceAll("\\s+", " ");
      }
      System.out.println(seed + "\t" + plan + "\t" + result);
    }
    return 0;
  }

  private String runJob(Plan plan) throws Exception {
    Path input = new Path(plan.seed + "/in");
    Path output = new Path(plan.seed + "/out");
    writeInput(plan, input);
    JobConf job = sharedSettings(plan);
    FileInputFormat.setInputPaths(job, input);
    FileOutputFormat.setOutputPath(job, output);
    Counters counters = plan.oldApi ? OldApi.run(plan, job) : NewApi.run(plan, job);
    return Digests.ofFolder(plan, getConf(), output) + describe(counters);
  }

  /** The settings that have the same names in both APIs. */
  private JobConf sharedSettings(Plan plan) {
    JobConf job = new JobConf(getConf(), RandomJobs.class);
    job.setJobName("seed " + plan.seed);
    job.setLong(Plan.SEED, plan.seed);
    job.setNumReduceTasks(plan.reducers);
    job.setMapOutputKeyClass(plan.key.type());
    job.setMapOutputValueClass(plan.value.type());
    job.setOutputKeyClass(plan.key.type());
    boolean summarizes = plan.reducers > 0 && plan.reduce != Plan.Reduce.IDENTITY;
    job.setOutputValueClass(summarizes ? Text.class : plan.value.type());
    Comparators.choose(plan, job);
    if (plan.output == Plan.Output.GZIP_TEXT) {
      FileOutputFormat.setOutputCompressorClass(job, GzipCodec.class);
    }
    if (plan.output == Plan.Output.BLOCK_SEQUENCE) {
      SequenceFileOutputFormat.setOutputCompressionType(job, CompressionType.BLOCK);
    }
    return job;
  }

  /** Lines of up to three numbers. Some files are empty. */
  private void writeInput(Plan plan, Path folder) throws IOException {
    SplittableRandom random = new SplittableRandom(~plan.seed);
    FileSystem files = folder.getFileSystem(getConf());
    files.mkdirs(folder);
    for (int file = 0; file < plan.files; file++) {
      StringBuilder text = new StringBuilder();
      int lines = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(plan.maxLines);
      for (int line = 0; line < lines; line++) {
        for (int words = random.nextInt(4); words > 0; words--) {
          text.append(random.nextInt(100_000)).append(' ');
        }
        text.append(random.nextInt(10) == 0 ? "\r\n" : "\n");
      }
      try (OutputStream out = files.create(new Path(folder, "file" + file))) {
        out.write(text.toString().getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static String describe(Counters counters) {
    TaskCounter[] compared = {
      TaskCounter.MAP_INPUT_RECORDS, TaskCounter.MAP_OUTPUT_RECORDS, TaskCounter.MAP_OUTPUT_BYTES,
      TaskCounter.COMBINE_INPUT_RECORDS, TaskCounter.COMBINE_OUTPUT_RECORDS,
      TaskCounter.REDUCE_INPUT_GROUPS, TaskCounter.REDUCE_INPUT_RECORDS,
      TaskCounter.REDUCE_OUTPUT_RECORDS,
    };
    StringBuilder text = new StringBuilder();
    for (TaskCounter name : compared) {
      text.append("\t" + name + "=" + counters.findCounter(name).getValue());
    }
    for (Counter counter : counters.getGroup(GROUP)) {
      text.append("\t" + counter.getName() + "=" + counter.getValue());
    }
    return text.toString();
  }
}

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** A word count that misbehaves on request: {@code Trial MODE INPUT OUTPUT [WORD...]}. */
public class Trial {
  /** Does what the mode asks for, when a mapper meets the word "bad". */
  static void misbehave(String mode) throws IOException, InterruptedException {
    switch (mode) {
      case "map" -> Integer.parseInt("bad");
      case "exit" -> System.exit(0);
      case "halt" -> Runtime.getRuntime().halt(0);
      case "heap" -> {
        List<long[]> hoard = new ArrayList<>();
        while (true) {
          hoard.add(new long[1 << 20]);
        }
      }
      case "hang" -> {
        long pid = ProcessHandle.current().pid();
        Files.writeString(Paths.get(System.getenv("PID_FILE")), pid + "\n");
        Thread.sleep(120_000);
      }
      case "print" -> {
        System.out.println("task-stdout");
        System.err.println("task-stderr");
      }
      default -> { }
    }
  }

  static void failIn(String mode, Configuration conf) {
    if (mode.equals(conf.get("mode"))) {
      throw new IllegalStateException("broken " + mode);
    }
  }

  public static class Words extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void setup(Context context) {
      failIn("setup", context.getConfiguration());
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        if (word.equals("bad")) {
          misbehave(context.getConfiguration().get("mode"));
        }
        context.write(new Text(word), new IntWritable(1));
      }
    }

    @Override
    protected void cleanup(Context context) {
      failIn("cleanup", context.getConfiguration());
    }
  }

  /** Numbers the lines of its task in a static field. */
  public static class Numbers extends Mapper<LongWritable, Text, Text, IntWritable> {
    private static int seen;

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      seen++;
      context.write(new Text("line" + seen), new IntWritable(1));
    }
  }

  public static class Sum extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      if (word.toString().equals("bad")) {
        failIn("reduce", context.getConfiguration());
        failIn("combine", context.getConfiguration());
      }
      int sum = 0;
      for (IntWritable count : counts) {
        sum += count.get();
      }
      context.write(word, new IntWritable(sum));
    }
  }

  public static class BrokenPartitioner extends Partitioner<Text, IntWritable> {
    @Override
    public int getPartition(Text word, IntWritable count, int partitions) {
      throw new IllegalStateException("broken partition");
    }
  }

  public static class BrokenOrder extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      throw new IllegalStateException("broken compare");
    }
  }

  public static void main(String[] arguments) throws Exception {
    Configuration conf = new Configuration();
    String[] words = new GenericOptionsParser(conf, arguments).getRemainingArgs();
    String mode = words[0];
    if (mode.equals("echo")) {
      System.out.println(String.join("|", words));
      System.out.write(System.in.readAllBytes());
      System.out.flush();
      System.exit(7);
    }

    conf.set("mode", mode);
    Job job = Job.getInstance(conf, "trial");
    if (!mode.equals("no-jar")) {
      job.setJarByClass(Trial.class);
    }
    job.setMapperClass(Words.class);
    job.setReducerClass(Sum.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    switch (mode) {
      case "static" -> job.setMapperClass(Numbers.class);
      case "combine" -> job.setCombinerClass(Sum.class);
      case "compare" -> job.setSortComparatorClass(BrokenOrder.class);
      case "partition" -> {
        job.setPartitionerClass(BrokenPartitioner.class);
        job.setNumReduceTasks(2);
      }
      default -> { }
    }
    FileInputFormat.addInputPath(job, new Path(words[1]));
    FileOutputFormat.setOutputPath(job, new Path(words[2]));
    boolean succeeded = job.waitForCompletion(true);
    System.out.println("succeeded: " + succeeded);
    System.exit(succeeded ? 0 : 1);
  }
}

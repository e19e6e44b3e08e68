import java.io.IOException;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** A plan as a job of org.apache.hadoop.mapreduce. */
final class NewApi {
  private NewApi() {}

  static Counters run(Plan plan, Configuration settings) throws Exception {
    Job job = Job.getInstance(settings);
    FileInputFormat.setMaxInputSplitSize(job, plan.splitBytes);
    job.setMapperClass(Mapping.class);
    if (plan.spread != Plan.Spread.HASH) {
      job.setPartitionerClass(Spreading.class);
    }
    if (plan.combine != Plan.Combine.NONE) {
      job.setCombinerClass(Combining.class);
    }
    if (plan.reduce != Plan.Reduce.IDENTITY) {
      job.setReducerClass(Reducing.class);
    }
    switch (plan.output) {
      case SEQUENCE, BLOCK_SEQUENCE -> job.setOutputFormatClass(SequenceFileOutputFormat.class);
      case MAP_FILE -> job.setOutputFormatClass(MapFileOutputFormat.class);
      case LAZY_TEXT -> LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
      default -> job.setOutputFormatClass(TextOutputFormat.class);
    }
    if (!job.waitForCompletion(false)) {
      throw new IOException("The job failed.");
    }
    return job.getCounters();
  }

  /** The mapper, which also counts the map tasks. */
  public static class Mapping extends Mapper<LongWritable, Text, Writable, Writable> {
    private Plan plan;

    @Override
    protected void setup(Context context) {
      plan = new Plan(context.getConfiguration());
      context.getCounter(RandomJobs.GROUP, "MAPS").increment(1);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Work.map(plan, offset.get(), line, context::write);
    }
  }

  /** The partitioner. */
  public static class Spreading extends Partitioner<Writable, Writable> implements Configurable {
    private Configuration settings;
    private Plan plan;

    @Override
    public void setConf(Configuration settings) {
      this.settings = settings;
      plan = new Plan(settings);
    }

    @Override
    public Configuration getConf() {
      return settings;
    }

    @Override
    public int getPartition(Writable key, Writable value, int parts) {
      return Work.partition(plan, key, parts);
    }
  }

  /** The combiner, which also counts its groups. */
  public static class Combining extends Reducer<Writable, Writable, Writable, Writable> {
    private Plan plan;

    @Override
    protected void setup(Context context) {
      plan = new Plan(context.getConfiguration());
    }

    @Override
    protected void reduce(Writable key, Iterable<Writable> values, Context context)
        throws IOException, InterruptedException {
      context.getCounter(RandomJobs.GROUP, "COMBINED_GROUPS").increment(1);
      Work.combine(plan, key, values.iterator(), context::write);
    }
  }

  /** The reducer. */
  public static class Reducing extends Reducer<Writable, Writable, Writable, Writable> {
    private Plan plan;

    @Override
    protected void setup(Context context) {
      plan = new Plan(context.getConfiguration());
    }

    @Override
    protected void reduce(Writable key, Iterable<Writable> values, Context context)
        throws IOException, InterruptedException {
      Work.reduce(plan, key, values.iterator(), context::write);
    }
  }
}

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapFileOutputFormat;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.hadoop.mapred.lib.LazyOutputFormat;
import org.apache.hadoop.mapreduce.Counters;

/** A plan as a job of org.apache.hadoop.mapred. */
final class OldApi {
  /** This API aims at a number of maps, and the smallest split size then holds it back. */
  private static final int MAX_MAPS = 8;

  private OldApi() {}

  static Counters run(Plan plan, JobConf job) throws IOException {
    job.setNumMapTasks(MAX_MAPS);
    job.setLong("mapreduce.input.fileinputformat.split.minsize", plan.splitBytes);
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
      case SEQUENCE, BLOCK_SEQUENCE -> job.setOutputFormat(SequenceFileOutputFormat.class);
      case MAP_FILE -> job.setOutputFormat(MapFileOutputFormat.class);
      case LAZY_TEXT -> LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
      default -> job.setOutputFormat(TextOutputFormat.class);
    }
    return new Counters(JobClient.runJob(job).getCounters());
  }

  /** A part of the job that knows the plan. */
  public static class Planned extends MapReduceBase {
    Plan plan;

    @Override
    public void configure(JobConf job) {
      plan = new Plan(job);
    }
  }

  /** The mapper, which also counts the map tasks that have input. */
  public static class Mapping extends Planned
      implements Mapper<LongWritable, Text, Writable, Writable> {
    private boolean counted;

    @Override
    public void map(
        LongWritable offset, Text line, OutputCollector<Writable, Writable> out, Reporter reporter)
        throws IOException {
      if (!counted) {
        reporter.incrCounter(RandomJobs.GROUP, "MAPS", 1);
        counted = true;
      }
      Work.<IOException>map(plan, offset.get(), line, out::collect);
    }
  }

  /** The partitioner. */
  public static class Spreading extends Planned implements Partitioner<Writable, Writable> {
    @Override
    public int getPartition(Writable key, Writable value, int parts) {
      return Work.partition(plan, key, parts);
    }
  }

  /** The combiner, which also counts its groups. */
  public static class Combining extends Planned
      implements Reducer<Writable, Writable, Writable, Writable> {
    @Override
    public void reduce(Writable key, Iterator<Writable> values,
        OutputCollector<Writable, Writable> out, Reporter reporter) throws IOException {
      reporter.incrCounter(RandomJobs.GROUP, "COMBINED_GROUPS", 1);
      Work.<IOException>combine(plan, key, values, out::collect);
    }
  }

  /** The reducer. */
  public static class Reducing extends Planned
      implements Reducer<Writable, Writable, Writable, Writable> {
    @Override
    public void reduce(Writable key, Iterator<Writable> values,
        OutputCollector<Writable, Writable> out, Reporter reporter) throws IOException {
      Work.<IOException>reduce(plan, key, values, out::collect);
    }
  }
}

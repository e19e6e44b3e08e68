import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.util.ToolRunner;

/** Counts each user's sessions with a secondary sort. A line is "user,second,page". */
public class CountSessions extends RaceJob {
  /** A longer pause starts a new session. */
  private static final long MAX_PAUSE_SECONDS = 1800;

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new CountSessions(), args));
  }

  @Override
  void describe(Job job) {
    job.setMapperClass(Parse.class);
    job.setMapOutputKeyClass(Visit.class);
    job.setMapOutputValueClass(NullWritable.class);
    job.setPartitionerClass(PartByUser.class);
    job.setGroupingComparatorClass(GroupByUser.class);
    job.setReducerClass(Count.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** A key that sorts by the user, and then by the time. */
  public static class Visit implements WritableComparable<Visit> {
    private final Text user = new Text();
    private long second;

    @Override
    public void write(DataOutput out) throws IOException {
      user.write(out);
      out.writeLong(second);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      user.readFields(in);
      second = in.readLong();
    }

    @Override
    public int compareTo(Visit other) {
      int byUser = user.compareTo(other.user);
      return byUser != 0 ? byUser : Long.compare(second, other.second);
    }
  }

  /** Turns a line into a key. */
  public static class Parse extends Mapper<LongWritable, Text, Visit, NullWritable> {
    private final Visit visit = new Visit();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split(",");
      visit.user.set(fields[0]);
      visit.second = Long.parseLong(fields[1]);
      context.write(visit, NullWritable.get());
    }
  }

  /** Sends all of a user's visits to one reducer. */
  public static class PartByUser extends Partitioner<Visit, NullWritable> {
    @Override
    public int getPartition(Visit visit, NullWritable none, int reducers) {
      return (visit.user.hashCode() & Integer.MAX_VALUE) % reducers;
    }
  }

  /** Gives all of a user's visits to one call of the reducer. */
  public static class GroupByUser extends WritableComparator {
    public GroupByUser() {
      super(Visit.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable left, WritableComparable right) {
      return ((Visit) left).user.compareTo(((Visit) right).user);
    }
  }

  /** Reads the times from the key, which moves on with each value. */
  public static class Count extends Reducer<Visit, NullWritable, Text, IntWritable> {
    @Override
    protected void reduce(Visit visit, Iterable<NullWritable> values, Context context)
        throws IOException, InterruptedException {
      int sessions = 1;
      long previous = visit.second;
      for (NullWritable none : values) {
        if (visit.second - previous > MAX_PAUSE_SECONDS) {
          sessions++;
        }
        previous = visit.second;
      }
      context.write(visit.user, new IntWritable(sessions));
    }
  }
}

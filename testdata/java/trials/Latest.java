import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Lists each user's pages, the latest first. Its reducer fails on the page "crash". */
public class Latest {
  /** It has no toString, so mr shows its fields. */
  public static class Visit implements WritableComparable<Visit> {
    String user;
    int time;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(user);
      out.writeInt(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      user = in.readUTF();
      time = in.readInt();
    }

    @Override
    public int compareTo(Visit other) {
      int order = user.compareTo(other.user);
      return order != 0 ? order : Integer.compare(other.time, time);
    }
  }

  public static class ByUser extends WritableComparator {
    public ByUser() {
      super(Visit.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable first, WritableComparable second) {
      return ((Visit) first).user.compareTo(((Visit) second).user);
    }
  }

  public static class Visits extends Mapper<LongWritable, Text, Visit, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split(" ");
      Visit visit = new Visit();
      visit.user = fields[0];
      visit.time = Integer.parseInt(fields[1]);
      context.write(visit, new Text(fields[2]));
    }
  }

  public static class Pages extends Reducer<Visit, Text, Text, Text> {
    @Override
    protected void reduce(Visit visit, Iterable<Text> pages, Context context)
        throws IOException, InterruptedException {
      List<String> names = new ArrayList<>();
      for (Text page : pages) {
        if (page.toString().equals("crash")) {
          throw new IllegalStateException("no such page");
        }
        names.add(page.toString());
      }
      context.write(new Text(visit.user), new Text(String.join(",", names)));
    }
  }

  public static void main(String[] words) throws Exception {
    Job job = Job.getInstance();
    job.setJarByClass(Latest.class);
    job.setMapperClass(Visits.class);
    job.setReducerClass(Pages.class);
    job.setGroupingComparatorClass(ByUser.class);
    job.setMapOutputKeyClass(Visit.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(words[0]));
    FileOutputFormat.setOutputPath(job, new Path(words[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}

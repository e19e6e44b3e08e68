import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Goes on after a map fails, a reduce fails and a job is refused. */
public class Survivor {
  /** Fails on a line that is not a number. */
  public static class Numbers extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line, new IntWritable(Integer.parseInt(line.toString())));
    }
  }

  /** Writes a record and then fails. */
  public static class Refuse extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      context.write(word, new IntWritable(0));
      throw new IOException("no more words");
    }
  }

  public static void main(String[] args) throws Exception {
    Job badMap = Jobs.create("text", "out/map");
    badMap.setMapperClass(Numbers.class);
    System.out.println(badMap.waitForCompletion(true) + " " + badMap.getJobState());

    Job badReduce = Jobs.countWords("text", "out/reduce");
    badReduce.setReducerClass(Refuse.class);
    System.out.println(badReduce.waitForCompletion(true) + " " + badReduce.getJobState());

    Jobs.run(Jobs.countWords("stop.txt", "out/good"));
    for (Job refused : List.of(
        Jobs.countWords("text", "out/good"), Jobs.countWords("missing", "out/none"))) {
      try {
        refused.submit();
      } catch (IOException refusal) {
        System.out.println(refusal.getClass().getSimpleName());
      }
    }
  }
}

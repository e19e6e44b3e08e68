import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.util.ToolRunner;

/**
 * PageRank, with one job for each round. A line is a page, a tab, its rank and its links.
 * Ranks are in whole millionths, so that their sum is the same in any order.
 */
public class RankPages extends RaceJob {
  private static final int ROUNDS = 20;
  private static final long MIN_RANK = 150_000;
  private static final long DAMPING_PERCENT = 85;
  /** Marks the value that carries a page's links to the next round. */
  private static final String LINKS = "=";

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new RankPages(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    String input = args[0];
    for (int round = 1; round <= ROUNDS; round++) {
      String output = round == ROUNDS ? args[1] : args[1] + "-rounds/" + round;
      if (!runOnce(input, output)) {
        return 1;
      }
      input = output;
    }
    return 0;
  }

  @Override
  void describe(Job job) {
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(Divide.class);
    job.setReducerClass(Collect.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
  }

  /** Divides a page's rank among the pages that it links to. */
  public static class Divide extends Mapper<Text, Text, Text, Text> {
    @Override
    protected void map(Text page, Text state, Context context)
        throws IOException, InterruptedException {
      String[] fields = state.toString().split(" ", 2);
      context.write(page, new Text(LINKS + fields[1]));
      String[] targets = fields[1].split(" ");
      for (String target : targets) {
        long share = Long.parseLong(fields[0]) / targets.length;
        context.write(new Text(target), new Text(Long.toString(share)));
      }
    }
  }

  /** Makes a page's new rank from the shares that it was sent. */
  public static class Collect extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text page, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      long shares = 0;
      String links = "";
      for (Text value : values) {
        String text = value.toString();
        if (text.startsWith(LINKS)) {
          links = text.substring(LINKS.length());
        } else {
          shares += Long.parseLong(text);
        }
      }
      long rank = MIN_RANK + shares * DAMPING_PERCENT / 100;
      context.write(page, new Text(rank + " " + links));
    }
  }
}

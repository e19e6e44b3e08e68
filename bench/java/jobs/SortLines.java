import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.util.ToolRunner;

/** Sorts lines by the text before their first tab. The shuffle does all the work. */
public class SortLines extends RaceJob {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new SortLines(), args));
  }

  @Override
  void describe(Job job) {
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
  }
}

import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Counts lines by their first word. It lies in extra.jar, which jobs.jar knows nothing of. */
public class FirstWords extends Mapper<LongWritable, Text, Text, IntWritable> {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    context.write(new Text(line.toString().split(" ")[0]), new IntWritable(1));
  }
}

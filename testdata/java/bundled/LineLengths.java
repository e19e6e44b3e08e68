import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Counts lines by their length. It lies in a jar under lib/ in jobs.jar. */
public class LineLengths extends Mapper<LongWritable, Text, Text, IntWritable> {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    context.write(new Text(line.getLength() + " bytes"), new IntWritable(1));
  }
}

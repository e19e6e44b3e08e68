import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapreduce.Reducer;

/** Adds up the counts of each key. */
public class Sum<K> extends Reducer<K, IntWritable, K, IntWritable> {
  @Override
  protected void reduce(K key, Iterable<IntWritable> counts, Context context)
      throws IOException, InterruptedException {
    int sum = 0;
    for (IntWritable count : counts) {
      sum += count.get();
    }
    context.write(key, new IntWritable(sum));
  }
}

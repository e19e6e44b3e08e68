import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainReducer;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Chains two mappers before the reducer, and one after it. */
public class Chain {
  /** Drops the words that are shorter than its own configuration allows. */
  public static class LongWords extends Mapper<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void map(Text word, IntWritable count, Context context)
        throws IOException, InterruptedException {
      if (word.getLength() >= context.getConfiguration().getInt("words.least", 0)) {
        context.write(word, count);
      }
    }
  }

  private static Configuration least(int length) {
    Configuration conf = new Configuration(false);
    conf.setInt("words.least", length);
    return conf;
  }

  public static void main(String[] args) throws Exception {
    Job job = Jobs.create("text", "out");
    ChainMapper.addMapper(job, TokenCounterMapper.class,
        Object.class, Text.class, Text.class, IntWritable.class, least(0));
    ChainMapper.addMapper(job, LongWords.class,
        Text.class, IntWritable.class, Text.class, IntWritable.class, least(4));
    ChainReducer.setReducer(job, IntSumReducer.class,
        Text.class, IntWritable.class, Text.class, IntWritable.class, least(0));
    ChainReducer.addMapper(job, LongWords.class,
        Text.class, IntWritable.class, Text.class, IntWritable.class, least(5));
    Jobs.run(job);
  }
}

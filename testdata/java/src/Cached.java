import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Counts the words that are in none of the cached lists. Its arguments name them as tasks do. */
public class Cached extends Configured implements Tool {
  /** Opens each list with java.io, by its link name. */
  public static class Words extends Mapper<LongWritable, Text, Text, IntWritable> {
    private final Set<String> dropped = new HashSet<>();

    @Override
    protected void setup(Context context) throws IOException {
      for (String name : context.getConfiguration().getStrings("lists")) {
        try (BufferedReader list =
            new BufferedReader(new FileReader(name, StandardCharsets.UTF_8))) {
          dropped.addAll(list.lines().toList());
        }
      }
      context.getCounter("Cache", "files").increment(context.getCacheFiles().length);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        if (!dropped.contains(word)) {
          context.write(new Text(word), new IntWritable(1));
        }
      }
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    getConf().setStrings("lists", args);
    Job job = Jobs.countWords(getConf(), "text", "out");
    job.setMapperClass(Words.class);
    job.addCacheFile(new URI("stop.txt#common"));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Cached(), args));
  }
}

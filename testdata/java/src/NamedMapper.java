import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Counts with the mapper that its argument names, which lies in another jar. */
public class NamedMapper extends Configured implements Tool {
  @Override
  public int run(String[] args) throws Exception {
    Job job = Jobs.countWords(getConf(), "text", "out");
    job.setMapperClass(getConf().getClassByName(args[0]).asSubclass(Mapper.class));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new NamedMapper(), args));
  }
}

import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/** Passes word counts through gzip, bzip2 and a SequenceFile, and then ranks them. */
public class Compressed {
  /** Reads a word and its count, and emits them the other way round. */
  public static class ByCount extends Mapper<Text, Text, LongWritable, Text> {
    @Override
    protected void map(Text word, Text count, Context context)
        throws IOException, InterruptedException {
      context.write(new LongWritable(Long.parseLong(count.toString())), word);
    }
  }

  /** Lists the words that share a count. */
  public static class Ties extends Reducer<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void reduce(LongWritable count, Iterable<Text> words, Context context)
        throws IOException, InterruptedException {
      Set<String> sorted = new TreeSet<>();
      for (Text word : words) {
        sorted.add(word.toString());
      }
      context.write(count, new Text(String.join(" ", sorted)));
    }
  }

  public static void main(String[] args) throws Exception {
    Job count = Jobs.countWords("text", "out/gzip");
    count.getConfiguration().setBoolean("mapreduce.map.output.compress", true);
    FileOutputFormat.setOutputCompressorClass(count, GzipCodec.class);
    Jobs.run(count);

    Job turn = Jobs.create("out/gzip", "out/sequence");
    turn.setInputFormatClass(KeyValueTextInputFormat.class);
    turn.setMapperClass(ByCount.class);
    turn.setNumReduceTasks(0);
    turn.setOutputKeyClass(LongWritable.class);
    turn.setOutputValueClass(Text.class);
    turn.setOutputFormatClass(SequenceFileOutputFormat.class);
    Jobs.run(turn);

    Job rank = Jobs.create("out/sequence", "out/bzip2");
    rank.setInputFormatClass(SequenceFileInputFormat.class);
    rank.setSortComparatorClass(LongWritable.DecreasingComparator.class);
    rank.setReducerClass(Ties.class);
    rank.setOutputKeyClass(LongWritable.class);
    rank.setOutputValueClass(Text.class);
    FileOutputFormat.setOutputCompressorClass(rank, BZip2Codec.class);
    Jobs.run(rank);
  }
}

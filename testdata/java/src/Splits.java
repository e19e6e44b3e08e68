import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;

/** Shows what each map is given by several input formats. */
public class Splits {
  /** Emits one record for its whole split, from a run method of its own. */
  public static class Describe extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    public void run(Context context)
        throws IOException, InterruptedException {
      int lines = 0;
      while (context.nextKeyValue()) {
        lines++;
      }
      String name = "combined";
      if (context.getInputSplit() instanceof FileSplit split) {
        name = split.getPath().getName() + ":" + split.getStart() + "+" + split.getLength();
      }
      context.write(new Text(name), new IntWritable(lines));
    }
  }

  private static Job describe(String output) throws IOException {
    Job job = Jobs.create("text", output);
    job.setMapperClass(Describe.class);
    return job;
  }

  public static void main(String[] args) throws Exception {
    Job lines = describe("out/lines");
    lines.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.setNumLinesPerSplit(lines, 2);
    Jobs.run(lines);

    Job combined = describe("out/combined");
    combined.setInputFormatClass(CombineTextInputFormat.class);
    Jobs.run(combined);

    Job small = describe("out/small");
    FileInputFormat.setMaxInputSplitSize(small, 40);
    Jobs.run(small);
  }
}

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.util.ToolRunner;

/** Counts the pairs of neighbouring words. */
public class CountBigrams extends RaceJob {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new CountBigrams(), args));
  }

  @Override
  void describe(Job job) {
    job.setMapperClass(PairUp.class);
    job.setCombinerClass(Sum.class);
    job.setReducerClass(Sum.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Bigram.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** A key with no raw comparator, so it must be read into an object to be compared. */
  public static class Bigram implements WritableComparable<Bigram> {
    private String first;
    private String second;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(first);
      out.writeUTF(second);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      first = in.readUTF();
      second = in.readUTF();
    }

    @Override
    public int compareTo(Bigram other) {
      int byFirst = first.compareTo(other.first);
      return byFirst != 0 ? byFirst : second.compareTo(other.second);
    }

    @Override
    public int hashCode() {
      return first.hashCode() * 31 + second.hashCode();
    }

    @Override
    public String toString() {
      return first + " " + second;
    }
  }

  /** Writes each word together with the next one. */
  public static class PairUp extends Mapper<LongWritable, Text, Bigram, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] words = line.toString().trim().split(" ");
      Bigram bigram = new Bigram();
      for (int i = 0; i + 1 < words.length; i++) {
        bigram.first = words[i];
        bigram.second = words[i + 1];
        context.write(bigram, new IntWritable(1));
      }
    }
  }
}

import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.avro.mapreduce.AvroKeyInputFormat;
import org.apache.avro.mapreduce.AvroKeyOutputFormat;
import org.apache.commons.lang.WordUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Shuffles Avro data into an Avro file, and turns that into text in a second job. */
public class AvroWords {
  /** Emits the length of each word, which it capitalizes with Commons Lang 2. */
  public static class Words
      extends Mapper<LongWritable, Text, AvroKey<CharSequence>, AvroValue<Integer>> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : WordUtils.capitalizeFully(line.toString()).split(" ")) {
        context.write(new AvroKey<>(word), new AvroValue<>(word.length()));
      }
    }
  }

  /** Writes each word once, with its letters counted over all of its uses. */
  public static class Letters
      extends Reducer<AvroKey<CharSequence>, AvroValue<Integer>, AvroKey<String>, NullWritable> {
    @Override
    protected void reduce(
        AvroKey<CharSequence> word, Iterable<AvroValue<Integer>> lengths, Context context)
        throws IOException, InterruptedException {
      int letters = 0;
      for (AvroValue<Integer> length : lengths) {
        letters += length.datum();
      }
      context.write(new AvroKey<>(word.datum() + ":" + letters), NullWritable.get());
    }
  }

  public static void main(String[] args) throws Exception {
    Schema string = Schema.create(Schema.Type.STRING);
    Job store = Jobs.create("text", "stored");
    store.setMapperClass(Words.class);
    store.setReducerClass(Letters.class);
    AvroJob.setMapOutputKeySchema(store, string);
    AvroJob.setMapOutputValueSchema(store, Schema.create(Schema.Type.INT));
    AvroJob.setOutputKeySchema(store, string);
    store.setOutputFormatClass(AvroKeyOutputFormat.class);
    Jobs.run(store);

    Job print = Jobs.create("stored", "out");
    print.setInputFormatClass(AvroKeyInputFormat.class);
    print.setNumReduceTasks(0);
    Jobs.run(print);
    FileSystem.get(print.getConfiguration()).delete(new Path("stored"), true);
  }
}

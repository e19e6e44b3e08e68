import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/** Stores the user's own types in SequenceFiles, and reads them in a second job. */
public class OwnSequence {
  public static void main(String[] args) throws Exception {
    Job store = Jobs.create("sales", "out/stored");
    store.setMapperClass(SecondarySort.Sales.class);
    store.setOutputKeyClass(ShopDay.class);
    store.setOutputValueClass(Sale.class);
    store.setNumReduceTasks(2);
    store.setOutputFormatClass(SequenceFileOutputFormat.class);
    FileOutputFormat.setOutputCompressorClass(store, DefaultCodec.class);
    SequenceFileOutputFormat.setOutputCompressionType(store, SequenceFile.CompressionType.BLOCK);
    Jobs.run(store);

    Job print = Jobs.create("out/stored", "out/printed");
    print.setInputFormatClass(SequenceFileInputFormat.class);
    print.setOutputKeyClass(ShopDay.class);
    print.setOutputValueClass(Sale.class);
    Jobs.run(print);
  }
}

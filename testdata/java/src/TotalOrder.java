import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;

/** Sorts across three reducers into MapFiles, and then looks keys up in them. */
public class TotalOrder {
  public static void main(String[] args) throws Exception {
    Job job = Jobs.create("shops.tsv", "out/sorted");
    Configuration conf = job.getConfiguration();
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setOutputValueClass(Text.class);
    job.setOutputFormatClass(MapFileOutputFormat.class);
    job.setNumReduceTasks(3);
    job.setPartitionerClass(TotalOrderPartitioner.class);
    TotalOrderPartitioner.setPartitionFile(conf, new Path("out/cuts"));
    InputSampler.writePartitionFile(job, new InputSampler.SplitSampler<Text, Text>(100));
    Jobs.run(job);

    TotalOrderPartitioner<Text, Text> partitioner = new TotalOrderPartitioner<>();
    partitioner.setConf(conf);
    MapFile.Reader[] readers = MapFileOutputFormat.getReaders(new Path("out/sorted"), conf);
    for (String shop : List.of("bergen", "kyiv", "oslo", "turin")) {
      Writable country =
          MapFileOutputFormat.getEntry(readers, partitioner, new Text(shop), new Text());
      System.out.println(shop + " " + country);
    }
  }
}

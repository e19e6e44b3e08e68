import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Names a cluster and absolute paths in its source. No host has a name that ends in .invalid. */
public class Homework {
  private static final String CLUSTER = "hdfs://cluster.invalid:9000";

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("fs.defaultFS", CLUSTER);
    // Only the recorder sets reference.framework, because real Hadoop would look for YARN.
    conf.set("mapreduce.framework.name", conf.get("reference.framework", "yarn"));
    conf.set("yarn.resourcemanager.hostname", "cluster.invalid");

    FileSystem files = FileSystem.get(new URI(CLUSTER), conf);
    files.mkdirs(new Path("/homework"));
    files.copyFromLocalFile(new Path("text"), new Path("/homework/in"));
    Jobs.run(Jobs.countWords(conf, CLUSTER + "/homework/in", "/homework/out"));
    System.out.println(files.exists(new Path(CLUSTER + "/homework/out/_SUCCESS")));
    files.copyToLocalFile(new Path("/homework/out"), new Path("out"));
  }
}

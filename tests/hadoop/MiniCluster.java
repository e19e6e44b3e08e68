import java.io.File;
import java.io.OutputStream;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Starts HDFS and YARN in a folder, writes the clients' site files to its conf/, prints "ready", and stops when
 * standard input closes: MiniCluster.java FOLDER
 */
public class MiniCluster {
  static final String[] RACKS = {"/rack1", "/rack1", "/rack2"};

  public static void main(String[] args) {
    try {
      requireLoopbackOnly();
      serve(Path.of(args[0]).toAbsolutePath());
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
    System.exit(0); // some of Hadoop's threads never end
  }

  /** The shuffle and each job's master listen on every address, whatever the settings, and ask for no password. */
  static void requireLoopbackOnly() throws Exception {
    for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces()))
      if (device.isUp() && !device.isLoopback())
        throw new IllegalStateException("the cluster would be open on " + device.getName() + "; use with_cluster.sh");
  }

  static void serve(Path folder) throws Exception {
    System.setProperty("test.build.data", folder.resolve("data").toString());
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
    conf.set("dfs.namenode.fs-limits.min-block-size", "512");
    conf.set("dfs.replication", "2");
    conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
    conf.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "100");
    conf.set("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "100");
    conf.set("yarn.log-aggregation-enable", "true");
    conf.set("yarn.nodemanager.remote-app-log-dir", "/logs");
    conf.set("yarn.app.mapreduce.am.staging-dir", "/staging");
    conf.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "8192");
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "0.5");
    conf.set("mapreduce.client.completion.pollinterval", "200");

    File hdfsFolder = folder.resolve("hdfs").toFile();
    try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, hdfsFolder).numDataNodes(RACKS.length).racks(RACKS).build();
        MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn", 1)) {
      hdfs.waitActive();
      conf.set("fs.defaultFS", hdfs.getURI().toString());
      hdfs.getFileSystem().mkdirs(hdfs.getFileSystem().getHomeDirectory());
      yarn.init(conf);
      yarn.start();
      writeSiteFiles(yarn.getConfig(), Files.createDirectories(folder.resolve("conf")));
      System.out.println("ready");
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** Only what a client needs, so that all else has Hadoop's defaults. */
  static void writeSiteFiles(Configuration live, Path folder) throws Exception {
    write(live, folder.resolve("core-site.xml"), List.of("fs.defaultFS"));
    write(live, folder.resolve("hdfs-site.xml"), List.of("dfs.namenode.http-address", "dfs.replication"));
    write(live, folder.resolve("yarn-site.xml"), List.of(
        "yarn.is.minicluster", // containers then get the client's classpath
        "yarn.log-aggregation-enable",
        "yarn.nodemanager.remote-app-log-dir",
        "yarn.resourcemanager.address",
        "yarn.resourcemanager.scheduler.address",
        "yarn.resourcemanager.webapp.address"));
    write(live, folder.resolve("mapred-site.xml"), List.of(
        "mapreduce.framework.name",
        "mapreduce.client.completion.pollinterval",
        "mapreduce.jobhistory.address",
        "mapreduce.jobhistory.webapp.address",
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms",
        "yarn.app.mapreduce.am.staging-dir"));
  }

  static void write(Configuration live, Path file, List<String> names) throws Exception {
    Configuration site = new Configuration(false);
    for (String name : names) site.set(name, live.get(name));
    try (OutputStream out = Files.newOutputStream(file)) {
      site.writeXml(out);
    }
  }
}

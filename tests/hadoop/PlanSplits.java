import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.*;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Plans splits over made-up files in one folder. Input lines are "set NAME VALUE", "file NAME LENGTH BLOCK_SIZE",
 * "block LENGTH /RACK/HOST:PORT..." and "plan CLASS". Each plan prints a JSON line, and the next starts afresh.
 */
public class PlanSplits {
  static final Path FOLDER = new Path("made-up:/data");
  static final Map<String, FileStatus> files = new TreeMap<>();
  static final Map<String, List<BlockLocation>> blocks = new HashMap<>();

  public static class MadeUpFileSystem extends RawLocalFileSystem {
    @Override public URI getUri() {
      return URI.create("made-up:///");
    }

    @Override public Path getInitialWorkingDirectory() {
      return FOLDER;
    }

    @Override public FileStatus getFileStatus(Path path) throws IOException {
      if (path.equals(FOLDER)) return new FileStatus(0, true, 0, 0, 0, FOLDER);
      throw new FileNotFoundException(path.toString());
    }

    @Override public FileStatus[] listStatus(Path folder) {
      return files.values().toArray(FileStatus[]::new);
    }

    /** A file with no listed blocks lies where a local one does. */
    @Override public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) throws IOException {
      List<BlockLocation> listed = blocks.get(file.getPath().getName());
      return listed == null ? super.getFileBlockLocations(file, start, length) : listed.toArray(BlockLocation[]::new);
    }
  }

  public static void main(String[] args) throws Exception {
    org.apache.log4j.Logger.getRootLogger().setLevel(org.apache.log4j.Level.WARN);
    JobConf base = new JobConf();
    base.setClassLoader(PlanSplits.class.getClassLoader());
    base.setClass("fs.made-up.impl", MadeUpFileSystem.class, FileSystem.class);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(base, FOLDER);
    JobConf conf = new JobConf(base);
    String file = null;
    long offset = 0;
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ");
      switch (words[0]) {
        case "set" -> conf.set(words[1], words[2]);
        case "file" -> {
          file = words[1];
          offset = 0;
          long length = Long.parseLong(words[2]), blockSize = Long.parseLong(words[3]);
          files.put(file, new FileStatus(length, false, 1, blockSize, 0, new Path(FOLDER, file)));
        }
        case "block" -> {
          long length = Long.parseLong(words[1]);
          String[] places = Arrays.copyOfRange(words, 2, words.length);
          String[] names = Arrays.stream(places).map(p -> p.substring(p.lastIndexOf('/') + 1)).toArray(String[]::new);
          String[] hosts = Arrays.stream(names).map(name -> name.split(":")[0]).toArray(String[]::new);
          blocks.computeIfAbsent(file, k -> new ArrayList<>()).add(new BlockLocation(names, hosts, places, offset, length));
          offset += length;
        }
        case "plan" -> {
          System.out.println(plan(words[1], conf));
          files.clear();
          blocks.clear();
          conf = new JobConf(base);
        }
        default -> throw new IllegalArgumentException(line);
      }
    }
  }

  static List<String> plan(String formatClass, JobConf conf) throws Exception {
    Object format = ReflectionUtils.newInstance(Class.forName(formatClass), conf);
    List<?> splits = format instanceof org.apache.hadoop.mapred.InputFormat<?, ?> old
        ? Arrays.asList(old.getSplits(conf, conf.getNumMapTasks()))
        : ((org.apache.hadoop.mapreduce.InputFormat<?, ?>) format).getSplits(new JobContextImpl(conf, null));
    List<String> answer = new ArrayList<>();
    for (Object split : splits) {
      List<String> parts = new ArrayList<>();
      if (split instanceof org.apache.hadoop.mapred.FileSplit s) parts.add(part(s.getPath(), s.getStart(), s.getLength()));
      else if (split instanceof FileSplit s) parts.add(part(s.getPath(), s.getStart(), s.getLength()));
      else if (split instanceof CombineFileSplit s)
        for (int i = 0; i < s.getNumPaths(); i++) parts.add(part(s.getPath(i), s.getOffset(i), s.getLength(i)));
      String[] hosts = ((org.apache.hadoop.mapreduce.InputSplit) split).getLocations();
      answer.add("[" + parts + "," + Arrays.stream(hosts).map(host -> '"' + host + '"').toList() + "]");
    }
    return answer;
  }

  static String part(Path path, long start, long length) {
    return "[\"" + path.getName() + "\"," + start + "," + length + "]";
  }
}

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.util.ReflectionUtils;

/** Hadoop's side of interop.py. A request is a line of NUL-separated words, and so is its answer. */
public class Interop {
  static final JobConf CONF = new JobConf();
  static FileSystem files;

  public static void main(String[] args) throws Exception {
    org.apache.log4j.Logger.getRootLogger().setLevel(org.apache.log4j.Level.ERROR);
    files = FileSystem.getLocal(CONF).getRaw();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String request; (request = requests.readLine()) != null; ) {
      String[] words = request.split("\0");
      List<Object> answer = new ArrayList<>(List.of("ok"));
      try {
        switch (words[0]) {
          case "write" -> write(words[1], words[2], words[3], new Path(words[4]));
          case "read" -> read(new Path(words[1]), words[2], words[3]);
          case "splits" -> describeSplits(new Path(words[1]), answer);
          case "settings" -> describeSettings(new Path(words[1]), answer);
          default -> throw new IllegalArgumentException(words[0]);
        }
      } catch (Exception | LinkageError error) {
        answer = List.of("failed", error);
      }
      System.out.println(String.join("\0", answer.stream().map(word -> escaped(word.toString())).toList()));
    }
  }

  static String escaped(String word) {
    return java.net.URLEncoder.encode(word, StandardCharsets.UTF_8);
  }

  static Object create(String className) throws Exception {
    return ReflectionUtils.newInstance(CONF.getClassByName(className), CONF);
  }

  static void write(String form, String codecClass, String source, Path target) throws Exception {
    var codec = (CompressionCodec) create(codecClass);
    if (form.equals("text")) {
      try (var out = codec.createOutputStream(files.create(target))) {
        // Writes of both sizes, since snappy and lz4 put a large one in a block of several chunks.
        byte[] text = Files.readAllBytes(java.nio.file.Path.of(source));
        int half = text.length / 2;
        for (int at = 0; at < half; at += 1000) out.write(text, at, Math.min(1000, half - at));
        out.write(text, half, text.length - half);
      }
      return;
    }
    var small = new Configuration(CONF);
    small.setInt("io.seqfile.compress.blocksize", 50_000);
    try (var stream = files.create(target); var out = SequenceFile.createWriter(small,
        SequenceFile.Writer.stream(stream), SequenceFile.Writer.syncInterval(2000),
        SequenceFile.Writer.keyClass(Text.class), SequenceFile.Writer.valueClass(Text.class),
        SequenceFile.Writer.compression(SequenceFile.CompressionType.valueOf(form), codec))) {
      for (String line : Files.readAllLines(java.nio.file.Path.of(source))) {
        String[] pair = line.split("\t", 2);
        out.append(new Text(pair[0]), new Text(pair[1]));
      }
      // Asks for marks with no record after them.
      out.sync();
      out.sync();
    }
  }

  static TaskSplitMetaInfo[] index(Path job) throws IOException {
    return SplitMetaInfoReader.readSplitMetaInfo(new JobID("interop", 1), files, CONF, job);
  }

  /** As a map task finds its split. */
  static Writable split(TaskSplitMetaInfo entry) throws Exception {
    try (var in = files.open(new Path(entry.getSplitLocation()))) {
      in.seek(entry.getStartOffset());
      var split = (Writable) create(Text.readString(in));
      split.readFields(in);
      return split;
    }
  }

  /** Writes the records of each staged split to a numbered file. */
  @SuppressWarnings("unchecked")
  static void read(Path job, String formatClass, String folder) throws Exception {
    var format = (InputFormat<Object, Object>) create(formatClass);
    int map = 0;
    for (var entry : index(job)) {
      try (var records = format.getRecordReader((InputSplit) split(entry), CONF, Reporter.NULL);
          var out = Files.newBufferedWriter(java.nio.file.Path.of(folder, String.format("part-%05d", map++)))) {
        Object key = records.createKey(), value = records.createValue();
        while (records.next(key, value)) out.write(key + "\t" + value + "\n");
      }
    }
  }

  /** For each split: its class, hosts and indexed length, then the path, start and length of each part. */
  static void describeSplits(Path job, List<Object> answer) throws Exception {
    for (var entry : index(job)) {
      Writable split = split(entry);
      List<Object> row = new ArrayList<>(
          List.of(split.getClass().getName(), String.join(",", entry.getLocations()), entry.getInputDataLength()));
      if (split instanceof FileSplit s) {
        Collections.addAll(row, s.getPath().toUri().getPath(), s.getStart(), s.getLength());
      } else if (split instanceof org.apache.hadoop.mapreduce.lib.input.FileSplit s) {
        Collections.addAll(row, s.getPath().toUri().getPath(), s.getStart(), s.getLength());
      } else if (split instanceof org.apache.hadoop.mapreduce.lib.input.CombineFileSplit s) {
        for (int i = 0; i < s.getNumPaths(); i++)
          Collections.addAll(row, s.getPath(i).toUri().getPath(), s.getOffset(i), s.getLength(i));
      } else {
        for (String name : List.of("firstRow", "rowCount")) {
          var field = split.getClass().getDeclaredField(name);
          field.setAccessible(true);
          row.add(field.get(split));
        }
      }
      answer.add(String.join("\t", row.stream().map(Object::toString).toList()));
    }
  }

  static void describeSettings(Path job, List<Object> answer) {
    var settings = new Configuration(false);
    settings.addResource(new Path(job, "job.xml"));
    for (var setting : settings) Collections.addAll(answer, setting.getKey(), setting.getValue());
  }
}

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** Sums up a job's output, leaving out what Hadoop leaves to chance. */
final class Digests {
  private Digests() {}

  /** The names in the folder, and a digest of each part. */
  static String ofFolder(Plan plan, Configuration settings, Path folder) throws IOException {
    List<String> names = new ArrayList<>();
    for (FileStatus file : folder.getFileSystem(settings).listStatus(folder)) {
      names.add(file.getPath().getName());
    }
    Collections.sort(names);
    List<String> digests = new ArrayList<>();
    for (String name : names) {
      if (name.startsWith("part-")) {
        digests.add(ofPart(plan, settings, new Path(folder, name)));
      }
    }
    if (plan.reducers > 0) {
      return "files=" + String.join(",", names) + "\tparts=" + String.join(",", digests);
    }
    // Splits of one size are numbered in the order in which the disk lists their files.
    Collections.sort(digests);
    String unnumbered = String.join(",", names).replaceAll("[0-9]", "N");
    return "files=" + unnumbered + "\tparts=" + String.join(",", digests);
  }

  private static String ofPart(Plan plan, Configuration settings, Path part) throws IOException {
    return switch (plan.output) {
      case SEQUENCE, BLOCK_SEQUENCE -> ofRecords(plan, settings, part);
      case MAP_FILE -> ofRecords(plan, settings, new Path(part, MapFile.DATA_FILE_NAME));
      default -> ofText(plan, settings, part);
    };
  }

  private static String ofText(Plan plan, Configuration settings, Path part) throws IOException {
    try (InputStream file = part.getFileSystem(settings).open(part);
        InputStream text = plan.output == Plan.Output.GZIP_TEXT ? new GZIPInputStream(file) : file) {
      byte[] bytes = text.readAllBytes();
      CRC32 digest = new CRC32();
      digest.update(bytes);
      return String.format("%d:%x", bytes.length, digest.getValue());
    }
  }

  /** The number of records, a digest of their order, and one of their content in any order. */
  private static String ofRecords(Plan plan, Configuration settings, Path part) throws IOException {
    try (SequenceFile.Reader in = new SequenceFile.Reader(settings, SequenceFile.Reader.file(part))) {
      Writable key = (Writable) ReflectionUtils.newInstance(in.getKeyClass(), settings);
      Writable value = (Writable) ReflectionUtils.newInstance(in.getValueClass(), settings);
      CRC32 order = new CRC32();
      long content = 0;
      int count = 0;
      while (in.next(key, value)) {
        CRC32 record = new CRC32();
        record.update(Work.bytes(key));
        record.update(Work.bytes(value));
        content += record.getValue();
        order.update(Work.bytes(Work.standard(plan, key)));
        if (!plan.keepsTies()) {
          order.update(Work.bytes(value));
        }
        count++;
      }
      return String.format("%s:%d:%x:%x", in.getCompressionType(), count, order.getValue(), content);
    }
  }
}

import java.io.PrintStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/** Saves what `hadoop fs -text` prints for many files, in one JVM. The arguments are pairs of a file and its copy. */
public class DecodeFiles {
  public static void main(String[] args) throws Exception {
    for (int index = 0; index < args.length; index += 2) {
      try (PrintStream copy = new PrintStream(args[index + 1])) {
        System.setOut(copy);
        if (ToolRunner.run(new FsShell(new Configuration()), new String[] {"-text", args[index]}) != 0) {
          System.exit(1);
        }
      }
    }
  }
}

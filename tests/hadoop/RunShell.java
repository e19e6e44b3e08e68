import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;

/**
 * Runs many `hadoop fs` command lines in one JVM, for random_fs.py.
 *
 * <p>A request is one line of fields parted by NUL: the working folder, standard input, and the words. The answer is
 * one line of fields parted by commas: the exit code, then standard output and standard error in Base64.
 */
public final class RunShell {
  private RunShell() {}

  public static void main(String[] arguments) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream answers = System.out;
    Configuration conf = new Configuration();
    conf.set("fs.defaultFS", "file:///");
    // This loads the native library, whose warning must not count as a command's first error.
    FileSystem.getLocal(conf);
    org.apache.hadoop.util.NativeCodeLoader.isNativeCodeLoaded();
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      answers.println(answer(conf, line.split("\0", -1)));
      answers.flush();
    }
  }

  private static String answer(Configuration conf, String[] fields) throws Exception {
    // A command leaves its checksum options in the cached file system.
    FileSystem.closeAll();
    FileSystem.getLocal(conf).setWorkingDirectory(new Path(fields[0]));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    System.setIn(new ByteArrayInputStream(fields[1].getBytes(StandardCharsets.UTF_8)));
    System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
    int code;
    try {
      code = new FsShell(conf).run(Arrays.copyOfRange(fields, 2, fields.length));
    } catch (FSError error) {
      // A failed write would end the JVM, with this code.
      System.err.println(error);
      code = 1;
    }
    Base64.Encoder base64 = Base64.getEncoder();
    String printed = base64.encodeToString(out.toByteArray()) + "," + base64.encodeToString(err.toByteArray());
    return (code & 255) + "," + printed;
  }
}

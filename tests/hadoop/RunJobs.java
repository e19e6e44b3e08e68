import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.security.Permission;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;

/** Runs one Hadoop program per input line (main class and arguments, parted by NUL) and prints its exit status. */
@SuppressWarnings("removal")
public class RunJobs {
  static class Exit extends SecurityException {
    private static final long serialVersionUID = 1;
    final int status;

    Exit(int status) {
      this.status = status;
    }
  }

  public static void main(String[] args) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    // Hadoop's programs end in System.exit, and only a security manager can intercept that.
    System.setSecurityManager(new SecurityManager() {
      @Override public void checkPermission(Permission permission) {}

      @Override public void checkPermission(Permission permission, Object context) {}

      @Override public void checkExit(int status) {
        throw new Exit(status);
      }
    });
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = jobs.readLine()) != null; ) {
      int status = run(line.split("\0", -1));
      FileSystem.closeAll(); // a cached file system would keep this job's block size
      answers.println(status);
    }
    System.setSecurityManager(null);
    System.exit(0);
  }

  static int run(String[] words) throws ReflectiveOperationException {
    Object args = Arrays.copyOfRange(words, 1, words.length);
    try {
      Class.forName(words[0]).getMethod("main", String[].class).invoke(null, args);
      return 0;
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Exit exit) return exit.status;
      thrown.getCause().printStackTrace();
      return 1;
    }
  }
}

package mr.bridge;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Stands in for {@code System.err}. A task's writes go to its log, and the rest goes through. */
final class TaskStderr extends OutputStream {
    private final PrintStream real = System.err;

    static void install() {
        System.setErr(new PrintStream(new TaskStderr(), true, StandardCharsets.UTF_8));
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        if (attempt == null || !attempt.log(bytes, start, length)) {
            real.write(bytes, start, length);
            real.flush();
        }
    }
}

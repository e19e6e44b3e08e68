package mr.bridge;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Stands in for {@code System.err}. A task's writes go to its log, and the rest goes through. */
final class TaskStderr extends OutputStream {
    private static boolean isStdoutCaptured;

    private final PrintStream real;
    private final boolean takesOnlyStudied;

    private TaskStderr(PrintStream real, boolean takesOnlyStudied) {
        this.real = real;
        this.takesOnlyStudied = takesOnlyStudied;
    }

    static void install() {
        System.setErr(new TaskStderr(System.err, false).printer());
    }

    /** What a studied task prints goes to its log too, since the tool's own answer goes there. */
    static synchronized void captureStdout() {
        if (!isStdoutCaptured) {
            isStdoutCaptured = true;
            System.setOut(new TaskStderr(System.out, true).printer());
        }
    }

    private PrintStream printer() {
        return new PrintStream(this, true, StandardCharsets.UTF_8);
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        TaskAttempt attempt = TaskAttempt.CURRENT.get();
        boolean isTasks = attempt != null && (attempt.study != null || !takesOnlyStudied);
        if (!isTasks || !attempt.log(bytes, start, length)) {
            real.write(bytes, start, length);
            real.flush();
        }
    }
}

package mr.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Stands in for a studied job's output format. It sends mr the lines of a text part. */
final class OutputLines extends Emitter {
    private static final int FRAME_BYTES = 64 << 10;

    private final TaskAttempt attempt;
    private final byte[] separator;
    /** Records as in a batch, each with its line as the key and with no value. */
    private final OutputBytes lines = new OutputBytes();
    /** Null unless an experiment asks for them. */
    private final RoundTrips roundTrips;

    OutputLines(TaskAttempt attempt) {
        this.attempt = attempt;
        separator = attempt.settings.get("mr.study.separator", "\t").getBytes(UTF_8);
        roundTrips = RoundTrips.ifWanted(attempt);
    }

    @Override
    public synchronized void write(Object key, Object value) throws IOException {
        attempt.tally.recordsOut++;
        if (roundTrips != null) {
            roundTrips.make(key, value);
        }
        boolean hasKey = key != null && !(key instanceof NullWritable);
        boolean hasValue = value != null && !(value instanceof NullWritable);
        if (!hasKey && !hasValue) {
            return;
        }
        int start = lines.reserve(Layout.SHORT_HEADER);
        if (hasKey) {
            Shown.write(key, lines);
        }
        if (hasKey && hasValue) {
            lines.write(separator, 0, separator.length);
        }
        if (hasValue) {
            Shown.write(value, lines);
        }
        Layout.writeHeader(lines, start, lines.length - start - Layout.SHORT_HEADER);
        if (lines.length >= FRAME_BYTES) {
            send();
        }
    }

    @Override
    public synchronized void close(TaskAttemptContext context) throws IOException {
        send();
    }

    private void send() throws IOException {
        attempt.connection.send(Tag.LINES, lines.bytes, 0, lines.length);
        lines.length = 0;
    }
}

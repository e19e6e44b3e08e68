package mr.bridge;

import java.io.EOFException;
import java.io.IOException;

/** Walks the records of one sorted run, which it asks mr for, a block at a time. */
final class RunCursor {
    final OutputBytes buffer = new OutputBytes();
    /** The current record. Only its key is sure to be in the buffer until {@link #loadValue}. */
    final Layout record;

    private final Connection connection;
    private final int number;
    private final int blockBytes;
    private int start;
    private boolean hasEnded;

    RunCursor(TaskAttempt attempt, int number, int blockBytes) {
        connection = attempt.connection;
        record = new Layout(attempt.study != null);
        this.number = number;
        this.blockBytes = blockBytes;
    }

    /** Moves to the next record, after the current one's value was loaded. False at the end. */
    boolean next() throws IOException {
        start = record.end;
        // Every record is longer than a long header.
        if (buffer.length - start < Layout.LONG_HEADER && !fill(Layout.LONG_HEADER)) {
            return false;
        }
        record.locate(buffer, start);
        load(record.keyEnd);
        return true;
    }

    int keyLength() {
        return record.storedKeyLength(buffer);
    }

    /** A merge holds a cursor for each of many runs, so a large value waits until it is needed. */
    void loadValue() throws IOException {
        load(record.end);
    }

    private void load(int end) throws IOException {
        if (end > buffer.length) {
            if (!fill(end - start)) {
                throw new EOFException("a run ends inside a record");
            }
            record.locate(buffer, start);
        }
    }

    /**
     * Brings so many bytes from the current record's start into the buffer. False if there are
     * fewer.
     */
    private boolean fill(int wanted) throws IOException {
        buffer.discard(start);
        buffer.shrinkTo(2 * Math.max(wanted, blockBytes));
        start = 0;
        record.end = 0;
        while (buffer.length < wanted && !hasEnded) {
            int asked = Math.max(blockBytes, wanted - buffer.length);
            synchronized (connection.exchange) {
                connection.send(new Message(Tag.MORE).number(number).number(asked));
                hasEnded = connection.receiveInto(buffer) == 0;
            }
        }
        return buffer.length >= wanted;
    }
}

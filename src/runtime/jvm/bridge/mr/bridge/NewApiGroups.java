package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/**
 * Groups by the rules of the new API. The key object moves on with each value, and a record belongs
 * to the group if the comparator finds its key equal to the key just before it.
 */
final class NewApiGroups extends Groups {
    /** Null if keys are equal exactly when their bytes are. */
    private final KeyOrder grouping;
    /** Whether the group's first value has been read, but not handed out. */
    private boolean holdsFirstValue;
    /** Whether the key object holds the key of the record that the input stands on. */
    private boolean isKeyCurrent;
    private KeyCopy previous = new KeyCopy();
    private KeyCopy latest = new KeyCopy();

    /** A key that outlasts its run's buffer. */
    private static final class KeyCopy {
        final OutputBytes bytes = new OutputBytes();
        final KeyOrder.Key key = new KeyOrder.Key();
    }

    NewApiGroups(ShuffleInput input, JobConf settings, KeyOrder grouping) throws IOException {
        super(input, settings);
        this.grouping = grouping;
        nextRecord();
        if (hasRecord) {
            copyKey();
        }
    }

    @Override
    boolean nextGroup() throws IOException {
        while (isInGroup) {
            nextRecordAsValue();
        }
        if (!hasRecord) {
            return false;
        }
        groupCount++;
        return nextRecordAsValue();
    }

    @Override
    public boolean hasNext() {
        return holdsFirstValue || isInGroup;
    }

    @Override
    void nextValue() throws IOException {
        if (holdsFirstValue) {
            holdsFirstValue = false;
        } else {
            nextRecordAsValue();
        }
    }

    /** Reads one key and value, whichever group they belong to. False at the end. */
    boolean nextRecordAsValue() throws IOException {
        if (!hasRecord) {
            return false;
        }
        holdsFirstValue = !isInGroup;
        if (!isKeyCurrent) {
            key = readKey(key);
            isKeyCurrent = true;
        }
        readValue();
        unreadRepeats--;
        isInGroup = unreadRepeats > 0 || nextRecordIsInGroup();
        return true;
    }

    private boolean nextRecordIsInGroup() throws IOException {
        isKeyCurrent = false;
        nextRecord();
        if (!hasRecord) {
            return false;
        }
        copyKey();
        if (grouping == null) {
            return previous.key.hasBytesOf(latest.key);
        }
        return grouping.compare(previous.key, latest.key) == 0;
    }

    private void copyKey() throws IOException {
        KeyCopy copy = previous;
        previous = latest;
        latest = copy;
        RunCursor cursor = input.current;
        int length = cursor.keyLength();
        copy.bytes.length = 0;
        copy.bytes.write(cursor.buffer.bytes, cursor.record.key, length);
        if (grouping == null) {
            copy.key.bytes = copy.bytes.bytes;
            copy.key.length = length;
        } else {
            grouping.load(copy.key, copy.bytes.bytes, 0, length);
        }
    }
}

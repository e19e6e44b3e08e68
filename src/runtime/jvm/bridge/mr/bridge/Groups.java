package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.mapred.JobConf;

/**
 * A partition as groups of values, for a reducer or a combiner. It is the iterator of each group.
 *
 * <p>As in Hadoop, one value object is filled again and again. The two APIs differ in what becomes
 * of the key object and in how groups are told apart, which the subclasses say.
 */
abstract class Groups implements Iterator<Object> {
    long groupCount;
    long recordCount;
    /** The objects that the user's code sees. */
    Object key;
    Object value;

    final Serialization keys;
    final Serialization values;
    final ShuffleInput input;
    /** Whether the input stands on a record, and how many of that record's repeats are unread. */
    boolean hasRecord;
    int unreadRepeats;
    /** Whether that record belongs to the current group. */
    boolean isInGroup;

    Groups(ShuffleInput input, JobConf settings) {
        this.input = input;
        keys = new Serialization(settings.getMapOutputKeyClass(), settings);
        values = new Serialization(settings.getMapOutputValueClass(), settings);
    }

    /** Moves to the next group, passing over what is left of this one. False at the end. */
    abstract boolean nextGroup() throws IOException;

    /** Fills {@link #value} with the group's next value. */
    abstract void nextValue() throws IOException;

    final void nextRecord() throws IOException {
        hasRecord = input.next();
        if (hasRecord) {
            unreadRepeats = input.current.record.repeats(input.current.buffer);
        }
    }

    final Object readKey(Object reused) throws IOException {
        RunCursor cursor = input.current;
        return keys.read(reused, cursor.buffer.bytes, cursor.record.key, cursor.keyLength());
    }

    final void readValue() throws IOException {
        RunCursor cursor = input.current;
        int length = cursor.record.storedValueLength(cursor.buffer);
        value = values.read(value, cursor.buffer.bytes, cursor.record.value(), length);
        recordCount++;
    }

    @Override
    public Object next() {
        if (!hasNext()) {
            throw new NoSuchElementException("iterate past last value");
        }
        try {
            nextValue();
        } catch (IOException thrown) {
            throw new UncheckedIOException("next value iterator failed", thrown);
        }
        return value;
    }
}

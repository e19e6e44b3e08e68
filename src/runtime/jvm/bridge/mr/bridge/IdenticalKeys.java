package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;

/** A grouping comparator for an experiment. Keys form a group if they are stored alike. */
final class IdenticalKeys extends Configured implements RawComparator<Object> {
    @Override
    public int compare(
            byte[] first, int start, int length, byte[] second, int secondStart, int secondLength) {
        return WritableComparator.compareBytes(
                first, start, length, second, secondStart, secondLength);
    }

    @Override
    public int compare(Object first, Object second) {
        OutputBytes ofFirst = stored(first);
        OutputBytes ofSecond = stored(second);
        return compare(ofFirst.bytes, 0, ofFirst.length, ofSecond.bytes, 0, ofSecond.length);
    }

    private OutputBytes stored(Object key) {
        OutputBytes out = new OutputBytes();
        try {
            new Serialization(key.getClass(), getConf()).write(key, out);
        } catch (IOException unwritable) {
            throw new UncheckedIOException(unwritable);
        }
        return out;
    }
}

package mr.bridge;

import java.io.IOException;
import java.util.Comparator;
import org.apache.hadoop.mapred.JobConf;

/**
 * Groups by the rules of the old API. The key object stays the group's first key, and a record
 * belongs to the group if the comparator finds its key equal to that object.
 */
final class OldApiGroups extends Groups {
    private final Comparator<Object> comparator;
    /** The key of the record that the input stands on. */
    private Object nextKey;

    @SuppressWarnings("unchecked")
    OldApiGroups(ShuffleInput input, JobConf settings, Comparator<?> comparator)
            throws IOException {
        super(input, settings);
        this.comparator = (Comparator<Object>) comparator;
        nextRecord();
    }

    @Override
    boolean nextGroup() throws IOException {
        while (isInGroup) {
            passValue();
        }
        if (!hasRecord) {
            return false;
        }
        // Hadoop's two key objects trade places for each group, which code that keeps one can see.
        Object previous = key;
        key = readKey(nextKey);
        nextKey = previous;
        isInGroup = true;
        groupCount++;
        return true;
    }

    @Override
    public boolean hasNext() {
        return isInGroup;
    }

    @Override
    void nextValue() throws IOException {
        readValue();
        passValue();
    }

    private void passValue() throws IOException {
        unreadRepeats--;
        if (unreadRepeats > 0) {
            return;
        }
        nextRecord();
        if (hasRecord) {
            nextKey = readKey(nextKey);
        }
        isInGroup = hasRecord && comparator.compare(key, nextKey) == 0;
    }
}

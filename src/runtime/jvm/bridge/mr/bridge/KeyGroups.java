package mr.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Tells, in a map, which stored keys a reducer will take for one group. */
final class KeyGroups {
    private final KeyOrder sorting;
    private final KeyOrder grouping;
    private final Known known;
    private final KeyOrder.Key left = new KeyOrder.Key();
    private final KeyOrder.Key right = new KeyOrder.Key();

    /** One key of each group that a job's maps have reported, in the job's order. */
    static final class Known {
        private static final int MAX_BYTES = 4 << 20;
        /** What an array and its place in the list take beside the key. */
        private static final int OVERHEAD_BYTES = 32;

        private final List<byte[]> keys = new ArrayList<>();
        private int bytes;
    }

    private KeyGroups(TaskAttempt attempt) {
        var settings = attempt.settings;
        sorting = attempt.sortOrder();
        var comparator = settings.getOutputValueGroupingComparator();
        grouping = new KeyOrder(comparator, settings.getMapOutputKeyClass(), settings);
        known = attempt.job.knownGroups;
    }

    /** Null if only keys with the same bytes form a group. */
    static KeyGroups ifWiderThanBytes(TaskAttempt attempt) {
        boolean hasComparator = attempt.settings.get(MRJobConfig.GROUP_COMPARATOR_CLASS) != null;
        return attempt.job.isSortedByMr && !hasComparator ? null : new KeyGroups(attempt);
    }

    int compareInOrder(byte[] first, byte[] second) {
        return compare(sorting, first, second);
    }

    boolean areOneGroup(byte[] first, byte[] second) {
        return compare(grouping, first, second) == 0;
    }

    /** The key that stands for this key's group in all the maps of the job. */
    byte[] identityOf(byte[] key) {
        synchronized (known) {
            int place = Collections.binarySearch(known.keys, key,
                    (one, other) -> areOneGroup(one, other) ? 0 : compareInOrder(one, other));
            if (place >= 0) {
                return known.keys.get(place);
            }
            if (known.bytes < Known.MAX_BYTES) {
                known.keys.add(-place - 1, key);
                known.bytes += key.length + Known.OVERHEAD_BYTES;
            }
            return key;
        }
    }

    private int compare(KeyOrder order, byte[] first, byte[] second) {
        try {
            order.load(left, first, 0, first.length);
            order.load(right, second, 0, second.length);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        return order.compare(left, right);
    }
}

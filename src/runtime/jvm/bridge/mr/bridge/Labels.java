package mr.bridge;

import org.apache.hadoop.mapred.JobConf;

/**
 * Appends to each key and value of a studied job what only the job's classes can tell about it.
 *
 * <pre>
 * key:   | stored key | hash | partition | 4 partitions, a byte each | text | text's length |
 * value: | stored value | text | text's length |
 * </pre>
 *
 * <p>The four bytes hold the key's partition under other numbers of reducers. The other numbers
 * take four bytes each. {@code study/labels.rs} reads all this.
 */
final class Labels {
    /** The numbers of reducers that an experiment may try. */
    private static final int[] OTHER_COUNTS = {2, 3, 5, 7};
    /** What a byte holds in place of a partition that is negative, or of no use otherwise. */
    private static final int NEGATIVE = 254;
    private static final int UNKNOWN = 255;
    private static final int KEY_NUMBER_BYTES = 2 * Integer.BYTES + OTHER_COUNTS.length;

    /** A partitioner is null if it has failed, or is not needed. */
    private final Partitioning[] others = new Partitioning[OTHER_COUNTS.length];
    private final Partitioning own;
    /** Null unless an experiment asks for them. */
    private final RoundTrips roundTrips;

    /** A combiner's records are partitioned anew, since mr may have given it several partitions. */
    Labels(TaskAttempt attempt, boolean isCombiners) {
        for (int index = 0; index < others.length; index++) {
            others[index] = partitioning(attempt, OTHER_COUNTS[index]);
        }
        roundTrips = RoundTrips.ifWanted(attempt);
        int reducers = attempt.settings.getNumReduceTasks();
        own = isCombiners && reducers > 1 ? partitioning(attempt, reducers) : null;
    }

    private static Partitioning partitioning(TaskAttempt attempt, int reducers) {
        JobConf settings = new TaskSettings(attempt.settings);
        settings.setNumReduceTasks(reducers);
        try {
            return new Partitioning(attempt, settings);
        } catch (ClassNotFoundException | RuntimeException | LinkageError notForThisCount) {
            return null;
        }
    }

    /** The length of a labelled key without its label. */
    static int storedKeyLength(OutputBytes buffer, int start, int end) {
        return storedValueLength(buffer, start, end) - KEY_NUMBER_BYTES;
    }

    static int storedValueLength(OutputBytes buffer, int start, int end) {
        return end - start - Integer.BYTES - buffer.getInt(end - Integer.BYTES);
    }

    void labelKey(Object key, Object value, int partition, OutputBytes out) {
        if (roundTrips != null) {
            roundTrips.make(key, value);
        }
        int at = out.reserve(KEY_NUMBER_BYTES);
        out.putInt(at, hashOf(key));
        out.putInt(at + Integer.BYTES, own != null ? own.of(key, value) : partition);
        for (int index = 0; index < others.length; index++) {
            out.bytes[at + 2 * Integer.BYTES + index] = (byte) otherPartition(index, key, value);
        }
        labelValue(key, out);
    }

    void labelValue(Object value, OutputBytes out) {
        int start = out.length;
        Shown.write(value, out);
        int length = out.length - start;
        out.putInt(out.reserve(Integer.BYTES), length);
    }

    /** A job that never asks for a key's hash must not fail on it. */
    private static int hashOf(Object key) {
        try {
            return key.hashCode();
        } catch (RuntimeException unused) {
            return 0;
        }
    }

    private int otherPartition(int index, Object key, Object value) {
        if (others[index] == null) {
            return UNKNOWN;
        }
        try {
            int partition = others[index].of(key, value);
            if (partition < 0) {
                return NEGATIVE;
            }
            return partition < OTHER_COUNTS[index] ? partition : UNKNOWN;
        } catch (RuntimeException notForThisCount) {
            others[index] = null;
            return UNKNOWN;
        }
    }
}

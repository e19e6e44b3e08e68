package mr.bridge;

import org.apache.hadoop.io.RawComparator;

/** Finds all keys equal without reading them, so a sort leaves each partition as it was emitted. */
final class NoOrder implements RawComparator<Object> {
    /** The setting that asks for it, as in {@code study/probes.rs}. */
    static final String SETTING = "mr.study.unsorted";

    @Override
    public int compare(
            byte[] first, int start, int length, byte[] second, int secondStart, int secondLength) {
        return 0;
    }

    @Override
    public int compare(Object first, Object second) {
        return 0;
    }
}

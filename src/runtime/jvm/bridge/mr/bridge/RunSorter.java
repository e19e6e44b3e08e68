package mr.bridge;

import java.io.IOException;
import java.util.Arrays;

/** Sorts some records by partition and by the job's own comparator, keeping equal keys in order. */
final class RunSorter {
    private final KeyOrder order;
    private final Layout layout;
    private final OutputBytes sorted = new OutputBytes();
    /**
     * The first {@code count} are in use. The others are kept, so that their keys are made once.
     */
    private Entry[] entries = new Entry[0];
    private int count;
    /** Entries by their numbers, which are quicker to move than references. */
    private int[] numbers = new int[0];
    private int[] scratch = new int[0];

    /** One record of the buffer. */
    private static final class Entry {
        final KeyOrder.Key key = new KeyOrder.Key();
        int partition;
        int start;
        int end;
    }

    RunSorter(TaskAttempt attempt) {
        order = attempt.sortOrder();
        layout = new Layout(attempt.study != null);
    }

    /** Returns the records between two places of the buffer, in order. */
    OutputBytes sort(OutputBytes buffer, int from, int to) throws IOException {
        count = 0;
        for (int start = from; start < to; start = layout.end) {
            layout.locate(buffer, start);
            Entry entry = nextEntry();
            entry.partition = layout.partition(buffer);
            entry.start = start;
            entry.end = layout.end;
            order.load(entry.key, buffer.bytes, layout.key, layout.storedKeyLength(buffer));
        }
        for (int number = 0; number < count; number++) {
            numbers[number] = number;
            scratch[number] = number;
        }
        mergeSort(scratch, numbers, 0, count);

        sorted.length = 0;
        for (int place = 0; place < count; place++) {
            Entry entry = entries[numbers[place]];
            sorted.write(buffer.bytes, entry.start, entry.end - entry.start);
        }
        return sorted;
    }

    private Entry nextEntry() {
        if (count == entries.length) {
            entries = Arrays.copyOf(entries, 2 * count + 16);
            numbers = new int[entries.length];
            scratch = new int[entries.length];
        }
        if (entries[count] == null) {
            entries[count] = new Entry();
        }
        return entries[count++];
    }

    /**
     * Sorts a range that both arrays hold into {@code target}. Java's own sort would throw on a
     * comparator that breaks its contract, and Hadoop's does not.
     */
    private void mergeSort(int[] source, int[] target, int from, int to) {
        if (to - from < 2) {
            return;
        }
        int middle = from + to >>> 1;
        mergeSort(target, source, from, middle);
        mergeSort(target, source, middle, to);
        int left = from;
        int right = middle;
        int place = from;
        while (left < middle && right < to) {
            if (comesBefore(entries[source[right]], entries[source[left]])) {
                target[place++] = source[right++];
            } else {
                target[place++] = source[left++];
            }
        }
        System.arraycopy(source, left, target, place, middle - left);
        System.arraycopy(source, right, target, place + middle - left, to - right);
    }

    private boolean comesBefore(Entry later, Entry earlier) {
        if (later.partition != earlier.partition) {
            return later.partition < earlier.partition;
        }
        return order.compare(later.key, earlier.key) < 0;
    }
}

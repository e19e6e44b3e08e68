package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;

/** Sorts some labelled keys with the job's comparators, and tells mr where each one stands. */
final class RankCall {
    private RankCall() {}

    /**
     * The keys come as records, each with its own number in place of its repeats. For each key, in
     * the job's order, the answer has that number, its rank and its group.
     */
    static Message run(TaskAttempt attempt, byte[] records) throws IOException {
        attempt.place.role = "key order";
        JobConf settings = attempt.settings;
        OutputBytes unsorted = new OutputBytes();
        unsorted.write(records, 0, records.length);
        OutputBytes sorted = new RunSorter(attempt).sort(unsorted, 0, unsorted.length);

        var grouping = settings.getOutputValueGroupingComparator();
        Numbering ranks = new Numbering(attempt.sortOrder());
        Numbering groups =
                new Numbering(new KeyOrder(grouping, settings.getMapOutputKeyClass(), settings));
        Message done = new Message(Tag.DONE);
        Layout record = new Layout(true);
        for (int start = 0; start < sorted.length; start = record.end) {
            record.locate(sorted, start);
            done.number(record.repeats(sorted));
            done.number(ranks.next(sorted, record)).number(groups.next(sorted, record));
        }
        return done;
    }

    /** Counts up whenever a key differs from the one before it. */
    private static final class Numbering {
        private final KeyOrder order;
        private KeyOrder.Key previous = new KeyOrder.Key();
        private KeyOrder.Key latest = new KeyOrder.Key();
        private int number;

        Numbering(KeyOrder order) {
            this.order = order;
        }

        int next(OutputBytes buffer, Layout record) throws IOException {
            KeyOrder.Key spare = previous;
            previous = latest;
            latest = spare;
            order.load(latest, buffer.bytes, record.key, record.storedKeyLength(buffer));
            if (previous.bytes != null && order.compare(previous, latest) != 0) {
                number++;
            }
            return number;
        }
    }
}

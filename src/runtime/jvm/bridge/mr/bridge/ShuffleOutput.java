package mr.bridge;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.mapred.JobConf;

/**
 * Sends what a mapper or a combiner emits to mr's shuffle, a batch at a time.
 *
 * <p>mr sorts keys of Hadoop's own classes by itself. Any other order is known only to the job's
 * comparator, so then each batch is sorted here, and mr keeps it as a run.
 *
 * <p>The sizes are fixed and do not follow the memory, so that memory cannot change a result.
 */
final class ShuffleOutput {
    private static final int BATCH_BYTES = 128 << 10;
    /** So many keys, read into objects, still fit the processor's cache while they are sorted. */
    private static final int RUN_BYTES = 1 << 20;

    private final TaskAttempt attempt;
    private final Serialization keys;
    private final Serialization values;
    /** The latest records. */
    private final OutputBytes buffer;
    /** The records that are to be sent. It is the same buffer, unless repeats are counted. */
    private final OutputBytes kept;
    /** Null unless the records go to a combiner. */
    private final RepeatIndex repeats;
    /** Null if mr sorts the records, or if they are in order already. */
    private final RunSorter sorter;
    /** Null unless the job is being studied. */
    private final Labels labels;
    /** Null unless these are a mapper's records, and mr wants the heaviest keys. */
    private final KeyWeights weights;
    private final int partitions;
    private final int frameBytes;
    private final int bufferBytes;
    private final Layout layout = new Layout(false);

    long records;
    /** The records' size as Hadoop would count it. */
    long bytes;

    private ShuffleOutput(TaskAttempt attempt, boolean isMappers) {
        JobConf settings = attempt.settings;
        boolean sortsHere = !attempt.job.isSortedByMr;
        this.attempt = attempt;
        keys = new Serialization(settings.getMapOutputKeyClass(), settings);
        values = new Serialization(settings.getMapOutputValueClass(), settings);
        kept = attempt.worker.outputBuffer;
        kept.length = 0;
        repeats = isMappers && attempt.job.hasCombiner ? attempt.worker.repeatIndex : null;
        if (repeats != null) {
            repeats.clear();
        }
        buffer = repeats != null ? new OutputBytes() : kept;
        sorter = isMappers && sortsHere ? new RunSorter(attempt) : null;
        labels = attempt.study != null ? new Labels(attempt, !isMappers) : null;
        int interval = attempt.weighingInterval;
        weights = isMappers && interval > 0 ? new KeyWeights(attempt, interval) : null;
        partitions = settings.getNumReduceTasks();
        frameBytes = sortsHere ? RUN_BYTES : BATCH_BYTES;
        bufferBytes = repeats != null ? RepeatIndex.NEW_BYTES : frameBytes;
    }

    static ShuffleOutput ofMapper(TaskAttempt attempt) {
        return new ShuffleOutput(attempt, true);
    }

    static ShuffleOutput ofCombiner(TaskAttempt attempt) {
        return new ShuffleOutput(attempt, false);
    }

    void add(Object key, Object value, int partition) throws IOException {
        if (key.getClass() != keys.type) {
            throw mismatch("key", keys.type, key);
        }
        if (value.getClass() != values.type) {
            throw mismatch("value", values.type, value);
        }
        int start = buffer.length;
        try {
            append(key, value, partition);
        } catch (IOException | RuntimeException thrown) {
            // The user's code may catch this and go on.
            buffer.length = start;
            throw thrown;
        }
        if (buffer.length >= bufferBytes) {
            emptyBuffer();
        }
    }

    private void emptyBuffer() throws IOException {
        if (repeats != null) {
            repeats.absorb(buffer, kept);
        }
        if (repeats == null || kept.length >= RepeatIndex.MAX_KEPT_BYTES) {
            flush();
        }
    }

    private void append(Object key, Object value, int partition) throws IOException {
        int start = buffer.reserve(Layout.SHORT_HEADER);
        keys.write(key, buffer);
        if (labels != null) {
            labels.labelKey(key, value, partition, buffer);
        }
        int keyEnd = buffer.reserve(Layout.NUMBERS);
        buffer.putInt(keyEnd, partition);
        buffer.putInt(keyEnd + Layout.REPEATS_OFFSET, 1);
        values.write(value, buffer);
        if (labels != null) {
            labels.labelValue(value, buffer);
        }
        records++;
        int size = buffer.length - start - Layout.SHORT_HEADER - Layout.NUMBERS;
        bytes += size;
        if (weights != null && weights.picks(size)) {
            byte[] stored = Arrays.copyOfRange(buffer.bytes, start + Layout.SHORT_HEADER, keyEnd);
            weights.add(stored, realPartition(key, partition), size);
        }
        Layout.writeHeader(buffer, start, keyEnd - start - Layout.SHORT_HEADER);
    }

    /** A record that mr partitions has not been given its partition yet. */
    private int realPartition(Object key, int partition) {
        if (!attempt.job.isPartitionedByMr) {
            return partition;
        }
        return (key.hashCode() & Integer.MAX_VALUE) % partitions;
    }

    void sendWeights() {
        if (weights != null) {
            weights.send();
        }
    }

    /** The words are Hadoop's, since people search for them. */
    private static IOException mismatch(String side, Class<?> declared, Object datum) {
        return new Failure.WrongClass("Type mismatch in " + side + " from map: expected "
                + declared.getName() + ", received " + datum.getClass().getName());
    }

    /** Sends all the records so far, in frames of whole records. */
    void flush() throws IOException {
        if (repeats != null) {
            repeats.absorb(buffer, kept);
            repeats.settleAll(kept);
        }
        int from = 0;
        while (from < kept.length) {
            int to = endOfFrame(from);
            if (sorter == null) {
                attempt.connection.send(Tag.RECORDS, kept.bytes, from, to - from);
            } else {
                OutputBytes run = sort(from, to);
                attempt.connection.send(Tag.RECORDS, run.bytes, 0, run.length);
            }
            from = to;
        }
        kept.length = 0;
    }

    private int endOfFrame(int from) {
        if (repeats == null) {
            return kept.length;
        }
        int to = from;
        while (to < kept.length && to - from < frameBytes) {
            layout.locate(kept, to);
            to = layout.end;
        }
        return to;
    }

    private OutputBytes sort(int from, int to) throws IOException {
        String role = attempt.place.role;
        attempt.place.role = "key order";
        OutputBytes run = sorter.sort(kept, from, to);
        attempt.place.role = role;
        return run;
    }
}

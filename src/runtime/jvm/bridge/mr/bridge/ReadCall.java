package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.util.ReflectionUtils;

/** Sends mr the records of a split as text, so that it can take a sample or name a record. */
final class ReadCall {
    private static final int FRAME_BYTES = 64 << 10;
    private static final int NO_OFFSET = -1;

    private final TaskAttempt attempt;
    private final OutputBytes text = new OutputBytes();
    /** Each record is its offset in the file, its key and its value. */
    private Message frame = new Message(Tag.RECORDS);
    private boolean areKeysOffsets;

    ReadCall(TaskAttempt attempt) {
        this.attempt = attempt;
        attempt.place.role = "mapper";
    }

    Message run(byte[] storedSplit)
            throws IOException, InterruptedException, ClassNotFoundException {
        Object split = Splits.restore(storedSplit, attempt.settings);
        areKeysOffsets = SplitFormat.of(split, attempt).readsLines();
        if (attempt.isNewApi) {
            readNewApi((InputSplit) split);
        } else {
            readOldApi((org.apache.hadoop.mapred.InputSplit) split);
        }
        attempt.connection.send(frame);
        return new Message(Tag.DONE);
    }

    private void readNewApi(InputSplit split)
            throws IOException, InterruptedException, ClassNotFoundException {
        var formatClass = attempt.context.getInputFormatClass();
        InputFormat<?, ?> format = ReflectionUtils.newInstance(formatClass, attempt.settings);
        try (RecordReader<?, ?> reader = format.createRecordReader(split, attempt.context)) {
            reader.initialize(split, MapCall.contextForReader(attempt, split));
            while (reader.nextKeyValue()) {
                add(reader.getCurrentKey(), reader.getCurrentValue());
            }
        }
    }

    @SuppressWarnings("unchecked")
    private void readOldApi(org.apache.hadoop.mapred.InputSplit split) throws IOException {
        MapCall.describeToOldApi(attempt, split);
        org.apache.hadoop.mapred.InputFormat<Object, Object> format =
                attempt.settings.getInputFormat();
        try (var reader = format.getRecordReader(split, attempt.settings, attempt.reporter)) {
            Object key = reader.createKey();
            Object value = reader.createValue();
            while (reader.next(key, value)) {
                add(key, value);
            }
        }
    }

    private void add(Object key, Object value) throws IOException {
        attempt.job.checkNotAborted();
        frame.number(areKeysOffsets && key instanceof LongWritable at ? at.get() : NO_OFFSET);
        addText(key);
        addText(value);
        if (frame.length() >= FRAME_BYTES) {
            attempt.connection.send(frame);
            frame = new Message(Tag.RECORDS);
        }
    }

    private void addText(Object datum) {
        text.length = 0;
        Shown.write(datum, text);
        frame.bytes(text.bytes, text.length);
    }
}

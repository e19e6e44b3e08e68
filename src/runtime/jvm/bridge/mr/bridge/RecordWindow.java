package mr.bridge;

import java.io.IOException;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Lets a mapper see only some of its split's records. {@code window.rs} chooses them. */
final class RecordWindow {
    /** The number of the latest record in the whole split, from 1. */
    long position;

    /** The start and the end of each range of wanted records, in rising order and from 0. */
    private long[] borders;
    private int nextRange;
    /** The bytes that the mapper is told it reads. The length is negative for the real split. */
    private long reportedStart;
    private long reportedLength = -1;

    /** Moves a reader to its next record. */
    private interface Step {
        boolean next() throws IOException, InterruptedException;
    }

    /** Reads the end of a MAP request. */
    void choose(Message request) {
        borders = new long[2 * request.count()];
        for (int index = 0; index < borders.length; index++) {
            borders[index] = request.number();
        }
        if (request.flag()) {
            reportedStart = request.number();
            reportedLength = request.number();
        }
    }

    /** The split that the mapper is told of. Only Hadoop's own class can be made anew. */
    Object reported(Object split) {
        if (reportedLength < 0) {
            return split;
        }
        if (split instanceof FileSplit old && split.getClass() == FileSplit.class) {
            return new FileSplit(old.getPath(), reportedStart, reportedLength, new String[0]);
        }
        if (split.getClass() == org.apache.hadoop.mapreduce.lib.input.FileSplit.class) {
            var file = (org.apache.hadoop.mapreduce.lib.input.FileSplit) split;
            return new org.apache.hadoop.mapreduce.lib.input.FileSplit(
                    file.getPath(), reportedStart, reportedLength, new String[0]);
        }
        return split;
    }

    /** Reads on to the next wanted record. False if there is none. */
    private boolean advance(Step reader) throws IOException, InterruptedException {
        while (nextRange < borders.length && position >= borders[nextRange + 1]) {
            nextRange += 2;
        }
        if (nextRange == borders.length) {
            return false;
        }
        while (reader.next()) {
            position++;
            if (position > borders[nextRange]) {
                return true;
            }
        }
        return false;
    }

    /** A reader of the new API, as the mapper sees it. */
    final class NewApiReader extends RecordReader<Object, Object> {
        private final RecordReader<Object, Object> reader;

        NewApiReader(RecordReader<Object, Object> reader) {
            this.reader = reader;
        }

        @Override
        public void initialize(InputSplit split, TaskAttemptContext context)
                throws IOException, InterruptedException {
            reader.initialize(split, context);
        }

        @Override
        public boolean nextKeyValue() throws IOException, InterruptedException {
            return advance(reader::nextKeyValue);
        }

        @Override
        public Object getCurrentKey() throws IOException, InterruptedException {
            return reader.getCurrentKey();
        }

        @Override
        public Object getCurrentValue() throws IOException, InterruptedException {
            return reader.getCurrentValue();
        }

        @Override
        public float getProgress() throws IOException, InterruptedException {
            return reader.getProgress();
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    /** Fills the objects with the next wanted record of a reader of the old API. */
    boolean next(
            org.apache.hadoop.mapred.RecordReader<Object, Object> reader, Object key, Object value)
            throws IOException {
        try {
            return advance(() -> reader.next(key, value));
        } catch (InterruptedException impossible) {
            throw new IOException(impossible);
        }
    }
}

package mr.bridge;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.MapRunner;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Gives the records of one split to the user's mapper, with the job's own input format. */
final class MapCall implements Consumer<Failure.Place> {
    private final TaskAttempt attempt;
    private final JobConf settings;
    private final Tally tally;
    /** Null unless the job is being studied. */
    private final RecordWindow window;
    /** The record that the mapper has at hand. Both are null while the reader is at work. */
    private RecordReader<Object, Object> readerOnRecord;
    private Object[] oldApiRecord;

    MapCall(TaskAttempt attempt) {
        this.attempt = attempt;
        settings = attempt.settings;
        tally = attempt.tally;
        window = attempt.study != null ? attempt.study.window : null;
        attempt.place.role = "mapper";
        attempt.recordFinder = this;
    }

    Message run(Message request) throws IOException, InterruptedException, ClassNotFoundException {
        Object split = Splits.restore(request.bytes(), settings);
        if (window != null) {
            window.choose(request);
        } else {
            attempt.weighingInterval = request.count();
        }
        if (attempt.isNewApi) {
            runNewApi((InputSplit) split);
        } else {
            runOldApi((org.apache.hadoop.mapred.InputSplit) split);
        }
        return tally.done();
    }

    /** The split as the mapper is told of it. */
    private Object reported(Object split) {
        return window != null ? window.reported(split) : split;
    }

    private RecordReader<Object, Object> windowed(RecordReader<Object, Object> reader) {
        if (window == null) {
            return reader;
        }
        var chosen = window.new NewApiReader(reader);
        return Handout.isVaried(settings) ? new Handout.Reader(chosen, settings) : chosen;
    }

    /** A context for a reader that has no mapper. Some readers rely on getting a mapper's. */
    static TaskAttemptContext contextForReader(TaskAttempt attempt, InputSplit split) {
        var bare = new MapContextImpl<Object, Object, Object, Object>(attempt.settings,
                attempt.id, null, null, attempt.committer, attempt.reporter, split);
        return new WrappedMapper<Object, Object, Object, Object>().getMapContext(bare);
    }

    private Emitter openOutput() throws IOException, InterruptedException, ClassNotFoundException {
        boolean isMapOnly = settings.getNumReduceTasks() == 0;
        return isMapOnly ? Emitter.ofFinalRecords(attempt) : new Emitter.ToReducers(attempt);
    }

    @SuppressWarnings("unchecked")
    private void runNewApi(InputSplit split)
            throws IOException, InterruptedException, ClassNotFoundException {
        TaskAttemptContext task = attempt.context;
        Object newMapper = ReflectionUtils.newInstance(task.getMapperClass(), settings);
        attempt.userCode = newMapper;
        var mapper = (Mapper<Object, Object, Object, Object>) newMapper;
        Object newFormat = ReflectionUtils.newInstance(task.getInputFormatClass(), settings);
        var format = (InputFormat<Object, Object>) newFormat;
        Emitter output;
        Mapper<Object, Object, Object, Object>.Context context;
        try (var reader = windowed(format.createRecordReader(split, task))) {
            output = openOutput();
            var counting = new CountingContext(reader, output, (InputSplit) reported(split));
            context = new WrappedMapper<Object, Object, Object, Object>().getMapContext(counting);
            reader.initialize(split, context);
            try {
                mapper.run(context);
            } finally {
                // A closed reader may forget its record.
                attempt.describePlace();
                readerOnRecord = null;
                attempt.recordFinder = null;
            }
        }
        output.close(context);
    }

    /** Hadoop's own context, which also counts the records. */
    private final class CountingContext extends MapContextImpl<Object, Object, Object, Object> {
        private final RecordReader<Object, Object> reader;

        CountingContext(RecordReader<Object, Object> reader, Emitter output, InputSplit split) {
            super(settings, attempt.id, reader, output, attempt.committer, attempt.reporter, split);
            this.reader = reader;
        }

        @Override
        public boolean nextKeyValue() throws IOException, InterruptedException {
            attempt.job.checkNotAborted();
            readerOnRecord = null;
            if (!reader.nextKeyValue()) {
                return false;
            }
            readerOnRecord = reader;
            tally.recordsIn++;
            return true;
        }
    }

    /** The old API tells a task of its split through settings and the reporter. */
    static void describeToOldApi(TaskAttempt attempt, org.apache.hadoop.mapred.InputSplit split) {
        JobConf settings = attempt.settings;
        if (split instanceof FileSplit file) {
            settings.set(MRJobConfig.MAP_INPUT_FILE, file.getPath().toString());
            settings.setLong(MRJobConfig.MAP_INPUT_START, file.getStart());
            settings.setLong(MRJobConfig.MAP_INPUT_PATH, file.getLength());
        }
        attempt.reporter.split = split;
    }

    @SuppressWarnings("unchecked")
    private void runOldApi(org.apache.hadoop.mapred.InputSplit split)
            throws IOException, InterruptedException, ClassNotFoundException {
        describeToOldApi(attempt, (org.apache.hadoop.mapred.InputSplit) reported(split));
        Emitter output;
        var records = settings.getInputFormat().getRecordReader(split, settings, attempt.reporter);
        try (CountingReader reader = new CountingReader(records)) {
            settings.setBoolean(MRJobConfig.SKIP_RECORDS, false);
            output = openOutput();
            newRunner().run(reader, output, attempt.reporter);
        }
        output.close(attempt.context);
    }

    @SuppressWarnings("unchecked")
    private MapRunnable<Object, Object, Object, Object> newRunner() {
        boolean isVaried = window != null && Handout.isVaried(settings);
        if (isVaried && MapRunner.class.equals(settings.getMapRunnerClass())) {
            return new Handout.Runner(settings);
        }
        return ReflectionUtils.newInstance(settings.getMapRunnerClass(), settings);
    }

    /** The old API's reader, which also counts the records. */
    private final class CountingReader
            implements org.apache.hadoop.mapred.RecordReader<Object, Object> {
        private final org.apache.hadoop.mapred.RecordReader<Object, Object> reader;
        private final Object[] record = new Object[2];

        CountingReader(org.apache.hadoop.mapred.RecordReader<Object, Object> reader) {
            this.reader = reader;
        }

        @Override
        public boolean next(Object key, Object value) throws IOException {
            attempt.job.checkNotAborted();
            oldApiRecord = null;
            boolean hasRecord =
                    window != null ? window.next(reader, key, value) : reader.next(key, value);
            if (!hasRecord) {
                return false;
            }
            record[0] = key;
            record[1] = value;
            oldApiRecord = record;
            tally.recordsIn++;
            return true;
        }

        @Override
        public Object createKey() {
            return reader.createKey();
        }

        @Override
        public Object createValue() {
            return reader.createValue();
        }

        @Override
        public long getPos() throws IOException {
            return reader.getPos();
        }

        @Override
        public float getProgress() throws IOException {
            return reader.getProgress();
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    private long recordNumber() {
        return window != null ? window.position : tally.recordsIn;
    }

    /** Tells a failure which record the mapper had at hand. */
    @Override
    public void accept(Failure.Place place) {
        try {
            if (readerOnRecord != null) {
                place.key = readerOnRecord.getCurrentKey();
                place.value = readerOnRecord.getCurrentValue();
                place.recordNumber = recordNumber();
            } else if (oldApiRecord != null) {
                place.key = oldApiRecord[0];
                place.value = oldApiRecord[1];
                place.recordNumber = recordNumber();
            }
        } catch (IOException | InterruptedException readerIsBrokenToo) {
            place.key = null;
        }
    }
}

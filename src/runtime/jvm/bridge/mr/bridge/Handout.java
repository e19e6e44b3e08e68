package mr.bridge;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunner;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Varies the keys, or the values, that a studied task is handed. {@code objects.rs} says why. */
final class Handout {
    private static final String SETTING = "mr.study.handout";

    /** What the user's code gets in place of Hadoop's object. */
    private enum Way {
        /** The object itself. */
        SAME,
        /** A new copy each time. */
        FRESH,
        /** One copy that is filled again and again, if the class is the user's. */
        COPIED,
        /** The object itself, with junk after the end of its bytes. */
        JUNK
    }

    private final JobConf settings;
    private final Way way;
    private final Map<Class<?>, Serialization> serializations = new HashMap<>();
    private final OutputBytes stored = new OutputBytes();
    private final SpareBytes spareBytes = new SpareBytes();
    private Object latest;

    Handout(JobConf settings) {
        this.settings = settings;
        way = settings.getEnum(SETTING, Way.SAME);
    }

    static boolean isVaried(JobConf settings) {
        return settings.get(SETTING) != null;
    }

    /** The object to hand out for a new record. */
    Object of(Object original) {
        if (way == Way.FRESH) {
            latest = null;
        }
        return movedOn(original);
    }

    /** Fills the object that was handed out last, as the new API does with a group's key. */
    Object movedOn(Object original) {
        boolean hasContent = original instanceof Writable && !(original instanceof NullWritable);
        if (way == Way.SAME || !hasContent) {
            return original;
        }
        if (way == Way.JUNK) {
            spareBytes.spoil(original);
            spareBytes.spoilFieldsOf(TaskAttempt.CURRENT.get().userCode);
            return original;
        }
        boolean isHadoops = original.getClass().getName().startsWith("org.apache.hadoop.io.");
        if (way == Way.COPIED && isHadoops) {
            return original;
        }
        try {
            latest = copy(original);
            return latest;
        } catch (IOException | RuntimeException cannotBeCopied) {
            // A reader's own objects need no empty constructor, and no write that works.
            return original;
        }
    }

    private Object copy(Object original) throws IOException {
        Serialization serialization = serializations.computeIfAbsent(
                original.getClass(), type -> new Serialization(type, settings));
        stored.length = 0;
        serialization.write(original, stored);
        Object reused = latest != null && latest.getClass() == original.getClass() ? latest : null;
        return serialization.read(reused, stored.bytes, 0, stored.length);
    }

    /** A reader of the new API whose records are handed out in the varied way. */
    static final class Reader extends org.apache.hadoop.mapreduce.RecordReader<Object, Object> {
        private final org.apache.hadoop.mapreduce.RecordReader<Object, Object> reader;
        private final Handout keys;
        private final Handout values;
        private Object key;
        private Object value;

        Reader(org.apache.hadoop.mapreduce.RecordReader<Object, Object> reader, JobConf settings) {
            this.reader = reader;
            keys = new Handout(settings);
            values = new Handout(settings);
        }

        @Override
        public void initialize(InputSplit split, TaskAttemptContext context)
                throws IOException, InterruptedException {
            reader.initialize(split, context);
        }

        @Override
        public boolean nextKeyValue() throws IOException, InterruptedException {
            key = null;
            value = null;
            return reader.nextKeyValue();
        }

        @Override
        public Object getCurrentKey() throws IOException, InterruptedException {
            if (key == null) {
                key = keys.of(reader.getCurrentKey());
            }
            return key;
        }

        @Override
        public Object getCurrentValue() throws IOException, InterruptedException {
            if (value == null) {
                value = values.of(reader.getCurrentValue());
            }
            return value;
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

    /** Stands for the old API's runner, which would give the mapper the reader's own objects. */
    static final class Runner extends MapRunner<Object, Object, Object, Object> {
        private final JobConf settings;

        Runner(JobConf settings) {
            this.settings = settings;
            configure(settings);
        }

        @Override
        public void run(
                RecordReader<Object, Object> input,
                OutputCollector<Object, Object> output,
                Reporter reporter)
                throws IOException {
            Handout keys = new Handout(settings);
            Handout values = new Handout(settings);
            try (var mapper = getMapper()) {
                TaskAttempt.CURRENT.get().userCode = mapper;
                Object key = input.createKey();
                Object value = input.createValue();
                while (input.next(key, value)) {
                    mapper.map(keys.of(key), values.of(value), output, reporter);
                }
            }
        }
    }
}

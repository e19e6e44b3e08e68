package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;

/** A job's splits, as its own input format cuts them and as {@code job.split} stores them. */
final class Splits {
    /** The wrappers of {@code MultipleInputs} in the two APIs. Neither class is public. */
    private static final List<String> TAGGED_CLASSES = List.of(
            "org.apache.hadoop.mapreduce.lib.input.TaggedInputSplit",
            "org.apache.hadoop.mapred.lib.TaggedInputSplit");

    private static final int DEFAULT_HINT = 2;

    private Splits() {}

    /** Bytes of a file on this machine. */
    record Range(File file, long start, long length) {}

    /**
     * A split with its place in the format's list and its stored form. Its ranges are known only if
     * its class is Hadoop's.
     */
    record Described(
            int listed, OutputBytes stored, long length, String label, List<Range> ranges) {}

    /** The splits in the order of their maps: the largest first. */
    static List<Described> compute(Job job, JobConf settings)
            throws IOException, InterruptedException, ClassNotFoundException {
        List<Described> splits = new ArrayList<>();
        if (settings.getUseNewMapper()) {
            var formatClass = job.getInputFormatClass();
            InputFormat<?, ?> format = ReflectionUtils.newInstance(formatClass, settings);
            for (InputSplit split : format.getSplits(job)) {
                splits.add(describe(splits.size(), split, split.getLength(), settings));
            }
        } else {
            int hint = settings.getNumMapTasks();
            if (Launch.MAPS_HINT < 0 && hint != DEFAULT_HINT) {
                // The number of splits is about to replace it, and mr splits explains by it.
                settings.setInt("mr.maps.hint", hint);
            }
            var format = settings.getInputFormat();
            for (org.apache.hadoop.mapred.InputSplit split : format.getSplits(settings, hint)) {
                splits.add(describe(splits.size(), split, split.getLength(), settings));
            }
        }
        splits.sort(LARGEST_FIRST);
        return splits;
    }

    private static final Comparator<Described> LARGEST_FIRST = new Comparator<>() {
        @Override
        public int compare(Described first, Described second) {
            return Long.compare(second.length(), first.length());
        }
    };

    private static Described describe(int listed, Object split, long length, JobConf settings)
            throws IOException {
        OutputBytes stored = new OutputBytes();
        Text.writeString(stored.data(), split.getClass().getName());
        new Serialization(split.getClass(), settings).write(split, stored);

        Object inner = untagged(split);
        List<Range> ranges = rangesOf(inner, settings);
        String label = ranges.isEmpty() ? label(inner) : "";
        return new Described(listed, stored, length, label, ranges);
    }

    /** The split that {@code MultipleInputs} has wrapped, or else the split itself. */
    static Object untagged(Object split) throws IOException {
        if (!TAGGED_CLASSES.contains(split.getClass().getName())) {
            return split;
        }
        try {
            Method getter = split.getClass().getMethod("getInputSplit");
            getter.setAccessible(true);
            return getter.invoke(split);
        } catch (ReflectiveOperationException e) {
            throw new IOException("cannot look into a split of MultipleInputs", e);
        }
    }

    private static List<Range> rangesOf(Object split, JobConf settings) throws IOException {
        List<Range> ranges = new ArrayList<>();
        if (split instanceof FileSplit one) {
            addRange(ranges, one.getPath(), one.getStart(), one.getLength(), settings);
        } else if (split instanceof org.apache.hadoop.mapred.FileSplit one) {
            addRange(ranges, one.getPath(), one.getStart(), one.getLength(), settings);
        } else if (split instanceof CombineFileSplit many) {
            for (int index = 0; index < many.getNumPaths(); index++) {
                Path path = many.getPath(index);
                addRange(ranges, path, many.getOffset(index), many.getLength(index), settings);
            }
        }
        return ranges;
    }

    /** A split's own text, unless that is only its address in memory. */
    private static String label(Object split) {
        String text = split.toString();
        String className = split.getClass().getName();
        return text == null || text.startsWith(className + "@") ? "a " + className : text;
    }

    private static void addRange(
            List<Range> ranges, Path path, long start, long length, JobConf settings)
            throws IOException {
        File file = path == null ? null : DiskFiles.fileOf(path, settings);
        if (file != null) {
            ranges.add(new Range(Locator.find(file, Locator.Intent.EXAMINE), start, length));
        }
    }

    static void describe(List<Described> splits, Message message) {
        message.number(splits.size());
        for (Described split : splits) {
            message.number(split.listed());
            message.bytes(split.stored().bytes, split.stored().length);
            message.number(split.length()).text(split.label());
            message.number(split.ranges().size());
            for (Range range : split.ranges()) {
                message.text(range.file().getPath()).number(range.start()).number(range.length());
            }
        }
    }

    /** The split whose stored form this is. */
    static Object restore(byte[] stored, JobConf settings)
            throws IOException, ClassNotFoundException {
        InputBytes input = new InputBytes();
        input.reset(stored, 0, stored.length);
        Class<?> splitClass = settings.getClassByName(Text.readString(input.data()));
        int start = stored.length - input.available();
        return new Serialization(splitClass, settings).read(null, stored, start, input.available());
    }
}

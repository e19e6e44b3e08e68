package mr.bridge;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;

/** A split with the format that has made it. Under MultipleInputs, these are the inner ones. */
record SplitFormat(Object split, Class<?> format, TaskAttempt attempt) {
    /** The formats whose {@code getSplits} cuts by the size of a cluster's blocks. */
    private static final Set<String> CUTTING_BY_SIZE = Set.of(
            "org.apache.hadoop.mapreduce.lib.input.FileInputFormat",
            "org.apache.hadoop.mapred.FileInputFormat");

    private static final Set<String> LINE_FORMATS = Set.of("TextInputFormat", "NLineInputFormat");

    static SplitFormat of(Object split, TaskAttempt attempt)
            throws IOException, ClassNotFoundException {
        Object inner = Splits.untagged(split);
        if (inner != split) {
            return new SplitFormat(inner, (Class<?>) call(split, "getInputFormatClass"), attempt);
        }
        if (attempt.isNewApi) {
            return new SplitFormat(split, attempt.context.getInputFormatClass(), attempt);
        }
        return new SplitFormat(split, attempt.settings.getInputFormat().getClass(), attempt);
    }

    /** Whether Hadoop's own reader gives the records, each with its offset as its key. */
    boolean readsLines() {
        Class<?> opener = declarerOf(attempt.isNewApi ? "createRecordReader" : "getRecordReader");
        return opener.getName().startsWith("org.apache.hadoop.")
                && LINE_FORMATS.contains(opener.getSimpleName());
    }

    /** Whether a cluster with smaller blocks would cut the split's file. */
    boolean mayBeCut() throws IOException {
        boolean isOfFile =
                split instanceof FileSplit || split instanceof org.apache.hadoop.mapred.FileSplit;
        if (!isOfFile || !CUTTING_BY_SIZE.contains(declarerOf("getSplits").getName())) {
            return false;
        }
        JobConf settings = attempt.settings;
        Path path = (Path) call(split, "getPath");
        FileSystem files = path.getFileSystem(settings);
        long fileBytes = files.getFileStatus(path).getLen();
        if (settings.getLong(FileInputFormat.SPLIT_MINSIZE, 0) >= fileBytes) {
            return false;
        }
        Object instance = ReflectionUtils.newInstance(format, settings);
        Class<?> first = attempt.isNewApi ? JobContext.class : FileSystem.class;
        Method isSplitable = find(format, "isSplitable", first, Path.class);
        Object argument = attempt.isNewApi ? attempt.context : files;
        return (Boolean) invoke(isSplitable, instance, argument, path);
    }

    /** The nearest class of the format's that has a method of this name. */
    private Class<?> declarerOf(String name) {
        for (Class<?> type = format; type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name)) {
                    return type;
                }
            }
        }
        return format;
    }

    private static Object call(Object target, String name) {
        return invoke(find(target.getClass(), name), target);
    }

    /** Finds a method whether it is public or not. */
    private static Method find(Class<?> owner, String name, Class<?>... parameters) {
        try {
            Method method = owner.getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException inherited) {
            return find(owner.getSuperclass(), name, parameters);
        }
    }

    private static Object invoke(Method method, Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException thrown) {
            throw new IllegalStateException(thrown);
        }
    }
}

package mr.bridge;

import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Tells from a job's classes, without making any of them, whether its output goes to files. */
final class OutputKind {
    private static final String OLD_FORMAT = "mapred.output.format.class";
    /** Both APIs keep the format that a LazyOutputFormat wraps under this name. */
    private static final String LAZY_FORMAT = "mapreduce.output.lazyoutputformat.outputformat";
    /** The formats of MultipleOutputs' named outputs, in both APIs. */
    private static final String NAMED_FORMATS =
            "^(mo|mapreduce\\.multipleoutputs)\\.namedOutput\\.[^.]+\\.format$";

    private static final List<Class<?>> FILE_FORMATS = List.of(
            org.apache.hadoop.mapred.FileOutputFormat.class,
            org.apache.hadoop.mapred.lib.NullOutputFormat.class,
            org.apache.hadoop.mapreduce.lib.output.FileOutputFormat.class,
            org.apache.hadoop.mapreduce.lib.output.NullOutputFormat.class);
    private static final List<Class<?>> LAZY_FORMATS = List.of(
            org.apache.hadoop.mapred.lib.LazyOutputFormat.class,
            org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat.class);
    private static final List<Class<?>> FILTER_FORMATS = List.of(
            org.apache.hadoop.mapred.lib.FilterOutputFormat.class,
            org.apache.hadoop.mapreduce.lib.output.FilterOutputFormat.class);
    private static final List<Class<?>> ALL_FORMATS = List.of(
            org.apache.hadoop.mapred.OutputFormat.class,
            org.apache.hadoop.mapreduce.OutputFormat.class);

    private OutputKind() {}

    static boolean usesNewApi(JobConf settings) {
        boolean isMapOnly = settings.getNumReduceTasks() == 0;
        return isMapOnly ? settings.getUseNewMapper() : settings.getUseNewReducer();
    }

    /** Whether every output format of the job writes files, or nothing. */
    static boolean writesFiles(JobConf settings) {
        for (String name : settings.getValByRegex(NAMED_FORMATS).keySet()) {
            if (!writesFiles(settings.getClass(name, null), settings)) {
                return false;
            }
        }
        String name = usesNewApi(settings) ? MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR : OLD_FORMAT;
        return writesFiles(settings.getClass(name, null), settings);
    }

    /** A job that names no format gets TextOutputFormat. */
    private static boolean writesFiles(Class<?> format, JobConf settings) {
        if (format == null) {
            return true;
        }
        if (isAmong(format, LAZY_FORMATS)) {
            Class<?> wrapped = settings.getClass(LAZY_FORMAT, null);
            return wrapped == null || isAmong(wrapped, FILE_FORMATS);
        }
        if (isAmong(format, FILTER_FORMATS)) {
            return wrapsFileFormats(format);
        }
        return isAmong(format, FILE_FORMATS);
    }

    /** A filter gets its format from its own constructor, so the classes that it names decide. */
    private static boolean wrapsFileFormats(Class<?> filter) {
        boolean namesFormat = false;
        for (Class<?> own = filter; !FILTER_FORMATS.contains(own); own = own.getSuperclass()) {
            for (Class<?> named : NamedClasses.of(own)) {
                boolean isFormat = isAmong(named, ALL_FORMATS) && !ALL_FORMATS.contains(named);
                if (isFormat && !named.isAssignableFrom(filter)) {
                    if (!isAmong(named, FILE_FORMATS)) {
                        return false;
                    }
                    namesFormat = true;
                }
            }
        }
        return namesFormat;
    }

    private static boolean isAmong(Class<?> format, List<Class<?>> families) {
        return families.stream().anyMatch(family -> family.isAssignableFrom(format));
    }
}

package mr.bridge;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Compares stored keys with one of the job's comparators.
 *
 * <p>Most comparators work on objects, and Hadoop reads both keys anew for each comparison. Here a
 * key is read once, into a {@link Key}, however often it is compared.
 */
final class KeyOrder {
    private final RawComparator<?> comparator;
    /** The same comparator, if it only ever looks at objects. */
    private final WritableComparator onObjects;
    private final Serialization keys;

    /** A stored key, ready to be compared. It is filled again and again. */
    static final class Key {
        byte[] bytes;
        int start;
        int length;
        private Object object;

        boolean hasBytesOf(Key other) {
            int otherEnd = other.start + other.length;
            return Arrays.equals(bytes, start, start + length, other.bytes, other.start, otherEnd);
        }
    }

    KeyOrder(RawComparator<?> comparator, Class<?> keyClass, Configuration settings) {
        this.comparator = comparator;
        onObjects = readsObjects(comparator) ? (WritableComparator) comparator : null;
        boolean namesClass = onObjects != null && onObjects.getKeyClass() != null;
        keys = new Serialization(namesClass ? onObjects.getKeyClass() : keyClass, settings);
    }

    /** The class of the map's keys, or null if the job names none. */
    static String keyClassName(JobConf settings) {
        String ofOutput = settings.get(MRJobConfig.OUTPUT_KEY_CLASS);
        return settings.get(MRJobConfig.MAP_OUTPUT_KEY_CLASS, ofOutput);
    }

    /** Whether the job sorts one of Hadoop's own key classes in that class's own order. */
    static boolean isStandard(JobConf settings) {
        String keyClass = keyClassName(settings);
        if (keyClass != null && !keyClass.startsWith("org.apache.hadoop.io.")) {
            return false;
        }
        if (settings.get(MRJobConfig.KEY_COMPARATOR) != null
                || !Serialization.prefersWritable(settings)) {
            return false;
        }
        // A driver can register a comparator of its own even for Hadoop's classes.
        return WritableComparable.class.isAssignableFrom(settings.getMapOutputKeyClass())
                && settings.getOutputKeyComparator().getClass().getClassLoader()
                        == WritableComparator.class.getClassLoader();
    }

    private static boolean readsObjects(RawComparator<?> comparator) {
        try {
            Class<?>[] twoKeys = {
                byte[].class, int.class, int.class, byte[].class, int.class, int.class
            };
            var compare = comparator.getClass().getMethod("compare", twoKeys);
            return compare.getDeclaringClass() == WritableComparator.class;
        } catch (NoSuchMethodException impossible) {
            return false;
        }
    }

    /** The bytes must stay as they are for as long as the key is compared. */
    void load(Key key, byte[] bytes, int start, int length) throws IOException {
        key.bytes = bytes;
        key.start = start;
        key.length = length;
        if (onObjects != null) {
            key.object = keys.read(key.object, bytes, start, length);
        }
    }

    int compare(Key first, Key second) {
        if (onObjects != null) {
            return onObjects.compare(
                    (WritableComparable<?>) first.object, (WritableComparable<?>) second.object);
        }
        return comparator.compare(
                first.bytes, first.start, first.length, second.bytes, second.start, second.length);
    }
}

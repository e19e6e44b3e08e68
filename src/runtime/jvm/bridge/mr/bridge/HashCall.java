package mr.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.mapred.JobConf;

/** Partitions two copies of each of some keys. {@code study/probes.rs} is the other side. */
final class HashCall {
    /** Among so many reducers, two different hashes hardly ever meet by chance. */
    private static final int MANY_REDUCERS = 1009;
    private static final int REPEATS = 4;

    private HashCall() {}

    /**
     * HotSpot draws identity hashes from a generator that every JVM seeds alike. Skipping some of
     * its numbers makes an enum's hash differ between two JVMs, as it may on a cluster.
     */
    static void skipIdentityHashes() {
        for (long left = ProcessHandle.current().pid() % 1021; left >= 0; left--) {
            System.identityHashCode(new Object());
        }
    }

    static Message run(TaskAttempt attempt, Message request)
            throws IOException, ClassNotFoundException {
        JobConf settings = attempt.settings;
        Serialization keys = new Serialization(settings.getMapOutputKeyClass(), settings);
        Serialization values = new Serialization(settings.getMapOutputValueClass(), settings);
        Partitioning partitioning = partitioning(attempt);
        Partitioning another = partitioning(attempt);
        Set<String> identityFields = new TreeSet<>();
        boolean dependsOnKeyAlone = true;

        int count = request.count();
        Message done = new Message(Tag.DONE).number(count);
        for (int index = 0; index < count; index++) {
            byte[] keyBytes = request.bytes();
            byte[] valueBytes = request.bytes();
            Object key = keys.read(null, keyBytes, 0, keyBytes.length);
            Object copy = keys.read(null, keyBytes, 0, keyBytes.length);
            Object value = values.read(null, valueBytes, 0, valueBytes.length);
            int partition = partitioning.of(key, value);
            done.number(partition).number(partitioning.of(copy, value));
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                Object valueCopy = values.read(null, valueBytes, 0, valueBytes.length);
                dependsOnKeyAlone &= another.of(key, valueCopy) == partition;
            }
            identityFields.addAll(identityFields(key));
        }
        return done.flag(dependsOnKeyAlone).flag(hashesIdentity(keys.type)).texts(identityFields);
    }

    private static Partitioning partitioning(TaskAttempt attempt) throws ClassNotFoundException {
        JobConf settings = new TaskSettings(attempt.settings);
        settings.setNumReduceTasks(MANY_REDUCERS);
        return new Partitioning(attempt, settings);
    }

    /** The fields whose own hash is an identity, such as {@code Level level}. */
    private static List<String> identityFields(Object key) {
        List<String> fields = new ArrayList<>();
        for (Map.Entry<String, Object> field : FieldTexts.fieldsOf(key).entrySet()) {
            Object value = field.getValue();
            if (value != null && hashesIdentity(value.getClass())) {
                Class<?> type = value instanceof Enum<?> constant
                        ? constant.getDeclaringClass()
                        : value.getClass();
                fields.add(type.getSimpleName() + " " + field.getKey());
            }
        }
        return fields;
    }

    private static boolean hashesIdentity(Class<?> type) {
        try {
            Class<?> owner = type.getMethod("hashCode").getDeclaringClass();
            return owner == Object.class || owner == Enum.class;
        } catch (NoSuchMethodException impossible) {
            return false;
        }
    }
}

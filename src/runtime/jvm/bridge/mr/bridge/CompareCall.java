package mr.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;

/** Compares each of some keys with a copy of each, by one of the job's comparators. */
final class CompareCall {
    /** What a table holds for a comparison that throws. The others are -1, 0 and 1. */
    private static final byte THROWS = 2;

    private final List<KeyOrder.Key> stored = new ArrayList<>();
    private final List<Object> objects = new ArrayList<>();
    /** The lists hold so many keys, and then their copies. */
    private final int count;

    private CompareCall(int count) {
        this.count = count;
    }

    /** {@code study/probes.rs} writes the request and reads the answer. */
    @SuppressWarnings("unchecked")
    static Message run(JobConf settings, Message request) throws IOException {
        var comparator = (RawComparator<Object>) switch (request.count()) {
            case 0 -> settings.getOutputKeyComparator();
            case 1 -> settings.getOutputValueGroupingComparator();
            default -> settings.getCombinerKeyGroupingComparator();
        };
        CompareCall call = new CompareCall(request.count());
        call.load(request, new Serialization(settings.getMapOutputKeyClass(), settings));

        Class<?> type = comparator.getClass();
        Message done = new Message(Tag.DONE).text(type.getName());
        done.flag(overrides(type,
                byte[].class, int.class, int.class, byte[].class, int.class, int.class));
        done.flag(overrides(type, Object.class, Object.class)
                || overrides(type, WritableComparable.class, WritableComparable.class));
        call.tabulate(done, (row, column) -> {
            KeyOrder.Key first = call.stored.get(row);
            KeyOrder.Key second = call.stored.get(column);
            return comparator.compare(first.bytes, first.start, first.length,
                    second.bytes, second.start, second.length);
        });
        call.tabulate(done, (row, column) ->
                comparator.compare(call.objects.get(row), call.objects.get(column)));
        return done;
    }

    /** The keys lie in one buffer, as they do in Hadoop's sort. */
    private void load(Message request, Serialization keys) throws IOException {
        List<byte[]> all = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            all.add(request.bytes());
        }
        all.addAll(List.copyOf(all));
        OutputBytes buffer = new OutputBytes();
        for (byte[] bytes : all) {
            KeyOrder.Key key = new KeyOrder.Key();
            key.start = buffer.length;
            key.length = bytes.length;
            buffer.write(bytes, 0, bytes.length);
            stored.add(key);
            objects.add(keys.read(null, bytes, 0, bytes.length));
        }
        for (KeyOrder.Key key : stored) {
            key.bytes = buffer.bytes;
        }
    }

    private static boolean overrides(Class<?> type, Class<?>... parameters) {
        try {
            Class<?> owner = type.getMethod("compare", parameters).getDeclaringClass();
            return owner != WritableComparator.class;
        } catch (NoSuchMethodException absent) {
            return false;
        }
    }

    /** Adds the signs row by row, and then the first exception. */
    private void tabulate(Message done, IntBinaryOperator compare) {
        byte[] signs = new byte[count * count];
        String exception = null;
        for (int cell = 0; cell < signs.length; cell++) {
            try {
                int result = compare.applyAsInt(cell / count, count + cell % count);
                signs[cell] = (byte) Integer.signum(result);
            } catch (RuntimeException | StackOverflowError thrown) {
                signs[cell] = THROWS;
                exception = exception == null ? thrown.toString() : exception;
            }
        }
        done.bytes(signs, signs.length).text(exception);
    }
}

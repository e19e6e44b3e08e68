package mr.bridge;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Changes what lies after the end of each Text and BytesWritable in a record. */
final class SpareBytes {
    private static final String JUNK = "JUNK7";
    private static final int MAX_DEPTH = 6;
    private static final int MAX_REMEMBERED = 1024;

    /** Only an object that is filled a second time can hold the end of an earlier record. */
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    /** The most bytes that each buffer of a task's own Text has held. */
    private final Map<byte[], Integer> longestIn = new IdentityHashMap<>();

    void spoil(Object record) {
        if (seen.size() > MAX_REMEMBERED) {
            seen.clear();
        }
        try {
            visit(record, 0);
        } catch (ReflectiveOperationException unknownLayout) {
            throw new IllegalStateException(unknownLayout);
        }
    }

    /** Does the same to each Text that a mapper or a reducer keeps in a field and fills again. */
    void spoilFieldsOf(Object code) {
        Class<?> type = code == null ? null : code.getClass();
        try {
            for (; type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (field.getType() == Text.class && field.trySetAccessible()) {
                        spoilIfRefilled((Text) field.get(code));
                    }
                }
            }
        } catch (ReflectiveOperationException unknownLayout) {
            throw new IllegalStateException(unknownLayout);
        } catch (LinkageError absentClass) {
            // Some field has a class that is not there, and the task does without it.
        }
    }

    /** Only a buffer that has been filled again with fewer bytes holds the end of a longer text. */
    private void spoilIfRefilled(Text text) {
        if (text == null) {
            return;
        }
        if (longestIn.size() > MAX_REMEMBERED) {
            longestIn.clear();
        }
        byte[] buffer = text.getBytes();
        if (longestIn.merge(buffer, text.getLength(), Math::max) > text.getLength()) {
            fill(buffer, text.getLength());
        }
    }

    private void visit(Object part, int depth) throws ReflectiveOperationException {
        if (depth > MAX_DEPTH) {
            return;
        }
        if (part instanceof Text text) {
            spoilText(text);
        } else if (part instanceof BytesWritable bytes) {
            spoilBytes(bytes);
        } else if (part instanceof Writable) {
            visitFields(part, depth);
        } else if (part instanceof Object[] array) {
            visit(Arrays.asList(array), depth);
        } else if (part instanceof Map<?, ?> map) {
            visit(map.values(), depth);
        } else if (part instanceof Collection<?> elements) {
            for (Object element : elements) {
                visit(element, depth + 1);
            }
        }
    }

    private void visitFields(Object owner, int depth) throws ReflectiveOperationException {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    visit(field.get(owner), depth + 1);
                }
            }
        }
    }

    private void spoilText(Text text) throws ReflectiveOperationException {
        if (seen.add(text)) {
            return;
        }
        Field buffer = Text.class.getDeclaredField("bytes");
        buffer.setAccessible(true);
        buffer.set(text, Arrays.copyOf(text.getBytes(), text.getLength() + JUNK.length()));
        fill(text.getBytes(), text.getLength());
    }

    /** One without spare bytes gets none, since readers of fixed-length records promise that. */
    private void spoilBytes(BytesWritable bytes) {
        if (seen.add(bytes)) {
            // Its spare bytes are zeros so far. Code that counts them in notices when they go.
            bytes.setCapacity(bytes.getLength());
        } else {
            fill(bytes.getBytes(), bytes.getLength());
        }
    }

    private static void fill(byte[] buffer, int start) {
        for (int index = start; index < buffer.length; index++) {
            buffer[index] = (byte) JUNK.charAt((index - start) % JUNK.length());
        }
    }
}

package mr.bridge;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.io.Text;

/** A key or a value as text. Equal objects give equal texts, even without a {@code toString}. */
final class Shown {
    /** Objects inside objects are followed this far, which also ends a circle. */
    private static final int MAX_DEPTH = 4;

    /** What {@code Object.toString} puts after a class's name. It differs from run to run. */
    private static final Pattern ADDRESS =
            Pattern.compile("(\\[[A-Z]|\\b[A-Z][\\w$]*;?)@[0-9a-f]{5,8}\\b");

    private static final ClassValue<Boolean> HAS_OWN_TEXT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("toString").getDeclaringClass() != Object.class;
            } catch (NoSuchMethodException | LinkageError unknown) {
                return false;
            }
        }
    };

    private Shown() {}

    /** Appends the text. A {@code Text} keeps its bytes, valid or not. */
    static void write(Object datum, OutputBytes out) {
        if (datum instanceof Text text && datum.getClass() == Text.class) {
            out.write(text.getBytes(), 0, text.getLength());
            return;
        }
        byte[] bytes = text(datum).getBytes(StandardCharsets.UTF_8);
        out.write(bytes, 0, bytes.length);
    }

    static String text(Object datum) {
        return text(datum, 0);
    }

    private static String text(Object datum, int depth) {
        if (datum == null) {
            return "null";
        }
        if (depth > MAX_DEPTH) {
            return "...";
        }
        if (datum.getClass().isArray()) {
            List<String> items = new ArrayList<>();
            for (int index = 0; index < Array.getLength(datum); index++) {
                items.add(text(Array.get(datum, index), depth + 1));
            }
            return items.toString();
        }
        String own = ownText(datum);
        return own != null ? own : byFields(datum, depth);
    }

    /** Null if the class has no {@code toString}, or if that fails on this object. */
    private static String ownText(Object datum) {
        if (!HAS_OWN_TEXT.get(datum.getClass())) {
            return null;
        }
        String text;
        try {
            text = datum.toString();
        } catch (RuntimeException broken) {
            return null;
        }
        if (text == null || text.indexOf('@') < 0) {
            return text;
        }
        boolean isPlain = datum instanceof Text || datum instanceof String;
        return isPlain ? text : ADDRESS.matcher(text).replaceAll("$1");
    }

    /** Such as {@code (user=u7, time=12)}. */
    private static String byFields(Object datum, int depth) {
        List<String> fields = new ArrayList<>();
        for (Class<?> type = datum.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                boolean isData = !Modifier.isStatic(modifiers) && !Modifier.isTransient(modifiers);
                if (isData && !field.isSynthetic() && field.trySetAccessible()) {
                    fields.add(field.getName() + "=" + text(valueOf(field, datum), depth + 1));
                }
            }
        }
        return "(" + String.join(", ", fields) + ")";
    }

    static Object valueOf(Field field, Object datum) {
        try {
            return field.get(datum);
        } catch (IllegalAccessException impossible) {
            return null;
        }
    }
}

package mr.bridge;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BinaryComparable;

/** What an object's fields hold, as texts in which the order of a set or a map does not count. */
final class FieldTexts {
    /** Objects inside objects are followed this far, which also ends a circle. */
    private static final int MAX_DEPTH = 6;

    final Map<String, String> byName = new LinkedHashMap<>();
    /** Whether the object holds a collection that is free to choose its order. */
    boolean hasUnordered;

    FieldTexts(Object datum) {
        if (datum instanceof Map || datum instanceof Collection) {
            byName.put("entries", text(datum, 0));
        }
        fieldsOf(datum).forEach((name, value) -> byName.put(name, text(value, 1)));
    }

    /** The values of an object's own fields. Those that Hadoop's maps inherit are bookkeeping. */
    static Map<String, Object> fieldsOf(Object datum) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (Class<?> type = datum.getClass(); type != null; type = type.getSuperclass()) {
            if (datum instanceof Map && type.getName().startsWith("org.apache.hadoop.io.")) {
                break;
            }
            for (Field field : type.getDeclaredFields()) {
                boolean isData = !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic();
                if (isData && field.trySetAccessible()) {
                    values.putIfAbsent(field.getName(), Shown.valueOf(field, datum));
                }
            }
        }
        return values;
    }

    private String text(Object datum, int depth) {
        if (depth > MAX_DEPTH || datum instanceof Configuration) {
            return "...";
        }
        if (datum == null || datum instanceof Enum || datum instanceof BinaryComparable) {
            return String.valueOf(datum);
        }
        List<String> items = new ArrayList<>();
        if (datum instanceof Map<?, ?> map) {
            map.forEach((key, value) ->
                    items.add(text(key, depth + 1) + "=" + text(value, depth + 1)));
            return unordered(items);
        }
        if (datum instanceof Collection<?> collection) {
            for (Object item : collection) {
                items.add(text(item, depth + 1));
            }
            return datum instanceof List ? items.toString() : unordered(items);
        }
        if (datum.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(datum); index++) {
                items.add(text(Array.get(datum, index), depth + 1));
            }
            return items.toString();
        }
        if (datum.getClass().getName().startsWith("java.")) {
            return Shown.text(datum);
        }
        for (Object value : fieldsOf(datum).values()) {
            items.add(text(value, depth + 1));
        }
        return items.size() == 1 ? items.get(0) : items.toString();
    }

    private String unordered(List<String> items) {
        hasUnordered = true;
        Collections.sort(items);
        return items.toString();
    }
}

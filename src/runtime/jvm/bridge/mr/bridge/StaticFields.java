package mr.bridge;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** Shows mr what some of the user's static fields hold. */
final class StaticFields {
    private StaticFields() {}

    /** Each name is a class, a dot and a field. One that cannot be read gives an empty text. */
    static List<String> texts(List<String> names, ClassLoader loader) {
        List<String> texts = new ArrayList<>();
        for (String name : names) {
            int dot = name.lastIndexOf('.');
            try {
                Class<?> owner = Class.forName(name.substring(0, dot), true, loader);
                Field field = owner.getDeclaredField(name.substring(dot + 1));
                field.setAccessible(true);
                texts.add(Shown.text(field.get(null)));
            } catch (ReflectiveOperationException | LinkageError | RuntimeException unreadable) {
                texts.add("");
            }
        }
        return texts;
    }
}

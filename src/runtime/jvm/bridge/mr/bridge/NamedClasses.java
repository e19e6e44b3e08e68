package mr.bridge;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Lists the classes that a class file names, without running any of its code. */
final class NamedClasses {
    /** The magic number and the version stand before the pool of constants. */
    private static final int HEADER_BYTES = 8;
    private static final int TEXT_TAG = 1;
    private static final int CLASS_TAG = 7;

    private NamedClasses() {}

    /** Returns none if the class file cannot be read. */
    static List<Class<?>> of(Class<?> owner) {
        List<Class<?>> classes = new ArrayList<>();
        String path = "/" + owner.getName().replace('.', '/') + ".class";
        try (InputStream file = owner.getResourceAsStream(path)) {
            if (file == null) {
                return List.of();
            }
            for (String name : namesIn(new DataInputStream(file))) {
                classes.add(Class.forName(name.replace('/', '.'), false, owner.getClassLoader()));
            }
        } catch (IOException | ClassNotFoundException | LinkageError unreadable) {
            return List.of();
        }
        return classes;
    }

    private static List<String> namesIn(DataInputStream file) throws IOException {
        file.skipNBytes(HEADER_BYTES);
        String[] texts = new String[file.readUnsignedShort()];
        List<Integer> nameIndexes = new ArrayList<>();
        for (int index = 1; index < texts.length; index++) {
            // The other tags differ only in their length. A long or a double takes two indexes.
            switch (file.readUnsignedByte()) {
                case TEXT_TAG -> texts[index] = file.readUTF();
                case CLASS_TAG -> nameIndexes.add(file.readUnsignedShort());
                case 8, 16, 19, 20 -> file.skipNBytes(2);
                case 15 -> file.skipNBytes(3);
                case 5, 6 -> {
                    file.skipNBytes(8);
                    index++;
                }
                default -> file.skipNBytes(4);
            }
        }
        return nameIndexes.stream().map(index -> texts[index]).toList();
    }
}

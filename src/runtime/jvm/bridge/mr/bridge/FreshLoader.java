package mr.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

/** Loads some of the user's packages anew, so that one task has static fields of its own. */
final class FreshLoader extends ClassLoader {
    private final Set<String> packages;

    FreshLoader(ClassLoader parent, Set<String> packages) {
        super(parent);
        this.packages = packages;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
            throws ClassNotFoundException {
        String packageName = name.substring(0, Math.max(name.lastIndexOf('.'), 0));
        if (!packages.contains(packageName)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> shared = getParent().loadClass(name);
        // A user's package may be named as one of Hadoop's, whose classes must stay as they are.
        if (isHadoops(shared)) {
            return shared;
        }
        String resource = name.replace('.', '/') + ".class";
        try (InputStream file = getParent().getResourceAsStream(resource)) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, shared.getProtectionDomain());
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }

    /** The loader of Hadoop's classes also loads the user's that HADOOP_CLASSPATH names. */
    private static boolean isHadoops(Class<?> loaded) {
        if (loaded.getClassLoader() != FreshLoader.class.getClassLoader()) {
            return false;
        }
        String file = loaded.getName().replace('.', '/') + ".class";
        return loaded.getName().startsWith("org.apache.hadoop.")
                || UserLoader.INSTANCE.findResource(file) == null;
    }
}

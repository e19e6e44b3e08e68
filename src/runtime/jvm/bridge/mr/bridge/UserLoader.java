package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Loads the user's classes. As under {@code hadoop jar}, Hadoop's own classes come first. */
final class UserLoader extends URLClassLoader {
    /** The settings that mr's options stand for. */
    static final String SITE_FILE = "mr-site.xml";

    private static final String SERVICES = "META-INF/services/org.apache.hadoop.";
    private static final String FILE_SYSTEMS = SERVICES + "fs.FileSystem";
    private static final String TRACKERS = SERVICES + "mapreduce.protocol.ClientProtocolProvider";

    static {
        registerAsParallelCapable();
    }

    static final UserLoader INSTANCE = new UserLoader();

    private UserLoader() {
        super(urls(List.of(Launch.CLASS_PATH.split(File.pathSeparator))),
                UserLoader.class.getClassLoader());
    }

    /** As on a cluster, the classes of the job's own jar can see the libraries that it ships. */
    void addShipped(List<String> paths) throws IOException {
        for (String path : paths) {
            // The link in the task's folder goes with its job, and the next may have one so named.
            addURL(url(new File(path).getCanonicalPath()));
        }
    }

    private static URL[] urls(List<String> paths) {
        List<URL> urls = new ArrayList<>();
        for (String path : paths) {
            if (!path.isEmpty()) {
                urls.add(url(path));
            }
        }
        return urls.toArray(new URL[0]);
    }

    private static URL url(String path) {
        try {
            return new File(path).toURI().toURL();
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    @Override
    public URL getResource(String name) {
        if (name.equals(SITE_FILE)) {
            WatchedSettings.watchLoading();
            return url(Launch.FOLDER + "/" + SITE_FILE);
        }
        // Hadoop's jars hold no site files, and opening them all to learn that is slow.
        if (name.endsWith("-site.xml")) {
            return findResource(name);
        }
        return super.getResource(name);
    }

    /** Hides Hadoop's own trackers and remote file systems, so that no host is contacted. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        if (name.equals(TRACKERS)) {
            return Collections.enumeration(List.of(getParent().getResource(name)));
        }
        if (name.equals(FILE_SYSTEMS)) {
            return findResources(name);
        }
        return super.getResources(name);
    }
}

package mr.bridge;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Finds the files of a job's distributed cache. mr then copies, unpacks and links them. */
final class Shipping {
    private Shipping() {}

    /** A file with its name in the task's folder. The kind is "files", "archives" or "libjars". */
    record Item(String kind, File file, String name, boolean isOnClassPath) {}

    /** Also adds what the generic options ship to the lists that tasks read, as Hadoop does. */
    static List<Item> gather(JobConf settings) throws IOException {
        append(settings, MRJobConfig.CACHE_FILES, settings.getStringCollection("tmpfiles"));
        append(settings, MRJobConfig.CACHE_ARCHIVES, settings.getStringCollection("tmparchives"));
        List<Item> items = new ArrayList<>();
        add(items, "files", MRJobConfig.CACHE_FILES, MRJobConfig.CLASSPATH_FILES, settings);
        add(items, "archives", MRJobConfig.CACHE_ARCHIVES, MRJobConfig.CLASSPATH_ARCHIVES,
                settings);
        add(items, "libjars", "tmpjars", "tmpjars", settings);
        return items;
    }

    private static void append(JobConf settings, String list, Collection<String> more) {
        if (!more.isEmpty()) {
            List<String> all = new ArrayList<>(settings.getStringCollection(list));
            all.addAll(more);
            settings.set(list, String.join(",", all));
        }
    }

    private static void add(
            List<Item> items, String kind, String list, String classPathList, JobConf settings)
            throws IOException {
        Collection<String> classPath = settings.getStringCollection(classPathList);
        for (String entry : settings.getStringCollection(list)) {
            URI address = parse(entry);
            Path path = new Path(address.getScheme(), address.getAuthority(), address.getPath());
            File file = DiskFiles.fileOf(path, settings);
            if (file != null) {
                file = Locator.find(file, Locator.Intent.LIST);
            }
            if (file == null || !file.exists()) {
                throw new FileNotFoundException("File " + path + " does not exist");
            }
            String name = address.getFragment() != null ? address.getFragment() : path.getName();
            String fileName = path.getName();
            boolean isOnClassPath = classPath.stream().anyMatch(each -> each.endsWith(fileName));
            items.add(new Item(kind, file, name, isOnClassPath));
        }
    }

    private static URI parse(String entry) {
        try {
            return new URI(entry);
        } catch (URISyntaxException notEscaped) {
            return new Path(entry).toUri();
        }
    }

    static void describe(List<Item> items, Message message) {
        message.number(items.size());
        for (Item item : items) {
            message.text(item.kind()).text(item.file().getPath());
            message.text(item.name()).flag(item.isOnClassPath());
        }
    }
}

package mr.bridge;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import mr.bridge.Locator.Intent;

/**
 * Deletes and renames in a scratch layer.
 *
 * <p>There a symbolic link may stand in for a real folder. So the rules for folders are checked
 * here, since the operating system would see only a link, and no link is ever followed.
 */
final class LayerEntries {
    private LayerEntries() {}

    static boolean delete(File file, boolean recursive) throws IOException {
        if (!Locator.find(file, Intent.EXAMINE).exists()) {
            return false;
        }
        if (!recursive && hasEntries(file)) {
            throw new IOException("Directory " + file + " is not empty");
        }
        return deleteTree(Locator.find(file, Intent.ENTRY));
    }

    static boolean rename(File from, File to) throws IOException {
        File source = Locator.find(from, Intent.ENTRY);
        File target = Locator.find(to, Intent.ENTRY);
        if (!source.exists()) {
            return false;
        }
        if (target.toPath().startsWith(source.toPath())) {
            return target.equals(source);
        }
        if (target.exists() && (source.isDirectory() != target.isDirectory() || hasEntries(to))) {
            return false;
        }
        if (target.isDirectory() && !target.delete()) {
            return false;
        }
        return source.renameTo(target);
    }

    private static boolean hasEntries(File folder) throws IOException {
        String[] names = Locator.find(folder, Intent.LIST).list();
        return names != null && names.length > 0;
    }

    /** Hadoop's own version enters a link that it cannot delete. */
    private static boolean deleteTree(File entry) {
        if (Files.isDirectory(entry.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            File[] children = entry.listFiles();
            for (File child : children == null ? new File[0] : children) {
                deleteTree(child);
            }
        }
        return entry.delete();
    }
}

package mr.bridge;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import mr.bridge.Locator.Intent;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The files of this machine, for both {@code file:} and {@code hdfs:}.
 *
 * <p>It differs from Hadoop's class in four ways: it follows {@link Redirects}, it keeps to a
 * scratch layer if there is a {@link Locator}, it lists folders by name as HDFS does, and it starts
 * no {@code ls} or {@code chmod}.
 */
public class DiskFiles extends RawLocalFileSystem {
    /** The permissions in the order of their bits, from the highest. */
    private static final PosixFilePermission[] PERMISSIONS = PosixFilePermission.values();
    private static final int HIGHEST_BIT = 0400;
    private static final String LOCAL_BLOCK_SETTING = "fs.local.block.size";
    private static final long LOCAL_BLOCK_SIZE = 32 << 20;

    /** What Hadoop's own code is about to do with the files that it asks for on this thread. */
    private static final ThreadLocal<Intent> INTENT = new ThreadLocal<>();

    /** A call of Hadoop's own code. */
    private interface Inherited<T> {
        T call() throws IOException;
    }

    /** Hadoop makes file systems by reflection. */
    public DiskFiles() {}

    /** The file that a path names before any redirect, or null if it is not on this machine. */
    static File fileOf(Path path, Configuration settings) throws IOException {
        FileSystem files = path.getFileSystem(settings);
        if (files instanceof LocalFileSystem local) {
            files = local.getRaw();
        }
        return files instanceof DiskFiles disk ? disk.plainFile(path) : null;
    }

    /** The file that a path names before any redirect. */
    protected File plainFile(Path path) {
        return RelativePaths.resolve(super.pathToFile(path));
    }

    @Override
    public final File pathToFile(Path path) {
        Intent intent = INTENT.get();
        try {
            return place(path, intent == null ? Intent.LIST : intent);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Where a path lies for this purpose. A running job's hidden folder is outside any layer. */
    final File place(Path path, Intent intent) throws IOException {
        TaskAttempt.checkNotAbandoned();
        File plain = plainFile(path);
        FileWatch watch = FileWatch.current();
        if (watch != null) {
            watch.noteUse(this, "used-after-close", plain);
        }
        File redirected = Redirects.apply(plain);
        return redirected == plain ? Locator.find(plain, intent) : redirected;
    }

    private boolean isInLayer(Path path) {
        if (Locator.current() == null) {
            return false;
        }
        File plain = plainFile(path);
        return Redirects.apply(plain) == plain;
    }

    private static <T> T with(Intent intent, Inherited<T> inherited) throws IOException {
        Intent outer = INTENT.get();
        INTENT.set(intent);
        try {
            return inherited.call();
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        } finally {
            INTENT.set(outer);
        }
    }

    final boolean isFolder(Path path) throws IOException {
        return place(path, Intent.EXAMINE).isDirectory();
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return place(path, Intent.EXAMINE).exists();
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        File content = place(path, Intent.EXAMINE);
        PosixFileAttributes file;
        try {
            file = Files.readAttributes(content.toPath(), PosixFileAttributes.class);
        } catch (FileSystemException absent) {
            throw new FileNotFoundException("File " + path + " does not exist");
        }
        int mode = 0;
        for (PosixFilePermission permission : file.permissions()) {
            mode |= HIGHEST_BIT >> permission.ordinal();
        }
        return new FileStatus(file.size(), file.isDirectory(), 1, blockSizeOf(content),
                file.lastModifiedTime().toMillis(), file.lastAccessTime().toMillis(),
                new FsPermission((short) mode),
                file.owner().getName(), file.group().getName(), makeQualified(path));
    }

    /** The block size by which the file that lies here is split. */
    protected long blockSizeOf(File content) {
        return getConf().getLong(LOCAL_BLOCK_SETTING, LOCAL_BLOCK_SIZE);
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        if (!isFolder(folder)) {
            // Hadoop's class would name the file by where it lies.
            return new FileStatus[] {getFileStatus(folder)};
        }
        FileStatus[] entries = super.listStatus(folder);
        Arrays.sort(entries);
        return entries;
    }

    /** A redirected output is there already, though the folders above its real name may not be. */
    @Override
    public boolean mkdirs(Path folder) throws IOException {
        return mkdirs(folder, null);
    }

    @Override
    public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
        return isFolder(folder) || with(Intent.EXAMINE, () -> super.mkdirs(folder, permission));
    }

    @Override
    protected boolean mkOneDirWithMode(Path folder, File examined, FsPermission permission)
            throws IOException {
        File entry = place(folder, Intent.ENTRY);
        return super.mkOneDirWithMode(folder, entry, permission) || entry.isDirectory();
    }

    @Override
    protected OutputStream createOutputStreamWithMode(
            Path file, boolean append, FsPermission permission) throws IOException {
        Intent intent = append ? Intent.MODIFY : Intent.REPLACE;
        var stream = with(intent, () -> super.createOutputStreamWithMode(file, append, permission));
        FileWatch watch = FileWatch.current();
        return watch == null ? stream : watch.created(this, plainFile(file), stream);
    }

    @Override
    public FSDataInputStream open(Path file, int bufferBytes) throws IOException {
        FSDataInputStream stream = super.open(file, bufferBytes);
        FileWatch watch = FileWatch.current();
        return watch == null ? stream : watch.opened(this, plainFile(file), stream);
    }

    @Override
    public void copyToLocalFile(boolean isMove, Path from, Path to, boolean isRaw)
            throws IOException {
        LocalFileSystem local = getLocal(getConf());
        LocalCopies.fetch(this, from, isRaw ? local.getRaw() : local, to, isMove);
    }

    @Override
    public boolean truncate(Path file, long length) throws IOException {
        return with(Intent.MODIFY, () -> super.truncate(file, length));
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        if (!isInLayer(path)) {
            return super.delete(path, recursive);
        }
        return LayerEntries.delete(plainFile(path), recursive);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        return move(from, to) || FileUtil.copy(this, from, this, to, true, getConf());
    }

    /** Renames as the operating system does. */
    final boolean move(Path from, Path to) throws IOException {
        if (isInLayer(from) && isInLayer(to)) {
            return LayerEntries.rename(plainFile(from), plainFile(to));
        }
        if (isInLayer(from) || isInLayer(to)) {
            // Outside its layer, a stand-in would let writes through to the real file.
            return exists(from) && FileUtil.copy(this, from, this, to, true, getConf());
        }
        return pathToFile(from).renameTo(pathToFile(to));
    }

    @Override
    public void createSymlink(Path target, Path link, boolean createParent) throws IOException {
        if (isInLayer(link)) {
            throw new IOException("mr check cannot make the symbolic link " + link);
        }
        super.createSymlink(target, link, createParent);
    }

    @Override
    public void setTimes(Path path, long modified, long accessed) throws IOException {
        with(Intent.ATTRIBUTES, () -> {
            super.setTimes(path, modified, accessed);
            return null;
        });
    }

    @Override
    public void setOwner(Path path, String user, String group) throws IOException {
        FileUtil.setOwner(place(path, Intent.ATTRIBUTES), user, group);
    }

    @Override
    public void setPermission(Path path, FsPermission mode) throws IOException {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        for (PosixFilePermission permission : PERMISSIONS) {
            if ((mode.toShort() & HIGHEST_BIT >> permission.ordinal()) != 0) {
                permissions.add(permission);
            }
        }
        Files.setPosixFilePermissions(place(path, Intent.ATTRIBUTES).toPath(), permissions);
    }
}

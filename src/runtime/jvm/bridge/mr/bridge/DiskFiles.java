package mr.bridge;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The files of this machine, for both {@code file:} and {@code hdfs:}.
 *
 * <p>It differs from Hadoop's class in three ways: it follows {@link Redirects}, it lists folders
 * by name as HDFS does, and it starts no {@code ls} or {@code chmod}.
 */
public class DiskFiles extends RawLocalFileSystem {
    /** The permissions in the order of their bits, from the highest. */
    private static final PosixFilePermission[] PERMISSIONS = PosixFilePermission.values();
    private static final int HIGHEST_BIT = 0400;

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
        return super.pathToFile(path);
    }

    @Override
    public final File pathToFile(Path path) {
        TaskAttempt.checkNotAbandoned();
        return Redirects.apply(plainFile(path));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        PosixFileAttributes file;
        try {
            file = Files.readAttributes(pathToFile(path).toPath(), PosixFileAttributes.class);
        } catch (FileSystemException absent) {
            throw new FileNotFoundException("File " + path + " does not exist");
        }
        int mode = 0;
        for (PosixFilePermission permission : file.permissions()) {
            mode |= HIGHEST_BIT >> permission.ordinal();
        }
        return new FileStatus(file.size(), file.isDirectory(), 1, getDefaultBlockSize(path),
                file.lastModifiedTime().toMillis(), file.lastAccessTime().toMillis(),
                new FsPermission((short) mode),
                file.owner().getName(), file.group().getName(), makeQualified(path));
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        FileStatus[] entries = super.listStatus(folder);
        Arrays.sort(entries);
        return entries;
    }

    /** A redirected output is there already, though the folders above its real name may not be. */
    @Override
    public boolean mkdirs(Path folder) throws IOException {
        return pathToFile(folder).isDirectory() || super.mkdirs(folder);
    }

    @Override
    public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
        return pathToFile(folder).isDirectory() || super.mkdirs(folder, permission);
    }

    @Override
    public void setPermission(Path path, FsPermission mode) throws IOException {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        for (PosixFilePermission permission : PERMISSIONS) {
            if ((mode.toShort() & HIGHEST_BIT >> permission.ordinal()) != 0) {
                permissions.add(permission);
            }
        }
        Files.setPosixFilePermissions(pathToFile(path).toPath(), permissions);
    }
}
